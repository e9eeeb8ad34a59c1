package script

import (
	"context"
	"errors"

	"moudserver/runtime/luau/vm"
)

var (
	errAbandoned = errors.New("the task that made the call has ended")
	errDeadlock  = errors.New("is being changed by a function that is itself waiting for this one")
)

// Callback has an Op call fn on the script thread, in the task that made the call, and
// returns what it raised as a *vm.Error. Waiting inside fn raises an error that begins
// with what. ctx descends from the Op's. Store calls inside fn get it, so pass the one
// that persist gave to its own callback.
func Callback(ctx context.Context, what string, fn func(t *vm.Thread)) error {
	c := ctx.Value(callKey{}).(*call)
	r := c.runner
	if c.task == nil {
		return r.runCallback(ctx, c.thread, what, fn)
	}
	answer := make(chan error, 1)
	c.mu.Lock()
	c.callback = func() {
		err := errAbandoned
		if !c.abandoned {
			c.request = func() { err = r.runCallback(ctx, c.thread, what, fn) }
			c.task.resume(nil)
		}
		answer <- err
	}
	c.mu.Unlock()
	r.Loop.Post(c.runPendingCallback)
	r.wakeBlocked()
	select {
	case err := <-answer:
		return err
	case <-r.life.Done():
		return errAbandoned
	}
}

// wakeBlocked has an Op that blocks the script thread look for a callback to run.
func (r *callRunner) wakeBlocked() {
	select {
	case r.callbackPosted <- struct{}{}:
	default:
	}
}

func (r *callRunner) runCallback(ctx context.Context, t *vm.Thread, what string, fn func(t *vm.Thread)) error {
	outer := r.callback
	r.callback = ctx
	defer func() { r.callback = outer }()
	if err := t.Protect(func() { t.NoYield(what, func() { fn(t) }) }); err != nil {
		return err
	}
	return nil
}

func (c *call) runPendingCallback() {
	c.mu.Lock()
	callback := c.callback
	c.callback = nil
	c.mu.Unlock()
	if callback != nil {
		c.inCallback = true
		callback()
		c.inCallback = false
	}
}

// runHoldersCallback is the persist.Helper of an Op that blocks the script thread. The
// task that holds the row cannot unlock it until its callback has run.
func runHoldersCallback(holder context.Context) error {
	c, byScript := holder.Value(callKey{}).(*call)
	if !byScript {
		return nil
	}
	if c.task == nil || c.inCallback {
		return errDeadlock
	}
	c.runPendingCallback()
	return nil
}
