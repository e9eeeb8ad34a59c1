package vm

import "weak"

func newCoroutineLibrary() *Table {
	members := map[string]Value{}
	for name, f := range map[string]Func{
		"create": func(t *Thread) int { return t.Return(t.newCoroutine()) },
		"wrap":   wrap,
		"resume": resume,
		"yield":  yield,
		"close":  closeCoroutine,
		"status": func(t *Thread) int { return t.Return(String(t.coroutineArg().Status().String())) },

		"running":     func(t *Thread) int { return t.Return(t.Value()) },
		"isyieldable": func(t *Thread) int { return t.Return(Bool(t.CanYield())) },
	} {
		members[name] = NewFunc(name, f)
	}
	return NewReadOnly(members)
}

// A handle is what a script holds of a thread. A parked goroutine keeps its
// Thread alive, but not the handle, so the collector can show that a script
// has dropped a coroutine that it did not finish.
type handle struct{ thread *Thread }

// A handleRef is a thread's reference to its handle: strong, or weak while only a script can resume it.
type handleRef struct {
	handle *handle // nil until it is asked for, and while the thread is scriptOnly and yielded
	weak   weak.Pointer[handle]
	// scriptOnly marks a thread that only scripts know of, and so only they can resume.
	scriptOnly bool
}

// Value returns t as a script value.
func (t *Thread) Value() Value {
	if t.handle == nil {
		if t.handle = t.weak.Value(); t.handle == nil {
			t.handle = &handle{t}
		}
	}
	return tagged(threadTag, t.handle)
}

func (t *Thread) newCoroutine() Value {
	if t.vm.created++; t.vm.created > len(t.vm.workers)/2+64 {
		t.vm.closeUnreachable()
	}
	co := t.vm.NewThread(t.CheckFunction(1))
	co.scriptOnly = true
	return co.Value()
}

// closeUnreachable closes the threads whose handles have been collected, and reports whether there were any.
func (vm *VM) closeUnreachable() bool {
	before := len(vm.workers)
	for _, t := range vm.started() {
		if t.scriptOnly && t.handle == nil && t.weak.Value() == nil {
			t.Close()
		}
	}
	vm.created = 0
	return len(vm.workers) < before
}

func yield(t *Thread) int {
	t.CheckYield()
	if t.scriptOnly {
		if t.weak == (weak.Pointer[handle]{}) {
			t.weak = weak.Make(t.handle)
		}
		t.handle = nil
	}
	return t.Return(t.Yield(t.Args()...)...)
}

// coroutineArg is CheckThread(1) for callers that do not keep the thread.
func (t *Thread) coroutineArg() *Thread {
	if t.Arg(1).tag() != threadTag {
		t.TypeError(1, "thread")
	}
	return pointee[handle](t.Arg(1)).thread
}

func (t *Thread) resumeHandle(h *handle, args []Value) ([]Value, *Error) {
	h.thread.handle = h
	results, err := h.thread.resumeFrom(t, args)
	for h.thread.pausing {
		t.pauseWith(h.thread)
		results, err = h.thread.resumeFrom(t, nil)
	}
	t.raiseIfStopped()
	return results, err
}

func resume(t *Thread) int {
	t.coroutineArg()
	results, err := t.resumeHandle(pointee[handle](t.Arg(1)), t.Args()[1:])
	if err != nil {
		return t.Return(Bool(false), err.Value)
	}
	return t.Return(Bool(true)) + t.Return(results...)
}

func wrap(t *Thread) int {
	h := pointee[handle](t.newCoroutine())
	return t.Return(NewFunc("", func(t *Thread) int {
		results, err := t.resumeHandle(h, t.Args())
		if err == nil {
			return t.Return(results...)
		}
		if message, ok := err.Value.ToStr(); ok {
			t.Errorf("%s", message)
		}
		t.Raise(err.Value)
		return 0
	}))
}

func closeCoroutine(t *Thread) int {
	co := t.coroutineArg()
	if status := co.Status(); status == Running || status == Normal {
		t.Errorf("cannot close %s coroutine", status)
	}
	if err := co.failure; err != nil {
		co.failure, co.lastFrames = nil, nil
		return t.Return(Bool(false), err.Value)
	}
	co.Close()
	return t.Return(Bool(true))
}
