package persist

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"moudserver/persist/backend"
)

// ErrNested is returned by Lock when the caller already holds the row.
var ErrNested = errors.New("is being changed by the call that this function was given to; change the value that the function receives instead")

// A Hold is a set of locked rows, and the context for the work done under them.
type Hold struct {
	context.Context
	locks    *rowLocks
	refs     []backend.Ref
	one      [1]backend.Ref // backs refs in the usual case
	released atomic.Bool
}

type holdKey struct{}

// Value implements context.Context.
func (h *Hold) Value(key any) any {
	if key == (holdKey{}) {
		return h
	}
	return h.Context.Value(key)
}

// Unlock lets the next caller have the rows. Calling it again does nothing.
func (h *Hold) Unlock() {
	if !h.released.Swap(true) {
		h.locks.release(h.refs)
	}
}

// Lock waits until no other call on this server holds any of the rows, so that
// calls on one key queue up, in order, and do not conflict. Pass the Hold as the
// context of callbacks: a call made with it that locks one of the same rows
// fails with ErrNested, where it would otherwise wait for ever.
func (db *DB) Lock(ctx context.Context, refs ...backend.Ref) (*Hold, error) {
	hold := &Hold{Context: ctx, locks: &db.locks}
	hold.refs = append(hold.one[:0], refs...)
	if len(refs) > 1 {
		slices.SortFunc(hold.refs, backend.Ref.Compare)
		hold.refs = slices.Compact(hold.refs)
	}
	for i, ref := range hold.refs {
		if err := db.locks.acquire(ctx, ref); err != nil {
			db.locks.release(hold.refs[:i])
			return nil, err
		}
	}
	return hold, nil
}

// holds reports whether ctx descends from a live Hold of the row.
func holds(ctx context.Context, ref backend.Ref) bool {
	hold, ok := ctx.Value(holdKey{}).(*Hold)
	if !ok {
		return false
	}
	return !hold.released.Load() && slices.Contains(hold.refs, ref) || holds(hold.Context, ref)
}

// A Helper is work that a goroutine does while it waits for a row, because the row's
// holder needs that goroutine before it can unlock.
type Helper struct {
	// Run gets the context of the holder's call. An error ends the wait.
	Run func(holder context.Context) error
	// Wake has Run called again. The first call is at the start of the wait.
	Wake <-chan struct{}
}

type helperKey struct{}

// WithHelper returns a context whose calls run helper while they wait for a row.
func WithHelper(ctx context.Context, helper Helper) context.Context {
	return context.WithValue(ctx, helperKey{}, helper)
}

// rowLocks holds a queue for each locked row.
type rowLocks struct {
	mu     sync.Mutex
	queues map[backend.Ref]lockQueue
}

type lockQueue struct {
	holder  context.Context
	waiting []waiter // oldest first
}

type waiter struct {
	ctx     context.Context
	granted chan struct{}
}

func (l *rowLocks) acquire(ctx context.Context, ref backend.Ref) error {
	l.mu.Lock()
	queue, locked := l.queues[ref]
	if !locked {
		l.queues[ref] = lockQueue{holder: ctx}
		l.mu.Unlock()
		return nil
	}
	if holds(ctx, ref) {
		l.mu.Unlock()
		return fmt.Errorf("key %q of %q %w", ref.Key, ref.Name, ErrNested)
	}
	granted := make(chan struct{})
	l.queues[ref] = lockQueue{queue.holder, append(queue.waiting, waiter{ctx, granted})}
	l.mu.Unlock()

	err := l.await(ctx, ref, granted)
	if err != nil {
		l.cancel(ref, granted)
	}
	return err
}

func (l *rowLocks) await(ctx context.Context, ref backend.Ref, granted <-chan struct{}) error {
	helper, helping := ctx.Value(helperKey{}).(Helper)
	for {
		if helping {
			l.mu.Lock()
			holder := l.queues[ref].holder
			l.mu.Unlock()
			if holder == ctx { // granted meanwhile
				return nil
			}
			if err := helper.Run(holder); err != nil {
				return fmt.Errorf("key %q of %q %w", ref.Key, ref.Name, err)
			}
		}
		select {
		case <-granted:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-helper.Wake:
		}
	}
}

// cancel takes a waiter out of the queue, or unlocks the row if it was granted meanwhile.
func (l *rowLocks) cancel(ref backend.Ref, granted chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	queue := l.queues[ref]
	if i := slices.IndexFunc(queue.waiting, func(w waiter) bool { return w.granted == granted }); i >= 0 {
		l.queues[ref] = lockQueue{queue.holder, slices.Delete(queue.waiting, i, i+1)}
	} else {
		l.grantNext(ref)
	}
}

func (l *rowLocks) release(refs []backend.Ref) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, ref := range refs {
		l.grantNext(ref)
	}
}

func (l *rowLocks) grantNext(ref backend.Ref) {
	waiting := l.queues[ref].waiting
	if len(waiting) == 0 {
		delete(l.queues, ref)
		return
	}
	close(waiting[0].granted)
	l.queues[ref] = lockQueue{waiting[0].ctx, waiting[1:]}
}
