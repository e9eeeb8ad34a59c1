package script

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"

	"moudserver/persist"
	"moudserver/runtime/luau/vm"
)

// An Op is work that may block. It must not touch script values or anything else of
// the script thread's, except inside Callback.
type Op func(ctx context.Context) error

// Call runs op, which uses package persist, for the task t.
//
// On a lone server op runs at once, on the script thread. Under a fleet, or if op returns
// persist.ErrWouldBlock, it runs on another goroutine and only the task waits: to its
// coroutines the call is no yield. If the task is cancelled meanwhile, ctx ends and Call
// never returns. Where t may not wait, op always runs on the script thread.
func Call(t *vm.Thread, op Op) error {
	r := &EnvOf(t).calls
	if !t.CanPause() {
		return r.runBlocking(t, op)
	}
	if !r.DB.Fleet() {
		for r.callback != nil { // as it would under a fleet
			r.AwaitEventEnd(t)
		}
		if err := r.runInline(r.nonBlocking, t, op); !errors.Is(err, persist.ErrWouldBlock) {
			return err
		}
	}
	return r.runAsync(&call{thread: t, task: r.TaskOf(t.Outermost()), storeCall: true}, op, t.Pause)
}

// Get is Call for an op with a result. It raises the op's error.
func Get[T any](t *vm.Thread, op func(context.Context) (T, error)) (result T) {
	Check(t, Call(t, func(ctx context.Context) (err error) {
		result, err = op(ctx)
		return err
	}))
	return result
}

// Await runs op on another goroutine while t yields, as it does in task.wait. If t is
// cancelled or the generation ends, ctx ends and Await never returns.
func Await(t *vm.Thread, op Op) error {
	r := &EnvOf(t).calls
	return r.runAsync(&call{thread: t, task: r.TaskOf(t)}, op, func() { t.Yield() })
}

// A callRunner runs the Ops of one generation.
type callRunner struct {
	*Scheduler
	storeCalls int // made by Call, and running on other goroutines

	inline      call            // stands for the innermost Op on the script thread
	blocking    context.Context // of such an Op, if its task may not wait
	nonBlocking context.Context // if it may

	callback       context.Context // of the Callback that is running, if any
	callbackPosted chan struct{}   // wakes an Op that blocks the script thread
}

func (r *callRunner) init(s *Scheduler) {
	r.Scheduler, r.inline.runner, r.callbackPosted = s, r, make(chan struct{}, 1)
	r.blocking = context.WithValue(s.life, callKey{}, &r.inline)
	r.nonBlocking = persist.NonBlocking(r.blocking)
}

// A call is one run of an Op. Its fields belong to the script thread, but for the last.
type call struct {
	runner    *callRunner
	thread    *vm.Thread
	task      *Task // that waits; nil if the Op is on the script thread
	storeCall bool

	inCallback bool   // a callback of the Op is running
	request    func() // a callback for the task to run
	done       bool
	err        error

	mu        sync.Mutex
	callback  func() // that the Op waits for
	undo      func()
	abandoned bool // the task will never see the result
}

// callKey finds, in the context of an Op, the *call that it belongs to.
type callKey struct{}

func (r *callRunner) runBlocking(t *vm.Thread, op Op) error {
	ctx := r.blocking
	if r.callback != nil {
		ctx = context.WithValue(r.callback, callKey{}, &r.inline)
	}
	if r.DB.Fleet() {
		// The script thread blocks, so other tasks' callbacks run only if this call needs them to.
		ctx = persist.WithHelper(ctx, persist.Helper{Run: runHoldersCallback, Wake: r.callbackPosted})
		defer r.wakeBlocked() // it may have taken the wake-up of a call that it runs inside
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.DB.Limits().Timeout)
		defer cancel()
	}
	return r.runInline(ctx, t, op)
}

func (r *callRunner) runInline(ctx context.Context, t *vm.Thread, op Op) (err error) {
	outer := r.inline.thread
	r.inline.thread = t
	defer func() { r.inline.thread = outer }()
	t.Untimed(func() { err = op(ctx) })
	return err
}

func (r *callRunner) runAsync(c *call, op Op, suspend func()) error {
	c.thread.CheckYield()
	c.runner = r
	ctx, cancel := context.WithCancel(context.WithValue(r.life, callKey{}, c))
	returned := false
	defer func() {
		if cancel(); !returned {
			c.abandon()
		}
	}()
	r.count(c, +1)
	go func() {
		err := r.runRecovering(ctx, op)
		r.Loop.Post(func() { r.finish(c, err) })
	}()
	for !c.done { // a script that resumes the thread itself changes nothing
		suspend()
		if request := c.request; request != nil {
			c.request = nil
			request()
		}
	}
	returned = true
	return c.err
}

func (r *callRunner) runRecovering(ctx context.Context, op Op) (err error) {
	defer func() {
		if p := recover(); p != nil {
			r.Log.Error("internal error in a call", "panic", p, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", p)
		}
	}()
	return op(ctx)
}

func (r *callRunner) finish(c *call, err error) {
	r.count(c, -1)
	if c.abandoned || r.stopped {
		c.task.progressed()
	} else {
		c.done, c.err = true, err
		c.task.Resume()
	}
}

func (r *callRunner) count(c *call, n int) {
	r.waits += n
	r.Loop.calls += n
	if c.storeCall {
		r.storeCalls += n
		if group := c.task.group; group != nil {
			group.storeCalls += n
		}
	}
}

// OnAbandon is for an Op that has acquired something. undo is called, at once or later, if the
// task is cancelled or its generation ends before the call returns. It must not block.
func OnAbandon(ctx context.Context, undo func()) {
	c := ctx.Value(callKey{}).(*call)
	if c.task == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.undo = undo; c.abandoned {
		undo()
	}
}

func (c *call) abandon() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.abandoned = true; c.undo != nil {
		c.undo()
	}
}

// Check raises err in t, unless it is nil. What a script raised inside a
// callback is raised again as it was.
func Check(t *vm.Thread, err error) {
	if err == nil {
		return
	}
	if raised, ok := errors.AsType[*vm.Error](err); ok {
		panic(raised) // as vm.Thread.Raise does, with the first traceback
	}
	t.Errorf("%v", err)
}
