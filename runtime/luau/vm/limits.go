package vm

import (
	"fmt"
	"time"
)

// Limits bounds what scripts may use. A zero field sets no limit.
type Limits struct {
	// Time is the longest time slice: the time from when Go resumes a thread until
	// that thread yields or ends, with all the threads that it resumes.
	Time time.Duration
	// Memory is how many bytes the process's live heap may grow by while the VM exists.
	Memory int64
	// Exempt, if set, returns how many bytes of the heap are the host's and so do not count.
	Exempt func() int64
	// Interrupt, if set, is told now and then how long the slice has run, and ends it by returning true.
	Interrupt func(ran time.Duration) bool
	// Now is the clock for Time. Nil means the system's.
	Now func() time.Time
}

func (l *Limits) timed() bool { return l.Time > 0 || l.Interrupt != nil }

// MaxString is the length of the longest string, as in Luau.
const MaxString = 1 << 30

const (
	maxNestedCalls   = 20_000 // calls through Go on one thread: pcall, metamethods, iterators. Luau allows as many of any kind
	maxNestedResumes = 200
	baseCallCount    = maxCallCount - maxNestedCalls // where go-lua's count starts, so that it allows ours

	checkInterval = 20_000 // steps of work in Go, each a few nanoseconds
	resumeCost    = 50
	bytesPerStep  = 64
)

// A limiter enforces Limits.
type limiter struct {
	Limits
	cachedNow func() time.Time // Now, to within a tick of the watchdog
	heap      heapGauge
	budget    int           // steps left until the next check
	started   time.Time     // when the clock last began to count; most slices end before their first check
	spent     time.Duration // before started
	paused    bool
	stop      *Error // set once the slice has broken a limit
}

func newLimiter(limits Limits, system *clock) limiter {
	cachedNow := limits.Now
	if limits.Now == nil {
		limits.Now, cachedNow = system.now, system.cachedNow
	}
	return limiter{Limits: limits, cachedNow: cachedNow, heap: newHeapGauge(limits.Memory, limits.Exempt), budget: checkInterval}
}

func (l *limiter) endSlice() { l.started, l.spent, l.stop = time.Time{}, 0, nil }

// pause stops or restarts the clock, without reading it until the slice has had a check.
func (l *limiter) pause(paused bool) {
	l.paused = paused
	if l.started.IsZero() && l.spent == 0 {
		return
	}
	now := l.cachedNow()
	if !l.started.IsZero() {
		l.spent += now.Sub(l.started)
	}
	if l.started = now; paused {
		l.started = time.Time{}
	}
}

// Poll counts one small step of a long loop in Go, and stops the thread if it is past a limit.
func (t *Thread) Poll() { t.Charge(1) }

// Charge is Poll for n steps.
func (t *Thread) Charge(n int) {
	l := &t.vm.limiter
	if l.budget -= n; l.budget < 0 {
		t.checkLimits()
	}
}

func (t *Thread) checkLimits() {
	l := &t.vm.limiter
	l.budget = checkInterval
	t.raiseIfStopped()
	if l.timed() && !l.paused {
		if now := l.Now(); l.started.IsZero() {
			l.started = now
		} else if ran := l.spent + now.Sub(l.started); l.Time > 0 && ran > l.Time {
			t.halt(fmt.Sprintf("script timed out: it ran for %v without waiting", l.Time))
		} else if l.Interrupt != nil && l.Interrupt(ran) {
			t.halt("script interrupted")
		}
	}
	if !l.heap.fits(0) {
		t.halt(fmt.Sprintf("not enough memory: scripts may use %d MiB", l.Memory>>20))
	}
}

// Reserve must precede an allocation whose size a script chooses. It raises
// "not enough memory" if that is over MaxString or would break the memory limit.
func (t *Thread) Reserve(bytes int) {
	if uint(bytes) >= 1<<20 && (uint(bytes) > MaxString || !t.vm.limiter.heap.fits(int64(bytes))) {
		t.Errorf("not enough memory")
	}
	t.Charge(bytes / bytesPerStep)
}

// Untimed runs f, a wait in Go, without counting it against the time limit.
// Scripts that f calls back under Protect do count.
func (t *Thread) Untimed(f func()) {
	t.vm.limiter.pause(true)
	defer t.vm.limiter.pause(false)
	f()
}

// halt ends the slice: t, and every thread that is waiting for it to yield.
func (t *Thread) halt(message string) {
	for ci := range t.calls() {
		if t.isScript(ci) {
			f := t.describe(ci)
			message = fmt.Sprintf("%s:%d: %s", f.Source, f.Line, message)
			break
		}
	}
	t.vm.limiter.stop = &Error{Value: String(message), Traceback: t.Traceback(), Fatal: true}
	panic(t.vm.limiter.stop)
}

func (t *Thread) stopped() *Error {
	if t.stop != nil {
		return t.stop
	}
	return t.vm.limiter.stop
}

func (t *Thread) raiseIfStopped() {
	if err := t.stopped(); err != nil {
		panic(err)
	}
}
