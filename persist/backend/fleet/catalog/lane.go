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

// A lane serves calls in groups, one group at a time: whatever arrives during
// one round trip shares the next. It has a goroutine only while it has work.
type lane[Q, A any] struct {
	life *life

	// serve fills in the answers of a group. After a transient error the group
	// is queued again; any other error is every call's answer.
	serve func(group []*call[Q, A]) error
	// admit, if set, returns a filter that picks one group. It must accept the
	// first call that it is shown.
	admit func() func(Q) bool
	// writes says that a call given up in flight may still take effect.
	writes bool

	mu        sync.Mutex
	queue     []*call[Q, A]
	abandoned int // how many in queue
	running   bool
	trouble   error // why the last attempt failed, if it did
}

type call[Q, A any] struct {
	ask    Q
	answer A
	err    error
	done   chan struct{}

	inFlight, abandoned bool // guarded by lane.mu
}

func (l *lane[Q, A]) do(ctx context.Context, ask Q) (answer A, err error) {
	ctx, cancel := withDeadline(ctx)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return answer, err
	}
	c := &call[Q, A]{ask: ask, done: make(chan struct{})}
	l.mu.Lock()
	if !l.running && !l.life.start(l.run) {
		l.mu.Unlock()
		return answer, errClosed
	}
	l.running, l.queue = true, append(l.queue, c)
	l.mu.Unlock()

	select {
	case <-c.done:
		return c.answer, c.err
	case <-ctx.Done():
		return l.abandon(c, ctx.Err())
	}
}

func (l *lane[Q, A]) abandon(c *call[Q, A], cause error) (answer A, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-c.done:
		return c.answer, c.err
	default:
	}
	c.abandoned = true
	if c.inFlight && l.writes {
		return answer, fmt.Errorf("%w (%w)", backend.ErrUncertain, cause)
	}
	// A long outage must not keep the values of every call that it has failed.
	if l.abandoned++; l.abandoned > len(l.queue)/2 {
		l.queue = slices.DeleteFunc(l.queue, func(c *call[Q, A]) bool { return c.abandoned })
		l.abandoned = 0
	}
	return answer, gaveUp(cause, l.trouble)
}

func (l *lane[Q, A]) run() {
	var delay backoff
	for {
		runtime.Gosched() // callers that are about to ask join this group
		group := l.take()
		if len(group) == 0 {
			return
		}
		err := errClosed
		if l.life.ctx.Err() == nil {
			err = l.serve(group)
		}
		if transient(err) {
			l.putBack(group, err)
			delay.wait(l.life.ctx)
		} else {
			l.finish(group, err)
			delay = 0
		}
	}
}

// take removes the next group from the queue. If there is none, run must return.
func (l *lane[Q, A]) take() (group []*call[Q, A]) {
	admit := func(Q) bool { return true }
	if l.admit != nil {
		admit = l.admit()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	var passed []*call[Q, A]
	seen := 0
	for ; seen < len(l.queue) && len(group)+len(passed) < maxGroup; seen++ {
		switch c := l.queue[seen]; {
		case c.abandoned:
		case admit(c.ask):
			c.inFlight, group = true, append(group, c)
		default:
			passed = append(passed, c)
		}
	}
	clear(l.queue[:seen])
	l.queue = l.queue[seen-len(passed):]
	copy(l.queue, passed)
	l.running = len(group) > 0
	return group
}

func (l *lane[Q, A]) putBack(group []*call[Q, A], trouble error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range group {
		c.inFlight = false
	}
	l.queue, l.trouble = append(group, l.queue...), trouble
}

func (l *lane[Q, A]) finish(group []*call[Q, A], err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trouble = nil
	for _, c := range group {
		if err != nil {
			c.err = err
		}
		close(c.done)
	}
}

func asks[Q, A any](group []*call[Q, A]) []Q {
	all := make([]Q, len(group))
	for i, c := range group {
		all[i] = c.ask
	}
	return all
}

// gaveUp is the error of a call whose context ended before it took effect.
func gaveUp(cause, trouble error) error {
	switch {
	case !errors.Is(cause, context.DeadlineExceeded):
		return cause
	case trouble == nil:
		trouble = ErrNoAnswer
	}
	return fmt.Errorf("%w (%w)", trouble, cause)
}
