package vm

import (
	"time"

	lua "github.com/Shopify/go-lua"
)

// A VM is a set of globals and the threads that share them.
type VM struct {
	// Data is for the host.
	Data any

	global     *globalState
	globals    *Table
	names      map[string]Name // the constant keys of loaded scripts
	stringMeta *Table
	main       *Thread
	watchdog   watchdog
	depth      int // of threads resuming one another
	workers    []*worker
	idle       []*worker
	closed     bool
	limiter    limiter
	created    int    // coroutines, since closeUnreachable ran
	scratch    []byte // for building strings
}

// New returns a VM with no globals.
func New(limits Limits) *VM {
	vm := &VM{global: stateOf(lua.NewState()).global, globals: new(Table), names: map[string]Name{}}
	vm.watchdog.clock.start = time.Now()
	vm.limiter = newLimiter(limits, &vm.watchdog.clock)
	vm.limiter.heap.closeUnreachable = vm.closeUnreachable
	vm.global.metaTables[lua.TypeString] = dispatch
	vm.globals.Freeze()
	if limits.timed() || limits.Memory > 0 {
		vm.watchdog.start()
	}
	vm.main = &Thread{vm: vm, status: Running}
	vm.main.attach(make([]Value, firstStack), nil)
	return vm
}

// SetGlobal defines a global for the scripts that are loaded from now on.
func (vm *VM) SetGlobal(name string, v Value) { vm.globals.SetField(name, v) }

// Globals returns the table that SetGlobal writes to. Globals that a script assigns are its own, and are not in it.
func (vm *VM) Globals() *Table { return vm.globals }

// SetStringMetatable sets the metatable that all strings share.
func (vm *VM) SetStringMetatable(meta *Table) { vm.stringMeta = meta }

// Main returns a thread that cannot yield, on which Go may use Protect and PCall at any time.
func (vm *VM) Main() *Thread { return vm.main }

// Running returns the thread that is running, or nil.
func (vm *VM) Running() *Thread { return vm.watchdog.running.Load() }

// Close closes every thread that has started, and ends the VM's goroutines.
func (vm *VM) Close() {
	vm.closed = true
	for _, w := range vm.idle {
		w.end()
	}
	vm.idle = nil
	for _, t := range vm.started() {
		t.Close()
	}
}

// started returns the threads that have begun and not ended.
func (vm *VM) started() []*Thread {
	threads := make([]*Thread, len(vm.workers))
	for i, w := range vm.workers {
		threads[i] = w.thread
	}
	return threads
}

// enter makes t the running thread, and returns the one to give to leave.
func (vm *VM) enter(t *Thread) (outer *Thread) {
	outer = vm.watchdog.running.Swap(t)
	vm.watchdog.arm()
	vm.depth++
	return outer
}

func (vm *VM) leave(outer *Thread) {
	vm.watchdog.running.Store(outer)
	vm.depth--
	if outer == nil {
		vm.limiter.endSlice()
	} else if vm.limiter.stop != nil {
		outer.interrupt()
	}
}
