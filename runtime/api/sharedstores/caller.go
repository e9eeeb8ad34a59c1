package sharedstores

import (
	"fmt"
	"strings"

	"moudserver/persist/shared"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

// withThread runs fn, which must not wait. Any script function that package shared
// calls back meanwhile runs on t.
func withThread(t *vm.Thread, fn func()) { moduleOf(t).withThread(t, fn) }

func (m *module) withThread(t *vm.Thread, fn func()) {
	outer := m.thread
	m.thread = t
	defer func() { m.thread = outer }()
	fn()
}

// A caller runs scripts' functions for package shared. It holds a VM and not a
// generation, because a test's VM, and the stores that it made, outlive a reload.
type caller struct{ machine *vm.VM }

func callerOf(t *vm.Thread) caller { return caller{t.VM()} }

func (c caller) env() *script.Env { return script.EnvOf(c.machine.Main()) }

// call runs a function that may not wait. It must itself be called inside withThread.
func (c caller) call(what string, fn vm.Value, args ...vm.Value) (first, second vm.Value, err error) {
	t := modules.Of(c.env()).thread
	var results []vm.Value
	if raised := t.Protect(func() { t.NoYield(what, func() { results = t.Call(fn, args...) }) }); raised != nil {
		return vm.Nil, vm.Nil, raised
	}
	results = append(results, vm.Nil, vm.Nil)
	return results[0], results[1], nil
}

// body turns a script's function of a transaction into Go's.
func (c caller) body(what string, fn vm.Value, args ...vm.Value) func(*shared.Tx) error {
	return func(tx *shared.Tx) error {
		_, _, err := c.call(what, fn, append([]vm.Value{txClass.New(tx)}, args...)...)
		return err
	}
}

// notify runs a listener as a task of its own. What it raises is only reported.
func (c caller) notify(report func(error), fn vm.Value, args ...vm.Value) {
	c.env().Go(func(t *vm.Thread) {
		if _, raised := t.PCall(fn, args...); raised != nil && !raised.Fatal {
			report(fmt.Errorf("%w\n%s", raised, strings.TrimSpace(raised.Traceback)))
		}
	})
}
