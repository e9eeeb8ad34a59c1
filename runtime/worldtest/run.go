package worldtest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
	"moudserver/runtime"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
	"moudserver/runtime/players"
	"moudserver/runtime/script"
)

// epoch is when every test begins: a Monday at midnight.
var epoch = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)

// maxWait is how long, on the virtual clock, a test may wait for anything but t:advance.
const maxWait = 24*time.Hour + time.Second

// A run is one test, with a world of its own.
//
// The test's code has a VM of its own too, so that it outlives the reloads that
// it causes. That VM's Data is always the world's present generation, which is
// where every binding looks.
type run struct {
	folder  place.Folder
	program *runtime.Program
	world   *runtime.World
	host    *script.Host
	machine *vm.VM
	clients map[*players.Seat]*client
	calls   uint64   // how many invocations have been made
	steps   []func() // what the test has asked for, to run between events

	departures departures
}

func newRun(s *suite) *run {
	loop := script.NewVirtualLoop(epoch)
	data := persist.Options{Now: loop.Now, Log: s.Log, Limits: s.program.Config.Limits.Data()}
	db := persist.New(journal.Memory(data.Backend()), data)
	world := runtime.New(runtime.Options{Loop: loop, DB: db, Stdout: s.Stdout, Log: s.Log})
	r := &run{folder: s.folder, program: s.program, world: world, host: world.Host(), clients: map[*players.Seat]*client{}}
	r.departures.last, world.Players().Teleport = map[string]departure{}, r.departures.record
	return r
}

// execute starts the world, runs a file, runs the test whose index choose returns
// unless that is -1, and stops the world. It returns what went wrong, or "".
func (r *run) execute(ctx context.Context, file string, choose func(names []string) int) string {
	var problems []string
	if err := r.world.Start(r.program); err != nil {
		problems = append(problems, "the world did not start: "+r.world.Status().Problem)
	} else if problem := r.runTest(ctx, file, choose); problem != "" {
		problems = append(problems, problem)
	}
	started := r.world.Status().Running
	r.world.Stop()
	if err := r.host.DB.Close(); err != nil {
		problems = append(problems, err.Error())
	}
	if count := r.host.Failures.Load(); count > 0 && started {
		problems = append(problems, fmt.Sprintf("uncaught script errors: %d, shown above", count))
	}
	return strings.Join(problems, "\n")
}

func (r *run) runTest(ctx context.Context, file string, choose func(names []string) int) string {
	r.machine = r.world.NewEnv(r.program).VM
	defer r.machine.Close()
	r.machine.Data = r.world.Env()
	r.machine.SetGlobal("game", r.world.Env().VM.Globals().Field("game"))

	problem := ""
	thread := r.machine.NewThread(vm.NewFunc("test", func(t *vm.Thread) int {
		if err := t.Protect(func() { r.runFile(t, file, choose) }); err != nil {
			problem = describe(err)
		}
		return 0
	}))
	finished := func() bool { return thread.Status() == vm.Dead }
	r.resume(thread)
	for !finished() && ctx.Err() == nil {
		if len(r.steps) > 0 {
			step := r.steps[0]
			r.steps = r.steps[1:]
			step()
		} else if !r.host.Loop.RunFor(maxWait, func() bool { return finished() || len(r.steps) > 0 }) {
			return "the test has waited for a day, for something that did not happen\n" + thread.Traceback()
		}
	}
	return problem
}

// describe leaves out a traceback that only repeats the error's own line.
func describe(err *vm.Error) string {
	message := err.Error()
	if !strings.Contains(strings.TrimSpace(err.Traceback), "\n") && strings.Contains(message, ".lua") {
		return message
	}
	return message + "\n" + err.Traceback
}

func (r *run) runFile(t *vm.Thread, file string, choose func(names []string) int) {
	var names []string
	var bodies []vm.Value
	loaded := false
	declare := vm.NewFunc("test", func(t *vm.Thread) int {
		name, body := t.CheckString(1), t.CheckFunction(2)
		switch {
		case loaded:
			t.Errorf("a test cannot be declared inside another")
		case name == "":
			t.ArgError(1, "a test needs a name")
		case slices.Contains(names, name):
			t.Errorf("this file already has a test named %q", name)
		}
		names, bodies = append(names, name), append(bodies, body)
		return 0
	})
	t.Call(r.machine.LoadWith(r.program.Chunk(file), map[string]vm.Value{"test": declare}))
	loaded = true
	if at := choose(names); at >= 0 {
		t.Call(bodies[at], testClass.New(r))
	}
}

// resume runs a thread of the test as a task of the present generation.
func (r *run) resume(t *vm.Thread) {
	env := r.world.Env()
	if r.machine.Data != env {
		r.machine.Data, t.Data = env, nil
	}
	env.TaskOf(t).Resume()
}

// runStep suspends t, and calls step from outside any event, so that it may run the
// loop. It drains the world before and after, and raises step's error.
func (r *run) runStep(t *vm.Thread, step func() error) {
	t.CheckYield()
	var err error
	done := false
	r.steps = append(r.steps, func() {
		r.drain() // so that the step finds the world as a client would
		err = step()
		r.drain()
		done = true
		r.resume(t)
	})
	for !done {
		t.Yield()
	}
	script.Check(t, err)
}

// drain lets the world do all that it can without time passing.
func (r *run) drain() {
	r.host.Loop.Advance(0)
	r.world.Players().EndTick()
	r.host.Loop.Advance(0)
}

// restart stops the world and starts it again, with only what a disk would have kept.
func (r *run) restart() error {
	r.world.Stop()
	ctx, storage := context.Background(), r.host.DB.Backend()
	names, err := storage.Spaces(ctx, backend.KindMemory)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := empty(ctx, storage, backend.Space{Kind: backend.KindMemory, Name: name}); err != nil {
			return err
		}
	}
	return r.world.StartAgain(r.program)
}

func empty(ctx context.Context, storage backend.Backend, space backend.Space) error {
	for {
		rows, err := storage.Scan(ctx, space, backend.Span{Limit: 1000, KeysOnly: true})
		if err != nil || len(rows) == 0 {
			return err
		}
		var removals []backend.Write
		for _, row := range rows {
			removals = append(removals, backend.Write{Ref: space.Ref(row.Key), Op: backend.OpDelete, Expect: backend.AnyRev})
		}
		if _, err := storage.Commit(ctx, removals); err != nil {
			return err
		}
	}
}
