package persist

import (
	"context"
	"errors"
	"time"
)

// ErrWouldBlock is returned, under a NonBlocking context, by a call that would take
// long even on a lone server. The caller makes it again where it may wait.
var ErrWouldBlock = errors.New("the call would block")

type nonBlocking struct{ context.Context }

// NonBlocking returns a context for a caller that must not be held up. It binds only
// the call that is given it: a context derived from it may block.
func NonBlocking(ctx context.Context) context.Context { return &nonBlocking{ctx} }

// MayBlock reports whether a call may take long under ctx.
func MayBlock(ctx context.Context) bool {
	_, restricted := ctx.(*nonBlocking)
	return !restricted
}

// slowRead is how long a read may take under a NonBlocking context.
const slowRead = 10 * time.Millisecond

// expired has ended already, so a read that gets it succeeds only if it need not wait.
var expired = func() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 0)
	cancel()
	return ctx
}()

// ReadUnlessSlow calls read, which must be safe to begin again. Under a NonBlocking
// context it gives up with ErrWouldBlock after slowRead.
func ReadUnlessSlow[T any](ctx context.Context, read func(context.Context) (T, error)) (T, error) {
	if MayBlock(ctx) {
		return read(ctx)
	}
	result, err := read(expired) // most reads need not wait, and a timer costs more than they do
	if errors.Is(err, context.DeadlineExceeded) {
		ctx, cancel := context.WithTimeout(ctx, slowRead)
		defer cancel()
		if result, err = read(ctx); errors.Is(err, context.DeadlineExceeded) {
			err = ErrWouldBlock
		}
	}
	return result, err
}
