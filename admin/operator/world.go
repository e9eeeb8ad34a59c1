package operator

import (
	"context"
	"errors"
	"time"

	"moudserver/persist"
	"moudserver/persist/sessions"
	"moudserver/runtime/api/stores"
	"moudserver/runtime/luau/vm"
)

var (
	errNoWorld     = errors.New("this needs a running server")
	errInterrupted = errors.New("a reload or a stop cut this short; check whether it took effect")
)

// inWorld runs fn as a task of the world. During a reload it waits for the new scripts.
func inWorld[T any](ctx context.Context, s *Service, fn func(*vm.Thread) (T, error)) (none T, _ error) {
	if s.world == nil {
		return none, errNoWorld
	}
	type outcome struct {
		reply T
		err   error
	}
	done, loop := make(chan outcome, 1), s.world.Host().Loop
	var begin func()
	begin = func() {
		switch env := s.world.Env(); {
		case ctx.Err() != nil:
		case env == nil || env.Teardown.Closing():
			loop.After(10*time.Millisecond, begin)
		default:
			env.Go(func(t *vm.Thread) {
				result := outcome{err: errInterrupted}
				defer func() { done <- result }() // the end of a generation unwinds its tasks
				if raised := t.Protect(func() { result.reply, result.err = fn(t) }); raised != nil {
					result.err = raised
				}
			})
		}
	}
	loop.Post(begin)
	select {
	case result := <-done:
		return result.reply, result.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// A save is one key of a store, as a task of the world or a plain caller reaches it.
type save struct {
	key   string
	plain sessions.Store
	task  *vm.Thread // nil if no scripts run
	// do calls fn with the store, under the options that scripts gave it.
	do func(fn func(context.Context, sessions.Store) error) error
}

// onSave runs fn on the key that a request names.
func onSave[T any](ctx context.Context, s *Service, r Request, fn func(save) (T, error)) (reply T, err error) {
	v := save{key: string(r.Key)}
	if v.plain, err = sessions.Of(s.db).Store(string(r.Store)); err != nil {
		return reply, err
	}
	if s.world == nil {
		v.do = func(fn func(context.Context, sessions.Store) error) error { return fn(ctx, v.plain) }
		reply, err = fn(v)
	} else {
		reply, err = inWorld(ctx, s, func(t *vm.Thread) (T, error) {
			v.task = t
			v.do = func(fn func(context.Context, sessions.Store) error) error { return stores.Do(t, v.plain.Name(), fn) }
			return fn(v)
		})
	}
	return reply, explainHeld(err)
}

// live returns the data of the session that is open on the key here, or nil.
func (v save) live() ([]byte, error) {
	if v.task == nil {
		return nil, nil
	}
	return stores.Live(v.task, v.plain.Name(), v.key)
}

// read returns a version of the save, or for 0 its present value. One that the
// scripts cannot load comes as it is stored, with their problem.
func (v save) read(version int64) (data []byte, problem, err error) {
	if version == 0 {
		if data, err = v.live(); data != nil || err != nil {
			return data, nil, err
		}
	}
	err = v.do(func(ctx context.Context, saves sessions.Store) (err error) {
		fetch := func(saves sessions.Store) ([]byte, error) {
			if version == 0 {
				return saves.Get(ctx, v.key)
			}
			return saves.ReadVersion(ctx, v.key, version)
		}
		if data, err = fetch(saves); cannotLoad(err) {
			problem = err
			data, err = fetch(v.plain)
		}
		return err
	})
	return data, problem, err
}

func cannotLoad(err error) bool {
	return errors.Is(err, persist.ErrSchema) || errors.Is(err, persist.ErrMigration) ||
		errors.Is(err, persist.ErrNewerSchema) || errors.Is(err, persist.ErrForeign)
}

// keep makes the present value a version, so that the change which follows can be undone.
func (v save) keep() error {
	if err := v.do(func(ctx context.Context, saves sessions.Store) error { return saves.Keep(ctx, v.key) }); err != nil {
		return err
	}
	data, err := v.live()
	if data != nil {
		_, err = v.edit(func(old []byte) ([]byte, error) { return old, nil })
	}
	return err
}

func (v save) edit(fn func(old []byte) ([]byte, error)) ([]byte, error) {
	return stores.Edit(v.task, v.plain.Name(), v.key, fn)
}

// update replaces the value with what fn makes of it: in the live session, if one
// is open here. With asStored it bypasses the scripts' options, to repair a
// value that they cannot load.
func (v save) update(asStored bool, fn func(old []byte) ([]byte, error)) (data []byte, err error) {
	err = v.do(func(ctx context.Context, saves sessions.Store) (err error) {
		if asStored {
			saves = v.plain
		}
		data, err = saves.Update(ctx, v.key, func(_ context.Context, old []byte) ([]byte, error) { return fn(old) })
		return err
	})
	if errors.Is(err, persist.ErrOpen) && v.task != nil {
		return v.edit(fn)
	}
	return data, err
}
