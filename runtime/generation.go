package runtime

import (
	"time"

	"moudserver/runtime/api"
	"moudserver/runtime/api/scene"
	"moudserver/runtime/luau"
	"moudserver/runtime/luau/lib"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
	"moudserver/runtime/script"
)

// startTime is the longest that players are kept from a script that is still
// making its first store calls.
const startTime = 30 * time.Second

// interruptGrace keeps a stop from cutting an ordinary task off halfway through a change.
const interruptGrace = 500 * time.Millisecond

// NewEnv returns a generation of p with the whole API but for game, and runs nothing.
func (w *World) NewEnv(p *Program) *script.Env {
	limits := vm.Limits{Time: place.Seconds(p.Config.Limits.ScriptSeconds), Memory: int64(p.Config.Limits.ScriptMemoryMB) << 20}
	limits.Exempt = func() int64 { return int64(w.host.DB.Stats().HeapBytes) }
	if w.noTimeLimit {
		limits.Time, limits.Interrupt = 0, w.interrupter(limits.Time)
	}
	machine := luau.New(limits, lib.Host{
		Print: func(_ *vm.Thread, line string) { w.host.Print(line + "\n") },
		Now:   w.host.Loop.Now,
		Clock: func() float64 { return w.host.Loop.Elapsed().Seconds() },
	})
	env := script.NewEnv(w.host, machine, p.Config, p.Load)
	api.Install(env)
	return env
}

// interrupter stands in for a time limit that has been lifted, so that a stop
// still ends: it gives the running task a moment, and each close handler the limit.
func (w *World) interrupter(limit time.Duration) func(ran time.Duration) bool {
	return func(ran time.Duration) bool {
		switch {
		case !w.signalled.Load():
			return false
		case w.stopping:
			return ran > max(limit, interruptGrace)
		case ran > interruptGrace:
			w.env.ExpectHalt()
			return true
		}
		return false
	}
}

// beginGeneration runs the scripts of p, each up to its first wait, with kept,
// if any, as game.persist. If the entry raises, it returns that and goes no further.
func (w *World) beginGeneration(p *Program, kept *vm.Table, reloaded bool) *vm.Error {
	env := w.NewEnv(p)
	w.env = env
	if kept != nil {
		env.Persist = kept
	}
	w.game.Env = env
	w.game.World, w.game.Players, w.game.Tags = scene.Open(env, w.hub)
	w.game.Install()

	for i, name := range p.startup {
		interrupted := w.changeRequested
		if i == 0 { // whether the entry script fails decides which code is the last good, so a newer version waits
			interrupted = func() bool { return w.stopping }
		}
		var task *script.Task
		w.runToFirstWait(func() { task = env.Modules.Run(name, p.Chunk(name)) }, interrupted)
		if i == 0 && task.Err() != nil {
			return task.Err()
		}
	}
	if reloaded {
		w.runToFirstWait(func() { env.Reloaded.Fire() }, w.changeRequested)
	}
	w.hub.Start()
	return nil
}

// runToFirstWait calls start, and lets the tasks that it starts run up to their first
// real wait, or until interrupted returns true. A store call is no real wait, though
// under a fleet it parks its task.
func (w *World) runToFirstWait(start func(), interrupted func() bool) {
	var tasks script.Group
	w.env.InGroup(&tasks, start)
	w.host.Loop.RunFor(startTime, func() bool { return !tasks.InStoreCall() || interrupted() })
}

// endGeneration closes the running scripts.
func (w *World) endGeneration(reason script.Reason) {
	w.hub.Pause()
	if reason == script.Reload { // a stop has waited already
		w.hub.AwaitLeavers()
	}
	w.env.Teardown.Run(reason)
	w.hub.Drop()
}
