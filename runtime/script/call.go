package script

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"moudserver/persist"
	"moudserver/runtime/luau/vm"
)

// An Op is one blocking call to package persist. It must not touch script
// values or anything else of the script thread's, except inside back.Run.
type Op func(ctx context.Context, back Back) error

// Store runs op for the task t. On a lone server it runs at once. Under a fleet
// it runs on another goroutine and only the task waits: to its coroutines the call
// is no yield. If it is cancelled meanwhile, ctx ends and Store never returns.
func (e *Env) Store(t *vm.Thread, op Op) error { return e.StoreOrUndo(t, op, nil) }

// StoreOrUndo is Store for an op that acquires something. If op succeeds when t
// is no longer there to take it, undo is called, on a goroutine that may block.
func (e *Env) StoreOrUndo(t *vm.Thread, op Op, undo func()) error {
	if e.DB.Fleet() && t.CanPause() {
		return e.park(t, &call{op: op, undo: undo, store: true})
	}
	return e.inline(t, op)
}

// inline runs op on the script thread.
func (e *Env) inline(t *vm.Thread, op Op) error {
	for e.callback != nil && t.CanPause() { // as it would under a fleet
		e.WaitTurn(t)
	}
	ctx := e.life
	if e.callback != nil {
		ctx = e.callback
	}
	if e.DB.Fleet() {
		// The script thread blocks, so other tasks' callbacks run only if this call needs them to.
		ctx = persist.WithHelper(context.WithValue(ctx, callKey{}, (*call)(nil)), serveHolder)
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, e.DB.Limits().Timeout)
		defer cancel()
	}
	var err error
	t.Untimed(func() { err = op(ctx, Back{thread: t}) })
	return err
}

// Await runs fn on another goroutine while only the task t waits. If t is
// cancelled or the generation ends, ctx ends and Await never returns.
func (e *Env) Await(t *vm.Thread, fn func(ctx context.Context) error) error {
	t.CheckYield()
	return e.park(t, &call{op: func(ctx context.Context, _ Back) error { return fn(ctx) }})
}

// A call is an Op on another goroutine. Its fields belong to the script thread.
type call struct {
	op    Op
	undo  func()
	store bool

	callback atomic.Pointer[func()] // that the Op waits for; it sets this

	task      *Task
	serving   bool   // that callback is running
	request   func() // a callback for the task to run
	done      bool
	abandoned bool
	err       error
}

func (e *Env) park(t *vm.Thread, c *call) error {
	t.CheckYield()
	owner, suspend := t, func() { t.Yield() }
	if c.store {
		owner, suspend = t.Outermost(), t.Pause
	}
	c.task = e.TaskOf(owner)
	ctx, cancel := context.WithCancel(context.WithValue(e.life, callKey{}, c))
	defer func() {
		c.abandoned = true
		cancel()
	}()
	e.count(c, +1)
	go func() {
		err := c.run(ctx, Back{thread: t, call: c})
		e.Loop.Post(func() { e.finish(c, err) })
	}()
	for !c.done { // a script that resumes the thread itself changes nothing
		suspend()
		if request := c.request; request != nil {
			c.request = nil
			request()
		}
	}
	return c.err
}

func (c *call) run(ctx context.Context, back Back) (err error) {
	defer func() {
		if p := recover(); p != nil {
			c.task.env.Log.Error("internal error in a call", "panic", p, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", p)
		}
	}()
	return c.op(ctx, back)
}

func (e *Env) finish(c *call, err error) {
	e.count(c, -1)
	if c.abandoned || e.phase == ended {
		if err == nil && c.undo != nil {
			e.DB.Go(func(context.Context) { c.undo() })
		}
		c.task.moved()
	} else {
		c.done, c.err = true, err
		c.task.Resume()
	}
}

func (e *Env) count(c *call, n int) {
	e.waits += n
	e.Loop.calls += n
	if c.store {
		e.storeCalls += n
		if lane := c.task.lane; lane != nil {
			lane.calls += n
		}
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
