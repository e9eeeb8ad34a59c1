package catalog

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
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

// wait reports whether ctx still lasts.
func (b *backoff) wait(ctx context.Context) bool {
	longest := time.Duration(*b)
	*b = backoff(min(2*longest+5*time.Millisecond, maxBackoff))
	return sleep(ctx, longest)
}

// sleep waits from half of longest to all of it, so that servers fall out of step.
func sleep(ctx context.Context, longest time.Duration) bool {
	return backend.Pause(ctx, longest-rand.N(longest/2+1))
}

// A life holds the goroutines of a Backend, until end.
type life struct {
	ctx    context.Context
	cancel context.CancelFunc
	mu     sync.Mutex
	group  sync.WaitGroup
}

// start runs fn on a goroutine, unless the life has ended.
func (l *life) start(fn func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() != nil {
		return false
	}
	l.group.Go(fn)
	return true
}

func (l *life) end() {
	l.mu.Lock()
	l.cancel()
	l.mu.Unlock()
	l.group.Wait()
}
