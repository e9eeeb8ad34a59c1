package script

import (
	"container/heap"
	"slices"
	"time"
)

// A Timer is a function that the loop will run once.
type Timer struct {
	loop   *Loop
	owner  *Scheduler // whose end stops the timer, if anyone's
	fn     func()
	due    time.Duration
	serial uint64 // orders timers that are due together
	index  int    // in the heap, or -1
}

// After has fn run on the script thread once d has passed.
func (l *Loop) After(d time.Duration, fn func()) *Timer { return l.at(l.Elapsed()+d, nil, fn) }

func (l *Loop) at(due time.Duration, owner *Scheduler, fn func()) *Timer {
	l.serial++
	t := &Timer{loop: l, owner: owner, fn: fn, due: due, serial: l.serial}
	heap.Push(&l.timers, t)
	return t
}

// Stop cancels the timer, and reports whether it had yet to run. A nil timer
// is a stopped one.
func (t *Timer) Stop() bool {
	if t == nil || t.index < 0 {
		return false
	}
	heap.Remove(&t.loop.timers, t.index)
	t.fn = nil
	return true
}

func (t *Timer) fire() {
	fn := t.fn
	t.fn = nil
	fn()
}

// stopTimers cancels every timer of one generation.
func (l *Loop) stopTimers(owner *Scheduler) {
	l.timers = slices.DeleteFunc(l.timers, func(t *Timer) bool {
		if t.owner != owner {
			return false
		}
		t.index, t.fn = -1, nil
		return true
	})
	for i, t := range l.timers {
		t.index = i
	}
	heap.Init(&l.timers)
}

type timerHeap []*Timer

func (h timerHeap) Len() int { return len(h) }

func (h timerHeap) Less(i, j int) bool {
	return h[i].due < h[j].due || h[i].due == h[j].due && h[i].serial < h[j].serial
}

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *timerHeap) Push(x any) {
	t := x.(*Timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last], t.index = nil, -1
	*h = (*h)[:last]
	return t
}
