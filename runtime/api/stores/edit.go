package stores

import (
	"context"
	"errors"
	"fmt"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/sessions"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

func edit(t *vm.Thread, st *store) int {
	key, fn := checkKey(t, 2), t.CheckFunction(3)
	data, err := st.edit(t, key, func(t *vm.Thread, data vm.Value) { t.Call(fn, data) })
	result := outcome(err)
	if err == nil {
		result.SetField("data", codec.Stored(t, data))
	}
	return t.Return(result.Value())
}

// edit has fn change a save in place: the live data if a session is open here, and else a copy.
func (st *store) edit(t *vm.Thread, key string, fn func(*vm.Thread, vm.Value)) (data []byte, err error) {
	const what = "edit's function"
	for tries := 1; ; tries++ {
		if s := st.open[key]; s != nil {
			c := newChange(t, what, s)
			err := c.commit(t, func(t *vm.Thread) { fn(t, s.data.Value()) })
			return c.parts[0].after, err
		}
		err = st.call(t, func(ctx context.Context, saves sessions.Store) (err error) {
			data, err = saves.Edit(ctx, key, func(ctx context.Context, old []byte) (data []byte, _ error) {
				var bad error
				if err := script.Callback(ctx, what, func(t *vm.Thread) {
					v := codec.Stored(t, old)
					fn(t, v)
					data, bad = codec.Encode(v)
				}); err != nil || bad == nil {
					return data, err
				}
				return nil, st.saves.About(key, fmt.Errorf("%w: %w", persist.ErrRefused, bad))
			})
			return err
		})
		// A load may have taken the key on another goroutine, and be about to return.
		if !errors.Is(err, persist.ErrOpen) || !t.CanPause() || tries == backend.MaxTries {
			return data, err
		}
		_ = script.Call(t, func(ctx context.Context) error {
			if !persist.MayBlock(ctx) {
				return persist.ErrWouldBlock
			}
			time.Sleep(time.Millisecond << tries)
			return nil
		})
	}
}

func trade(t *vm.Thread, st *store) int {
	keys, fn := [2]string{checkKey(t, 2), checkKey(t, 3)}, t.CheckFunction(4)
	if keys[0] == keys[1] {
		t.Errorf("a trade needs two different keys, but both are %q", keys[0])
	}
	for _, key := range keys {
		if st.open[key] == nil {
			return t.Return(outcome(st.saves.About(key, errNotHere)).Value())
		}
	}
	a, b := st.open[keys[0]], st.open[keys[1]]
	err := newChange(t, "trade's function", a, b).commit(t, func(t *vm.Thread) { t.Call(fn, a.data.Value(), b.data.Value()) })
	return t.Return(outcome(err).Value())
}

func grant(t *vm.Thread, s *session) int {
	id, fn := codec.CheckKey(t, 2), t.CheckFunction(3)
	script.Check(t, persist.CheckLength("a purchase id", id, sessions.MaxPurchaseID))
	s.checkIdle(t)
	if err := s.grant(t, id, fn); err != nil {
		s.store.env.Warn(s.About(fmt.Errorf("has not stored the purchase %q: %w", id, err)).Error())
		return t.Return(vm.Bool(false), vm.String(err.Error()))
	}
	return t.Return(vm.Bool(true))
}

func (s *session) grant(t *vm.Thread, id string, fn vm.Value) error {
	stored := false
	if err := script.Call(t, func(ctx context.Context) (err error) {
		stored, err = s.Granted(ctx, id)
		return err
	}); err != nil || stored {
		return err
	}
	if !s.Granting(id) {
		c := newChange(t, "grant's function", s)
		c.parts[0].purchase = id
		if err := c.apply(t, func(t *vm.Thread) bool { t.Call(fn, s.data.Value()); return true }); err != nil {
			return err
		}
	}
	return s.flushChange(t)
}
