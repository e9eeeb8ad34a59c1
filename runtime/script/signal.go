package script

import (
	"slices"
	"time"

	"moudserver/runtime/luau/vm"
)

// A Signal calls its handlers in the order they were connected, each as a task.
type Signal struct {
	// Connected, if set, is called after each new connection or wait.
	Connected func()

	scheduler   *Scheduler
	name        string
	scriptMade  bool
	connections []*connection // never changed in place, but for appending: a Fire may be walking it
	live        int
	value       vm.Value
}

type connection struct {
	signal  *Signal // nil once disconnected
	handler vm.Value
	wake    func(...vm.Value) // in place of a handler, for a task that waits
	once    bool
	every   int // run on every nth fire; 0 or 1 for all
	fires   int
}

// NewSignal returns a signal that only Go code can fire.
func (s *Scheduler) NewSignal(name string) *Signal { return &Signal{scheduler: s, name: name} }

// Count returns the number of handlers and waiting tasks. A nil Signal has none.
func (s *Signal) Count() int {
	if s == nil {
		return 0
	}
	return s.live
}

// Fire runs each handler up to its first wait. A nil Signal does nothing.
func (s *Signal) Fire(args ...vm.Value) { s.fire(args, nil) }

// Call is Fire for a signal whose handlers may not wait. They run on t, and
// one that fails is logged.
func (s *Signal) Call(t *vm.Thread, args ...vm.Value) {
	s.fire(args, t)
}

func (s *Signal) fire(args []vm.Value, on *vm.Thread) {
	if s.Count() == 0 {
		return
	}
	for _, c := range s.connections {
		if s.scheduler.runaway {
			s.scheduler.Fail("runaway signal: " + s.name + " is fired from its own handlers without end")
			return
		}
		if c.fires++; c.signal == nil || c.every > 1 && c.fires%c.every != 0 {
			continue
		}
		if c.once {
			c.disconnect()
		}
		switch {
		case c.wake != nil:
			c.wake(args...)
		case on == nil:
			s.scheduler.Spawn(c.handler, args...)
		default:
			if err := on.Protect(func() { on.NoYield("a handler of "+s.name, func() { on.Call(c.handler, args...) }) }); err != nil {
				s.scheduler.Report(err)
			}
		}
	}
}

// Forever, as a timeout, never passes.
const Forever time.Duration = -1

// Wait suspends t until the signal fires, and returns the arguments. It returns
// none if the timeout passes first.
func (s *Signal) Wait(t *vm.Thread, timeout time.Duration) []vm.Value {
	return s.scheduler.Park(t, func(wake func(...vm.Value)) func() {
		c := s.connect(&connection{wake: wake, once: true})
		var timer *TaskTimer
		if timeout != Forever {
			timer = s.scheduler.StartTimer(timeout, func() { wake() })
		}
		return func() {
			c.disconnect()
			timer.Cancel()
		}
	})
}

// DisconnectAll drops every handler. A nil Signal has none.
func (s *Signal) DisconnectAll() {
	if s == nil {
		return
	}
	for _, c := range s.connections {
		c.disconnect()
	}
}

func (s *Signal) connect(c *connection) *connection {
	c.signal = s
	s.connections = append(s.connections, c)
	s.live++
	if s.Connected != nil {
		s.Connected()
	}
	return c
}

func (c *connection) disconnect() {
	s := c.signal
	if s == nil {
		return
	}
	c.signal = nil
	if s.live--; s.live <= len(s.connections)/2 {
		s.connections = slices.DeleteFunc(slices.Clone(s.connections), func(c *connection) bool { return c.signal == nil })
	}
}
