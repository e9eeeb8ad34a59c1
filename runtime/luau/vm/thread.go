package vm

import (
	"iter"

	lua "github.com/Shopify/go-lua"
)

// Status is the state of a Thread.
type Status uint8

// The states, as coroutine.status names them.
const (
	Suspended Status = iota // not started, or waiting in Yield
	Running
	Normal // waiting for a thread that it resumed
	Dead
)

func (s Status) String() string { return [...]string{"suspended", "running", "normal", "dead"}[s] }

// A Thread is a coroutine. From its first Resume until it ends or is closed, it holds a goroutine.
type Thread struct {
	state
	// Data is for the scheduler. If it has the method Dropped(), that is called
	// when the thread is closed before it has started.
	Data any

	handleRef
	vm         *VM
	fn         Value
	status     Status
	worker     *worker
	shared     []*sharedVariable // in stack order
	transfer   []Value           // the values passing through Resume and Yield
	noYield    string            // names what is running that may not yield, for the error
	stop       *Error            // why the thread may run no further
	failure    *Error            // the error that ended it
	lastFrames []Frame           // its innermost calls at that moment
	resumer    *Thread           // whose script resumed it, while it runs
	pausing    bool              // it has yielded in Pause, so its resumer must too
}

// A worker is a goroutine and a stack, lent to one thread after another.
type worker struct {
	thread *Thread
	index  int // in VM.workers
	stack  []Value
	calls  *callInfo
	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	end    func()
}

const (
	firstStack     = 64
	maxIdleStack   = 512
	maxIdleWorkers = 128
)

// NewThread returns a suspended thread that will run fn.
func (vm *VM) NewThread(fn Value) *Thread { return &Thread{vm: vm, fn: fn} }

// attach initializes go-lua's state in t.
func (t *Thread) attach(stack []Value, calls *callInfo) {
	t.global, t.stack, t.stackLast, t.top = t.vm.global, stack, len(stack)-extraStack, 1
	t.baseCallInfo.top, t.baseCallInfo.next, t.callInfo = 1+lua.MinStack, calls, &t.baseCallInfo
	if calls != nil {
		calls.previous = &t.baseCallInfo
	}
	t.nestedGoCallCount = baseCallCount
	t.protectFunction = func() {} // any function here makes go-lua raise by panicking
	t.hooker, t.allowHook, t.baseHookCount, t.hookCount = interrupted, true, 1, 1
}

// VM returns the VM that t belongs to.
func (t *Thread) VM() *VM { return t.vm }

// Status returns the state of t.
func (t *Thread) Status() Status {
	if t.status == Running && t.vm.Running() != t {
		return Normal
	}
	return t.status
}

// Resume runs t until it yields or ends, and returns the values that it yielded
// or returned; Status tells which. The arguments go to its function, or come
// back from its Yield.
func (t *Thread) Resume(args ...Value) ([]Value, *Error) {
	vm := t.vm
	switch {
	case t.status != Suspended:
		return nil, &Error{Value: String("cannot resume " + t.Status().String() + " coroutine")}
	case vm.closed:
		t.status = Dead
		return nil, errClosed
	case vm.depth >= maxNestedResumes:
		return nil, &Error{Value: String("C stack overflow"), Traceback: vm.Running().Traceback()}
	}
	t.transfer = copyOf(args)
	t.run()
	results := t.transfer
	t.transfer = nil
	return results, t.failure
}

func (t *Thread) run() {
	vm := t.vm
	if t.worker == nil {
		vm.acquire(t)
	}
	t.status = Running
	resumer := vm.enter(t)
	t.worker.resume()
	vm.leave(resumer)
	if t.status == Dead {
		vm.release(t)
	}
}

// acquire gives t a worker from the pool, until release.
func (vm *VM) acquire(t *Thread) {
	var w *worker
	if n := len(vm.idle) - 1; n >= 0 {
		w, vm.idle = vm.idle[n], vm.idle[:n]
	} else {
		w = new(worker)
		w.resume, w.end = iter.Pull(w.work)
	}
	if w.stack == nil {
		w.stack = make([]Value, firstStack)
	}
	w.thread, w.index, t.worker = t, len(vm.workers), w
	vm.workers = append(vm.workers, w)
	t.attach(w.stack, w.calls)
}

func (vm *VM) release(t *Thread) {
	w, last := t.worker, len(vm.workers)-1
	vm.workers[w.index] = vm.workers[last]
	vm.workers[w.index].index = w.index
	vm.workers[last], vm.workers = nil, vm.workers[:last]

	w.thread, w.stack, w.calls = nil, nil, nil
	if len(t.stack) <= maxIdleStack {
		clear(t.stack)
		if w.stack, w.calls = t.stack, t.baseCallInfo.next; w.calls != nil {
			w.calls.previous = nil
		}
	}
	t.state, t.worker, t.fn = state{}, nil, Nil
	if vm.closed || len(vm.idle) == maxIdleWorkers {
		w.end()
	} else {
		vm.idle = append(vm.idle, w)
	}
}

func (w *worker) work(yield func(struct{}) bool) {
	w.yield = yield
	for {
		w.thread.main()
		if !yield(struct{}{}) {
			return
		}
	}
}

func (t *Thread) main() {
	if t.failure = t.stopped(); t.failure == nil {
		t.failure = t.protect(t.top, func() {
			t.Charge(resumeCost)
			t.transfer = t.Call(t.fn, t.transfer...)
			t.raiseIfStopped()
		}, t.keepFrames)
	}
	if t.failure != nil {
		t.transfer = nil
	}
	if t.failure == errClosed {
		t.failure = nil
	}
	t.status = Dead
}

// Yield suspends t, which must be running, and returns the arguments of the
// next Resume. If t is closed instead, Yield raises a fatal error, so deferred calls run.
func (t *Thread) Yield(values ...Value) []Value {
	t.CheckYield()
	t.transfer, t.status = copyOf(values), Suspended
	t.worker.yield(struct{}{})
	t.raiseIfStopped()
	t.Charge(resumeCost)
	return t.transfer
}

// CanYield reports whether Yield would suspend t.
func (t *Thread) CanYield() bool { return t.noYield == "" && t.worker != nil && t.status == Running }

// CheckYield raises the error that Yield would, if any.
func (t *Thread) CheckYield() {
	t.raiseIfStopped()
	if t.noYield != "" {
		t.Errorf("%s may not wait", t.noYield)
	} else if !t.CanYield() {
		t.Errorf("attempt to yield across metamethod/C-call boundary")
	}
}

// NoYield runs f, during which a Yield of t raises "<what> may not wait".
func (t *Thread) NoYield(what string, f func()) {
	outer := t.noYield
	t.noYield = what
	f()
	t.noYield = outer
}

var errClosed = &Error{Value: String("the thread was closed"), Traceback: "\n", Fatal: true}

// Close ends t without running any more of its script. A suspended thread
// unwinds at once; a running one, as soon as control returns to its script.
// Resume reports no error for a thread that ends in this way.
func (t *Thread) Close() {
	switch {
	case t.status == Dead || t == t.vm.main:
	case t.worker == nil:
		t.status, t.fn = Dead, Nil
		if owner, ok := t.Data.(interface{ Dropped() }); ok {
			owner.Dropped()
		}
	case t.status == Suspended:
		t.stop = errClosed
		t.run()
	default:
		t.stop = errClosed
		t.interrupt()
	}
}
