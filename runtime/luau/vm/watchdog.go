package vm

import (
	"sync/atomic"
	"time"

	lua "github.com/Shopify/go-lua"
)

const watchdogInterval = 2 * time.Millisecond

// A watchdog interrupts the running thread now and then, so that it checks the
// limits. Counting instructions would do that too, but slows every script by a
// twelfth, and one instruction on a huge string can take long. The timer stops
// when no thread is running.
type watchdog struct {
	running atomic.Pointer[Thread]
	armed   atomic.Bool
	tick    func()
	clock   clock // read at each tick
}

// A clock caches its last reading, for hot paths where reading the system clock costs too much.
type clock struct {
	start   time.Time
	elapsed atomic.Int64
}

func (c *clock) now() time.Time {
	c.elapsed.Store(int64(time.Since(c.start)))
	return c.cachedNow()
}

func (c *clock) cachedNow() time.Time { return c.start.Add(time.Duration(c.elapsed.Load())) }

func (w *watchdog) start() {
	w.tick = func() {
		w.armed.Store(false)
		if t := w.running.Load(); t != nil {
			w.clock.now()
			t.interrupt()
			w.arm()
		}
	}
}

func (w *watchdog) arm() {
	if w.tick != nil && !w.armed.Load() && w.armed.CompareAndSwap(false, true) {
		time.AfterFunc(watchdogInterval, w.tick)
	}
}

// interrupt has t call interrupted before its next instruction. Any goroutine
// may call it, as a signal handler may set the hook in C Lua: go-lua rereads
// this one byte for each instruction, and a write that is lost or late only
// leaves the check to the next tick.
//
//go:norace
//go:noinline
func (t *Thread) interrupt() { t.hookMask = lua.MaskCount }

func interrupted(l *lua.State, _ lua.Debug) {
	t := threadOf(l)
	t.hookMask = 0
	t.checkLimits()
}
