package script

import (
	"slices"
	"strings"

	"moudserver/runtime/luau/compile"
	"moudserver/runtime/luau/vm"
)

// A Loader returns the path and code of the module that the script at from
// means by require(spec).
type Loader func(from, spec string) (name string, chunk *compile.Chunk, err error)

// Modules runs each script of a generation once, and keeps what it returned.
type Modules struct {
	scheduler *Scheduler
	load      Loader
	loaded    map[string]*module
	provided  map[string]func() vm.Value
}

func newModules(s *Scheduler, load Loader) *Modules {
	return &Modules{scheduler: s, load: load, loaded: map[string]*module{}, provided: map[string]func() vm.Value{}}
}

type module struct {
	name   string
	value  vm.Value
	err    *vm.Error
	loader *Task   // that is running it; nil once it has ended
	ended  *Signal // fired then
}

// Provide makes require(name) give a built-in module, which is made on first use.
func (ms *Modules) Provide(name string, make func() vm.Value) { ms.provided[name] = make }

// Run starts a script as a task. It counts as a module, so requiring it does
// not run it twice.
func (ms *Modules) Run(name string, chunk *compile.Chunk) *Task {
	return ms.scheduler.Go(func(t *vm.Thread) { ms.run(t, name, chunk) })
}

// Require returns a module's value, and runs it if nothing has yet. from is the
// path of the calling script.
func (ms *Modules) Require(t *vm.Thread, from, spec string) vm.Value {
	if make, ok := ms.provided[spec]; ok {
		if ms.loaded[spec] == nil {
			ms.loaded[spec] = &module{value: make()}
		}
		return ms.loaded[spec].value
	}
	name, chunk, err := ms.load(from, spec)
	if err != nil {
		t.Errorf("cannot require %q: %v", spec, err)
	}
	return ms.run(t, name, chunk)
}

func (ms *Modules) run(t *vm.Thread, name string, chunk *compile.Chunk) vm.Value {
	task := ms.scheduler.TaskOf(t)
	for m := ms.loaded[name]; m != nil; m = ms.loaded[name] {
		switch {
		case m.loader != nil:
			task.awaitModule(m)
		case m.err != nil:
			Check(t, m.err)
		default:
			return m.value
		}
	}

	m := &module{name: name, loader: task, ended: ms.scheduler.NewSignal(name)}
	ms.loaded[name] = m
	task.loading = append(task.loading, m)
	finished := false
	defer func() {
		if !finished { // the task was stopped, so the next require starts again
			delete(ms.loaded, name)
		}
		m.loader, task.loading = nil, task.loading[:len(task.loading)-1]
		if m.ended.Count() > 0 {
			ms.scheduler.Loop.soon(func() { m.ended.Fire() })
		}
	}()
	var results []vm.Value
	results, m.err = t.PCall(ms.scheduler.VM.Load(chunk))
	finished = m.err == nil || !m.err.Fatal
	if m.err != nil {
		Check(t, m.err)
	}
	if len(results) > 0 {
		m.value = results[0]
	}
	return m.value
}

// awaitModule waits for a module that some task is running, unless that task
// is this one, or waits for this one.
func (k *Task) awaitModule(m *module) {
	var cycle []string
	for next := m; next != nil && next.loader != nil; next = next.loader.needs {
		loading := next.loader.loading
		for _, inner := range loading[slices.Index(loading, next):] {
			cycle = append(cycle, inner.name)
		}
		if next.loader == k {
			k.thread.Errorf("modules require each other in a cycle: %s", strings.Join(append(cycle, m.name), " -> "))
		}
	}
	k.needs = m
	defer func() { k.needs = nil }()
	m.ended.Wait(k.thread, Forever)
}
