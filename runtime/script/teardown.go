package script

import (
	"time"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
)

// A Reason says why a generation ends.
type Reason string

// The reasons, as scripts see them.
const (
	Reload   Reason = "reload"
	Shutdown Reason = "shutdown"
)

const (
	// callGrace lets handlers that are in the middle of store calls finish before a close begins.
	callGrace = time.Second
	// releaseTime is the longest that the OnClose functions may take together.
	releaseTime = 25 * time.Second
)

// A Teardown ends a generation, in steps that let its scripts save.
type Teardown struct {
	// Rejected is set before Run if the generation's entry script failed.
	Rejected bool

	scheduler *Scheduler
	calls     *callRunner
	handlers  []vm.Value
	hooks     []func(*vm.Thread, Reason)
	closing   bool
	awaited   Group
}

// BindToClose has a script's function run, as a task, when the generation is about to end.
func (d *Teardown) BindToClose(fn vm.Value) { d.handlers = append(d.handlers, fn) }

// OnClose has fn run, as a task that may wait, after the scripts' own handlers.
// The functions run one after another, in the order they were given.
func (d *Teardown) OnClose(fn func(t *vm.Thread, reason Reason)) { d.hooks = append(d.hooks, fn) }

// Closing reports whether the OnClose functions have begun.
func (d *Teardown) Closing() bool { return d.closing }

// WaitFor calls start. The generation does not end, within closeSeconds, while a task
// that it starts is in a store call, as it could not on a lone server.
func (d *Teardown) WaitFor(start func()) { d.scheduler.InGroup(&d.awaited, start) }

// Run runs the close handlers, lets the store calls under way finish, and then ends every
// task. It runs the loop meanwhile, so an event must not call it.
func (d *Teardown) Run(reason Reason) {
	s, noStoreCalls := d.scheduler, func() bool { return d.calls.storeCalls == 0 }
	s.Loop.RunFor(callGrace, noStoreCalls)

	var handlers Group
	s.InGroup(&handlers, func() {
		for i := 0; i < len(d.handlers); i++ {
			s.Spawn(d.handlers[i], vm.String(string(reason)))
		}
	})
	d.awaitHandlers("bindToClose", func() bool { return !handlers.InStoreCall() && handlers.Unfinished() == 0 })

	d.closing = true
	for i := 0; i < len(d.hooks); i++ {
		hook := d.hooks[i]
		if !s.Loop.RunFor(releaseTime, s.Go(func(t *vm.Thread) { hook(t, reason) }).Done) {
			s.Fail("the last saves did not finish in time")
		}
	}
	d.awaitHandlers("saved or ended", func() bool { return !d.awaited.InStoreCall() })

	s.stopped = true
	s.Loop.stopTimers(s)
	s.Loop.RunFor(s.DB.Limits().Timeout, noStoreCalls)
	s.end()
	s.VM.Close()
}

// awaitHandlers runs the loop until done returns true and no task is deferred, for at most closeSeconds.
func (d *Teardown) awaitHandlers(kind string, done func() bool) {
	s := d.scheduler
	seconds := s.Config.Limits.CloseSeconds
	if !s.Loop.RunFor(place.Seconds(seconds), func() bool { return len(s.deferred) == 0 && done() }) {
		s.Log.Warn("a "+kind+" handler did not finish in time", "seconds", seconds)
	}
}
