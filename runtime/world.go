// Package runtime runs a world: it starts its scripts, replaces them on a
// reload, and stops them with every session saved.
package runtime

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"moudserver/persist"
	"moudserver/runtime/api"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
	"moudserver/runtime/players"
	"moudserver/runtime/script"
)

// Options are what a World runs on.
type Options struct {
	Loop   *script.Loop
	DB     *persist.DB
	Stdout io.Writer
	Log    *slog.Logger

	NoTimeLimit bool // a task may run for any time without waiting
}

// A World is a running game. Start, Reload, Run, Finish and Stop run its loop,
// so one goroutine calls them, and never from an event. The other methods say
// who may call them.
type World struct {
	host        *script.Host
	hub         *players.Hub
	noTimeLimit bool

	env      *script.Env // the present generation
	game     api.Game    // its global game, which is the same object in each
	lastGood *Program    // nil until a program has started without an error
	next     *Program    // that Run should load
	stopping bool
	status   atomic.Pointer[Status]

	signalled atomic.Bool // stopping will be set as soon as the script thread is free
}

// A Status says how loading the scripts has gone.
type Status struct {
	Config   *place.Config // of the version that last started, or nil
	Running  bool          // some version of the scripts is running
	Reloads  int           // how often they have been replaced
	LoadedAt time.Time     // when the running version started
	Problem  string        // why the latest version is not the one running
}

// New returns a world that runs no scripts yet.
func New(options Options) *World {
	w := &World{
		host: &script.Host{
			Loop:   options.Loop,
			DB:     options.DB,
			Out:    script.NewOutputGate(options.DB.Gate()),
			Log:    options.Log,
			Stdout: options.Stdout,
		},
		noTimeLimit: options.NoTimeLimit,
	}
	w.hub = players.New(w.host)
	w.status.Store(&Status{})
	return w
}

// Host returns the loop, data and output of the world. Any goroutine may call it.
func (w *World) Host() *script.Host { return w.host }

// Players returns the hub that clients join. Any goroutine may call it.
func (w *World) Players() *players.Hub { return w.hub }

// Env returns the present generation, to the script thread.
func (w *World) Env() *script.Env { return w.env }

// Status returns the state of the scripts. Any goroutine may call it.
func (w *World) Status() Status { return *w.status.Load() }

func (w *World) updateStatus(change func(*Status)) {
	status := w.Status()
	change(&status)
	w.status.Store(&status)
}

// CannotStart is what the log says while no version of the scripts has run.
const CannotStart = "the world cannot start; waiting for a fix"

// ErrEntryFailed is returned when an entry script raises before its first wait.
// The script's own error has been logged.
var ErrEntryFailed = errors.New("the entry script raised an error")

// Start runs a program as the world's first generation. If its entry script
// fails, the world is left running no scripts.
func (w *World) Start(p *Program) error { return w.load(p, vm.NewTable(0, 0)) }

// StartAgain is Start after Stop, as a new process would do it on the same data.
// No other goroutine may be using the world.
func (w *World) StartAgain(p *Program) error {
	hub := players.New(w.host)
	hub.Teleport = w.hub.Teleport
	w.hub, w.lastGood, w.stopping = hub, nil, false
	return w.Start(p)
}

// Reload saves and ends the running scripts, and starts p with their
// game.persist. If its entry script fails, the last good program starts again.
func (w *World) Reload(p *Program) error {
	w.endGeneration(script.Reload)
	return w.load(p, w.env.Persist)
}

// load gives each generation that it tries a copy of kept, so one that fails changes nothing.
func (w *World) load(p *Program, kept *vm.Table) error {
	reloading := w.lastGood != nil
	failure := w.beginGeneration(p, copyPersist(kept, w.host.Warn), reloading)
	if failure == nil {
		if len(p.Config.Ignored) > 0 && len(p.startup) > 0 && !reloading {
			w.host.Log.Info("place.toml has settings for Moud's Minecraft client, which are ignored", "keys", strings.Join(p.Config.Ignored, ","))
		}
		w.updateStatus(func(s *Status) {
			s.Config, s.Running, s.LoadedAt = p.Config, len(p.startup) > 0, w.host.Loop.Now()
			if reloading {
				s.Reloads++
			}
			if s.Running {
				w.lastGood, s.Problem = p, ""
			}
		})
		return nil
	}

	running := reloading && w.replace(w.lastGood, kept) == nil
	if !running {
		_ = w.replace(Empty(p.Config), kept) // it has no script that could fail
	}
	w.updateStatus(func(s *Status) { s.Running, s.Problem = running, failure.Error()+"\n"+failure.Traceback })
	return ErrEntryFailed
}

// replace ends a generation that failed to start, and starts p in its place.
func (w *World) replace(p *Program, kept *vm.Table) *vm.Error {
	w.env.Teardown.Rejected = true
	w.endGeneration(script.Reload)
	return w.beginGeneration(p, copyPersist(kept, func(string) {}), true)
}

// Submit has Run reload the world with p. Any goroutine may call it.
func (w *World) Submit(p *Program) { w.host.Loop.Post(func() { w.next = p }) }

// Refuse reports why the folder's latest scripts cannot be loaded. Any
// goroutine may call it.
func (w *World) Refuse(problem error) {
	w.host.Loop.Post(func() {
		w.next = nil
		w.updateStatus(func(s *Status) { s.Problem = problem.Error() })
		if w.lastGood == nil {
			w.host.Log.Error(CannotStart + "\n" + problem.Error())
		} else {
			w.host.Log.Error("not reloaded; the running game carries on\n" + problem.Error())
		}
	})
}

// Interrupt has Run, Finish or a slow Start return when ctx ends.
func (w *World) Interrupt(ctx context.Context) {
	context.AfterFunc(ctx, func() {
		w.host.Loop.Post(func() { w.stopping = true })
		w.signalled.Store(true)
	})
}

// Run runs the world, and reloads it with each submitted program, until it is interrupted.
func (w *World) Run() {
	for {
		w.host.Loop.RunUntil(w.changeRequested)
		if w.awaitSaving(); w.stopping {
			return
		} else if w.next == nil { // a later version was refused meanwhile
			continue
		}
		p, first, began := w.next, w.lastGood == nil, time.Now()
		w.next = nil
		if was, now := w.env.Config, p.Config; was.ID != now.ID || was.Limits.Data() != now.Limits.Data() {
			w.host.Log.Warn("a change to the id, or to the limits on data, takes effect at the next start")
		}
		switch err := w.Reload(p); {
		case err != nil && !w.Status().Running:
			w.host.Warn(CannotStart)
		case err != nil:
			w.host.Warn("the new code failed as it started, so the last good code runs again")
		case first:
			w.host.Log.Info("started")
		default:
			w.host.Log.Info("reloaded", "took", time.Since(began).Round(100*time.Microsecond))
		}
	}
}

// awaitSaving holds a reload back while a lone server's disk is failing: neither the
// new scripts nor the last good ones could open a session, and the game would end.
func (w *World) awaitSaving() {
	db := w.host.DB
	free := func() bool { return w.stopping || db.Fleet() || db.Stats().Failure == nil }
	if !free() {
		w.host.Log.Warn("the reload waits until saving works again")
	}
	for !free() {
		w.host.Loop.RunFor(250*time.Millisecond, func() bool { return w.stopping })
	}
}

// changeRequested reports whether something waits to replace or stop the scripts.
func (w *World) changeRequested() bool { return w.next != nil || w.stopping }

// Finish runs p until no task is left or the world is interrupted. An error in
// its entry script ends only that task.
func (w *World) Finish(p *Program) {
	_ = w.beginGeneration(p, nil, false) // it has been logged
	w.host.Loop.RunUntil(func() bool { return w.stopping || w.env.Finished() })
}

// Stop saves and ends the scripts. What they wrote is durable once the DB is closed.
func (w *World) Stop() {
	w.stopping = true
	w.hub.Stop()
	w.endGeneration(script.Shutdown)
	w.updateStatus(func(s *Status) { s.Running = false })
}
