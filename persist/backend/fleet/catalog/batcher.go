package catalog

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"moudserver/persist/backend"
)

// maxGroup is the most calls that share a round trip.
const maxGroup = 256

// A batcher serves calls in groups, one group at a time: whatever arrives during
// one round trip shares the next. It has a goroutine only while it has work.
type batcher[Q, A any] struct {
	workers *workers

	// serve returns an answer for each request of a group. After a transient error
	// the group is queued again; any other error fails every call in it.
	serve func(requests []Q) ([]A, error)
	// admit, if set, returns a filter that picks one group. It must accept the
	// first call that it is shown.
	admit func() func(Q) bool
	// writes says that a call that is abandoned after it was sent may still take effect.
	writes bool

	mu        sync.Mutex
	queue     []*call[Q, A]
	abandoned int // how many in queue
	running   bool
	lastErr   error // why the last attempt failed, if it did
}

type call[Q, A any] struct {
	request Q
	answer  A
	err     error
	done    chan struct{}

	sent, abandoned bool // guarded by batcher.mu
}

// do queues a request, and waits for its answer or for the end of ctx.
func (b *batcher[Q, A]) do(ctx context.Context, request Q) (answer A, err error) {
	ctx, cancel := withDeadline(ctx)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return answer, err
	}
	c := &call[Q, A]{request: request, done: make(chan struct{})}
	b.mu.Lock()
	if !b.running && !b.workers.start(b.run) {
		b.mu.Unlock()
		return answer, errClosed
	}
	b.running, b.queue = true, append(b.queue, c)
	b.mu.Unlock()

	select {
	case <-c.done:
		return c.answer, c.err
	case <-ctx.Done():
		return b.abandon(c, ctx.Err())
	}
}

func (b *batcher[Q, A]) abandon(c *call[Q, A], cause error) (answer A, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case <-c.done:
		return c.answer, c.err
	default:
	}
	c.abandoned = true
	if c.sent && b.writes {
		return answer, fmt.Errorf("%w (%w)", backend.ErrUncertain, cause)
	}
	// A long outage must not keep the values of every call that it has failed.
	if b.abandoned++; b.abandoned > len(b.queue)/2 {
		b.queue = slices.DeleteFunc(b.queue, func(c *call[Q, A]) bool { return c.abandoned })
		b.abandoned = 0
	}
	return answer, abandonedError(cause, b.lastErr)
}

func (b *batcher[Q, A]) run() {
	var delay backoff
	for {
		runtime.Gosched() // callers that are about to call join this group
		group, requests := b.take()
		if len(group) == 0 {
			return
		}
		var answers []A
		err := errClosed
		if b.workers.ctx.Err() == nil {
			answers, err = b.serve(requests)
		}
		if transient(err) {
			b.requeue(group, err)
			delay.wait(b.workers.ctx)
		} else {
			b.finish(group, answers, err)
			delay = 0
		}
	}
}

// take removes the next group from the queue. If there is none, run must return.
func (b *batcher[Q, A]) take() (group []*call[Q, A], requests []Q) {
	admit := func(Q) bool { return true }
	if b.admit != nil {
		admit = b.admit()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	var skipped []*call[Q, A]
	seen := 0
	for ; seen < len(b.queue) && len(group)+len(skipped) < maxGroup; seen++ {
		switch c := b.queue[seen]; {
		case c.abandoned:
		case admit(c.request):
			c.sent = true
			group, requests = append(group, c), append(requests, c.request)
		default:
			skipped = append(skipped, c)
		}
	}
	clear(b.queue[:seen])
	b.queue = b.queue[seen-len(skipped):]
	copy(b.queue, skipped)
	b.running = len(group) > 0
	return group, requests
}

func (b *batcher[Q, A]) requeue(group []*call[Q, A], lastErr error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, c := range group {
		c.sent = false
	}
	b.queue, b.lastErr = append(group, b.queue...), lastErr
}

func (b *batcher[Q, A]) finish(group []*call[Q, A], answers []A, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lastErr = nil
	for i, c := range group {
		if c.err = err; err == nil {
			c.answer = answers[i]
		}
		close(c.done)
	}
}

// abandonedError is the error of a call whose context ended before it took effect.
func abandonedError(cause, lastErr error) error {
	switch {
	case !errors.Is(cause, context.DeadlineExceeded):
		return cause
	case lastErr == nil:
		lastErr = ErrNoAnswer
	}
	return fmt.Errorf("%w (%w)", lastErr, cause)
}
