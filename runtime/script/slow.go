package script

import (
	"context"
	"errors"
	"time"

	"moudserver/runtime/luau/vm"
)

// patience is how long a slow read may hold the script thread.
const patience = 10 * time.Millisecond

// noPatience has ended already, so an op that gets it succeeds only if it need not wait.
var noPatience = func() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 0)
	cancel()
	return ctx
}()

// SlowRead is Store for a call that changes nothing, and may take long even on a
// lone server. If it does, it is begun again while only the task t waits. It
// raises the call's error.
func SlowRead[T any](t *vm.Thread, read func(context.Context) (T, error)) (result T) {
	e := EnvOf(t)
	if e.DB.Fleet() || !t.CanPause() {
		return readWith(t, e.Store, read)
	}
	err := e.inline(t, func(ctx context.Context, _ Back) (err error) {
		if result, err = read(noPatience); errors.Is(err, context.DeadlineExceeded) { // seldom, and a timer is slow
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			result, err = read(ctx)
		}
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return readWith(t, e.SlowWrite, read)
	}
	Check(t, err)
	return result
}

func readWith[T any](t *vm.Thread, run func(*vm.Thread, Op) error, read func(context.Context) (T, error)) (result T) {
	Check(t, run(t, func(ctx context.Context, _ Back) (err error) {
		result, err = read(ctx)
		return err
	}))
	return result
}

// SlowWrite is Store for an op that is known to take long even on a lone server.
// If the task t can wait, only it does.
func (e *Env) SlowWrite(t *vm.Thread, op Op) error {
	if !t.CanPause() {
		return e.Store(t, op)
	}
	return e.park(t, &call{op: op, store: true})
}
