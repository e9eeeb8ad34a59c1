package catalog

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"moudserver/persist/backend"
)

const (
	defaultDeadline = 30 * time.Second // of a call whose context has none
	maxBackoff      = 200 * time.Millisecond
)

var errClosed = errors.New("the catalog is closed")

func transient(err error) bool {
	return errors.Is(err, ErrUnavailable) || errors.Is(err, ErrNoAnswer)
}

func withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, has := ctx.Deadline(); has {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, defaultDeadline)
}

// A backoff is the longest that the next wait may be. The first is nothing,
// since one dead connection is the most common failure.
type backoff time.Duration

// wait sleeps, and reports whether ctx has yet to end.
func (b *backoff) wait(ctx context.Context) bool {
	longest := time.Duration(*b)
	*b = backoff(min(2*longest+5*time.Millisecond, maxBackoff))
	return sleep(ctx, longest)
}

// sleep waits from half of longest to all of it, so that servers do not retry in step.
func sleep(ctx context.Context, longest time.Duration) bool {
	return backend.Pause(ctx, longest-rand.N(longest/2+1))
}

// retry runs a query until it has an answer or ctx ends.
func retry[T any](ctx context.Context, b *Backend, kind backend.Kind, query func(context.Context) (T, error)) (result T, err error) {
	ctx, cancel := withDeadline(ctx)
	defer cancel()
	for delay := backoff(0); b.workers.ctx.Err() == nil; {
		err = b.tierOf(kind).query(ctx, normalTimeout, func(ctx context.Context) (err error) {
			result, err = query(ctx)
			return err
		})
		if !transient(err) {
			return result, err
		}
		if !delay.wait(ctx) {
			return result, abandonedError(ctx.Err(), err)
		}
	}
	return result, errClosed
}
