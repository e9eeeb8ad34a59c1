package script

import (
	"context"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
)

// An Env is one generation of scripts: a VM, and the parts that run scripts on it.
// A reload ends it and makes another.
type Env struct {
	*Scheduler
	Ticker   *Ticker
	Modules  *Modules
	Teardown *Teardown

	Persist  *vm.Table // game.persist
	Reloaded *Signal   // game.reloaded

	calls  callRunner
	locals []any // by Local.slot
}

// NewEnv returns a generation that runs on machine and finds modules with load.
func NewEnv(host *Host, machine *vm.VM, config *place.Config, load Loader) *Env {
	s := &Scheduler{Host: host, VM: machine, Config: config}
	s.life, s.end = context.WithCancel(context.Background())
	e := &Env{Scheduler: s, Ticker: newTicker(s), Modules: newModules(s, load), Persist: vm.NewTable(0, 0), Reloaded: s.NewSignal("reloaded")}
	e.calls.init(s)
	e.Teardown = &Teardown{scheduler: s, calls: &e.calls}
	machine.Data = e
	return e
}

// EnvOf returns the generation that a thread belongs to.
func EnvOf(t *vm.Thread) *Env { return t.VM().Data.(*Env) }

// A Local is state that a binding keeps for each generation.
type Local[T any] struct {
	slot int
	make func(*Env) *T
}

var localCount int

// NewLocal declares a Local, in a package-level variable. make is called on
// its first use in each generation.
func NewLocal[T any](make func(*Env) *T) Local[T] {
	localCount++
	return Local[T]{slot: localCount - 1, make: make}
}

// Of returns the generation's state.
func (l Local[T]) Of(e *Env) *T {
	if e.locals == nil {
		e.locals = make([]any, localCount)
	}
	if e.locals[l.slot] == nil {
		e.locals[l.slot] = l.make(e)
	}
	return e.locals[l.slot].(*T)
}
