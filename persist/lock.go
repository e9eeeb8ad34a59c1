package persist

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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

// A Helper does whatever the holder of a row needs done by the goroutine that waits
// for that row. It gets the context of the holder's call. An error ends the wait.
type Helper func(holder context.Context) error

type helperKey struct{}

// helpEvery is how often a caller that waits for a row runs its Helper.
const helpEvery = time.Millisecond

// WithHelper returns a context for calls made by a goroutine that other calls'
// callbacks depend on, and which would deadlock if it merely waited for them.
func WithHelper(ctx context.Context, help Helper) context.Context {
	return context.WithValue(ctx, helperKey{}, help)
}

// rowLocks holds a line for each locked row.
type rowLocks struct {
	mu    sync.Mutex
	lines lines
}

// lines is a map whose first entry needs no hashing. On a lone server there is seldom another.
type lines struct {
	first    line // unused while it has no holder
	firstRef backend.Ref
	others   map[backend.Ref]line
}

func (m *lines) isFirst(ref backend.Ref) bool { return m.first.holder != nil && m.firstRef == ref }

// get returns a line with no holder for a row that is not locked.
func (m *lines) get(ref backend.Ref) line {
	if m.isFirst(ref) {
		return m.first
	}
	return m.others[ref]
}

// set frees the row if l has no holder.
func (m *lines) set(ref backend.Ref, l line) {
	switch {
	case m.isFirst(ref) || m.first.holder == nil && len(m.others) == 0:
		m.first, m.firstRef = l, ref
	case l.holder == nil:
		delete(m.others, ref)
	case m.others == nil:
		m.others = map[backend.Ref]line{ref: l}
	default:
		m.others[ref] = l
	}
}

type line struct {
	holder  context.Context
	waiting []waiter // first come first
}

type waiter struct {
	ctx  context.Context
	turn chan struct{}
}

func (l *rowLocks) acquire(ctx context.Context, ref backend.Ref) error {
	l.mu.Lock()
	queue := l.lines.get(ref)
	if queue.holder == nil {
		l.lines.set(ref, line{holder: ctx})
		l.mu.Unlock()
		return nil
	}
	if holds(ctx, ref) {
		l.mu.Unlock()
		return fmt.Errorf("key %q of %q %w", ref.Key, ref.Name, ErrNested)
	}
	turn := make(chan struct{})
	l.lines.set(ref, line{queue.holder, append(queue.waiting, waiter{ctx, turn})})
	l.mu.Unlock()

	err := l.await(ctx, ref, turn)
	if err != nil {
		l.leave(ref, turn)
	}
	return err
}

func (l *rowLocks) await(ctx context.Context, ref backend.Ref, turn <-chan struct{}) error {
	var due <-chan time.Time
	help, helping := ctx.Value(helperKey{}).(Helper)
	if helping {
		due = time.Tick(helpEvery)
	}
	for {
		select {
		case <-turn:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-due:
		}
		l.mu.Lock()
		holder := l.lines.get(ref).holder
		l.mu.Unlock()
		if holder == ctx { // the turn has come meanwhile
			return nil
		}
		if err := help(holder); err != nil {
			return fmt.Errorf("key %q of %q %w", ref.Key, ref.Name, err)
		}
	}
}

// leave takes a caller out of the line, or passes the row on if its turn came meanwhile.
func (l *rowLocks) leave(ref backend.Ref, turn chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	queue := l.lines.get(ref)
	if i := slices.IndexFunc(queue.waiting, func(w waiter) bool { return w.turn == turn }); i >= 0 {
		l.lines.set(ref, line{queue.holder, slices.Delete(queue.waiting, i, i+1)})
	} else {
		l.pass(ref)
	}
}

func (l *rowLocks) release(refs []backend.Ref) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, ref := range refs {
		l.pass(ref)
	}
}

func (l *rowLocks) pass(ref backend.Ref) {
	waiting := l.lines.get(ref).waiting
	if len(waiting) == 0 {
		l.lines.set(ref, line{})
		return
	}
	close(waiting[0].turn)
	l.lines.set(ref, line{waiting[0].ctx, waiting[1:]})
}
