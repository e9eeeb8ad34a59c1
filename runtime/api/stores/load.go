package stores

import (
	"context"
	"errors"
	"fmt"
	"time"

	"moudserver/persist"
	"moudserver/persist/sessions"
	"moudserver/runtime/api/options"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
	"moudserver/runtime/script"
)

const defaultLoadTimeout = 120 // seconds

var errLoadTimeout = errors.New("the load timed out")

// A loadRequest says how a script wants a session opened.
type loadRequest struct {
	handOver bool
	timeout  time.Duration
	cancel   vm.Value // a function, or nil
}

// checkKey returns argument n, and raises if it could be no store's key.
func checkKey(t *vm.Thread, n int) string {
	key := codec.CheckKey(t, n)
	script.Check(t, persist.CheckKey(key))
	return key
}

func openSession(t *vm.Thread, st *store) int {
	s, err := st.load(t, checkKey(t, 2), loadRequest{timeout: defaultLoadTimeout * time.Second})
	script.Check(t, err)
	return t.Return(s.value)
}

func load(t *vm.Thread, st *store) int {
	key, f := checkKey(t, 2), options.Read(t, 3, "timeout", "quiet", "cancel")
	seconds := f.Number("timeout", defaultLoadTimeout)
	if seconds <= 0 {
		f.Refuse("timeout", "more than 0")
	}
	s, err := st.load(t, key, loadRequest{
		handOver: !f.Bool("quiet", false),
		timeout:  place.Seconds(seconds),
		cancel:   f.Function("cancel"),
	})
	result := outcome(err)
	if err == nil {
		result.SetField("session", s.value)
	}
	return t.Return(result.Value())
}

func (st *store) load(t *vm.Thread, key string, r loadRequest) (*session, error) {
	s := &session{store: st, options: st.options}
	var data []byte
	err := st.call(t, func(ctx context.Context, saves sessions.Store) (err error) {
		check := func() error { return st.checkWanted(r, inCall(ctx)) }
		timed, cancel := context.WithTimeoutCause(ctx, r.timeout, errLoadTimeout)
		defer cancel()
		if s.Session, data, err = saves.Load(timed, key, sessions.LoadOptions{HandOver: r.handOver, Check: check}); err != nil {
			if context.Cause(timed) == errLoadTimeout && !errors.Is(err, errLoadTimeout) {
				err = fmt.Errorf("%w: %w", errLoadTimeout, err)
			}
			return err
		}
		script.OnAbandon(ctx, s.Abandon)
		return check()
	})
	if err == nil {
		err = s.attach(data)
	}
	if err != nil && s.Session != nil {
		s.Abandon()
	}
	return s, err
}

// attach gives a session that has loaded its live data, and adds it to its store.
func (s *session) attach(data []byte) error {
	st := s.store
	if st.closing.Load() {
		return sessions.ErrClosing
	}
	v, err := s.tracker.Load(data)
	if err != nil {
		return s.About(fmt.Errorf("%w: %w", persist.ErrForeign, err))
	}
	s.data, _ = v.Table()
	st.opened++
	s.serial, s.value = st.opened, sessionClass.New(s)
	// Of two sessions on one key, one has ended and is yet to learn of it. That may be s.
	if other := st.open[s.Key()]; other != nil {
		other.poll()
	}
	if st.open[s.Key()] == nil {
		st.open[s.Key()] = s
	}
	s.startAutosave()
	s.OnEvents(func() { st.env.Post(s.poll) })
	return nil
}

// checkWanted returns why a load should stop, if it should. Any goroutine may call it.
func (st *store) checkWanted(r loadRequest, run runner) error {
	if st.closing.Load() {
		return sessions.ErrClosing
	}
	if r.cancel.IsNil() {
		return nil
	}
	cancelled := false
	err := run("load's cancel function", func(t *vm.Thread) { cancelled = t.Call1(r.cancel).Truthy() })
	if cancelled {
		return errCancelled
	}
	return err
}
