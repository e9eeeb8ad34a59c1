// Package script runs scripts: the loop that owns the script thread, and one
// generation's tasks, signals and calls to the outside.
//
// One goroutine at a time runs scripts. It is called the script thread, and
// unless a comment says otherwise, only it may use this package.
package script

import (
	"container/heap"
	"slices"
	"sync"
	"time"
)

// A Loop runs events and timers, one at a time. It outlives reloads.
type Loop struct {
	// Offset is added to the system's time of day. It is set before the loop is used.
	Offset time.Duration

	mu     sync.Mutex
	posted []func()
	wake   chan struct{}

	ready   []func() // taken from posted; those from next on have yet to run
	next    int
	urgent  []func() // run before any other event or timer
	timers  timerHeap
	serial  uint64
	sleeper *time.Timer
	calls   int // calls on other goroutines, each of which ends with a Post

	start   time.Time
	virtual bool
	skipped time.Duration // on a virtual clock, the time since start; written under mu
}

// NewLoop returns a loop on the system's clock.
func NewLoop() *Loop {
	return &Loop{wake: make(chan struct{}, 1), sleeper: time.NewTimer(0), start: time.Now()}
}

// NewVirtualLoop returns a loop whose clock stands still while anything runs,
// and then jumps to the next timer.
func NewVirtualLoop(start time.Time) *Loop {
	l := NewLoop()
	l.start, l.virtual = start, true
	return l
}

// Now returns the time of day. Any goroutine may call it.
func (l *Loop) Now() time.Time {
	if !l.virtual {
		return time.Now().Add(l.Offset)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.start.Add(l.skipped)
}

// Elapsed returns the time since the loop was made. It never goes back.
func (l *Loop) Elapsed() time.Duration {
	if l.virtual {
		return l.skipped
	}
	return time.Since(l.start)
}

// Post has fn run on the script thread, after everything posted before it.
// Any goroutine may call it, and it never blocks.
func (l *Loop) Post(fn func()) {
	l.mu.Lock()
	l.posted = append(l.posted, fn)
	first := len(l.posted) == 1
	l.mu.Unlock()
	if first {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

// RunUntil makes the calling goroutine the script thread until done, which is
// asked before each event, returns true. An event must not call it.
func (l *Loop) RunUntil(done func() bool) {
	for timersFirst := true; !done(); timersFirst = !timersFirst {
		// Events and timers take turns, so that a flood of either cannot starve the other.
		if ran := l.runUrgent() || timersFirst && l.runTimer() || l.runEvent() || l.runTimer(); !ran {
			l.sleep()
		}
	}
}

// RunFor runs the loop until done returns true, for at most limit, and reports
// whether it did. An event must not call it.
func (l *Loop) RunFor(limit time.Duration, done func() bool) bool {
	expired := false
	timer := l.After(limit, func() { expired = true })
	defer timer.Stop()
	l.RunUntil(func() bool { return expired || done() })
	return done()
}

// soon has fn run as soon as the present event is over.
func (l *Loop) soon(fn func()) { l.urgent = append(l.urgent, fn) }

func (l *Loop) runUrgent() bool {
	if len(l.urgent) == 0 {
		return false
	}
	fn := l.urgent[0]
	l.urgent = slices.Delete(l.urgent, 0, 1)
	fn()
	return true
}

// Advance runs the loop for d, and then until nothing is ready or under way.
func (l *Loop) Advance(d time.Duration) {
	reached := false
	l.After(d, func() { reached = true })
	l.RunUntil(func() bool { return reached && l.drained() && !l.timerDue() })
}

// Idle reports whether only another goroutine's Post could give the loop work.
func (l *Loop) Idle() bool { return len(l.timers) == 0 && l.drained() }

func (l *Loop) drained() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.calls == 0 && len(l.urgent) == 0 && l.next == len(l.ready) && len(l.posted) == 0
}

func (l *Loop) runEvent() bool {
	if l.next == len(l.ready) {
		l.mu.Lock()
		l.ready, l.posted, l.next = l.posted, l.ready[:0], 0
		l.mu.Unlock()
		if len(l.ready) == 0 {
			return false
		}
	}
	fn := l.ready[l.next]
	l.ready[l.next] = nil
	l.next++
	fn()
	return true
}

func (l *Loop) timerDue() bool { return len(l.timers) > 0 && l.timers[0].due <= l.Elapsed() }

func (l *Loop) runTimer() bool {
	if !l.timerDue() {
		return false
	}
	heap.Pop(&l.timers).(*Timer).fire()
	return true
}

func (l *Loop) sleep() {
	switch {
	case len(l.timers) == 0 || l.virtual && l.calls > 0:
		<-l.wake
	case l.virtual:
		l.mu.Lock()
		l.skipped = l.timers[0].due
		l.mu.Unlock()
	default:
		l.sleeper.Reset(l.timers[0].due - l.Elapsed())
		select {
		case <-l.wake:
		case <-l.sleeper.C:
		}
	}
}
