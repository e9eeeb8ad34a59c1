package script

import (
	"math"
	"time"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
)

var (
	signalClass     = vm.NewClass[*Signal]("Signal")
	connectionClass = vm.NewClass[*connection]("Connection")
)

func init() {
	signalClass.
		Method("connect", func(t *vm.Thread, s *Signal) int {
			return s.returnConnection(t, &connection{handler: t.CheckFunction(2)})
		}).
		Method("once", func(t *vm.Thread, s *Signal) int {
			return s.returnConnection(t, &connection{handler: t.CheckFunction(2), once: true})
		}).
		Method("every", func(t *vm.Thread, s *Signal) int {
			n := t.CheckInt(2)
			if n < 1 {
				t.ArgError(2, "the count must be at least 1")
			}
			return s.returnConnection(t, &connection{handler: t.CheckFunction(3), every: n})
		}).
		Method("wait", func(t *vm.Thread, s *Signal) int {
			return t.Return(s.Wait(t, OptSeconds(t, 2, Forever))...)
		}).
		Method("fire", func(t *vm.Thread, s *Signal) int {
			if !s.scriptMade {
				t.Errorf("only the server fires %s; signal(name) makes one that scripts can fire", s.name)
			}
			s.scheduler.CheckTaskLimit(t)
			s.Fire(t.Args()[1:]...)
			return 0
		}).
		Field("count", func(_ *vm.Thread, s *Signal) vm.Value { return vm.Int(s.live) }).
		Field("name", func(_ *vm.Thread, s *Signal) vm.Value { return vm.String(s.name) })

	connectionClass.
		Method("disconnect", func(_ *vm.Thread, c *connection) int {
			c.disconnect()
			return 0
		}).
		Field("connected", func(_ *vm.Thread, c *connection) vm.Value { return vm.Bool(c.signal != nil) })
}

// NewScriptSignal returns a signal that scripts may fire too.
func (s *Scheduler) NewScriptSignal(name string) *Signal {
	return &Signal{scheduler: s, name: name, scriptMade: true}
}

// Value returns the signal as scripts see it.
func (s *Signal) Value() vm.Value {
	if s.value.IsNil() {
		s.value = signalClass.New(s)
	}
	return s.value
}

func (s *Signal) returnConnection(t *vm.Thread, c *connection) int {
	return t.Return(connectionClass.New(s.connect(c)))
}

// CheckSeconds returns argument n, a number of seconds. Less than none is none.
func CheckSeconds(t *vm.Thread, n int) time.Duration {
	seconds := t.CheckNumber(n)
	if math.IsNaN(seconds) {
		t.ArgError(n, "the time is NaN")
	}
	return place.Seconds(max(seconds, 0))
}

// OptSeconds is CheckSeconds, or fallback if the argument is nil or absent.
func OptSeconds(t *vm.Thread, n int, fallback time.Duration) time.Duration {
	if t.Arg(n).IsNil() {
		return fallback
	}
	return CheckSeconds(t, n)
}
