package stores

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"moudserver/persist"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

// maxInlineSave is the size up to which a lone server checks and packs a save on the script thread.
const maxInlineSave = 32 << 10

func save(t *vm.Thread, s *session) int {
	s.checkIdle(t)
	s.announce(t, "")
	script.Check(t, s.checkActive())
	dropped, refused := s.stage(t, true)
	s.raise(t, dropped, refused, s.flush(t))
	return t.Return(vm.Bool(true))
}

func release(t *vm.Thread, s *session) int {
	s.checkIdle(t)
	if s.active() {
		dropped, refused := s.leave(t, persist.Released)
		s.raise(t, dropped, refused, s.flush(t))
	}
	return 0
}

// raise reports the gravest thing that went wrong with a save, once its work is done.
func (s *session) raise(t *vm.Thread, dropped []error, refused, failed error) {
	switch {
	case refused != nil:
		script.Check(t, refused)
	case errors.Is(failed, persist.ErrRefused), errors.Is(failed, persist.ErrEnded):
		script.Check(t, failed)
	case failed != nil:
		script.Check(t, s.about(fmt.Errorf("is not stored yet, and will be once the database takes it: %w", failed)))
	case len(dropped) > 0:
		script.Check(t, s.leftOut(errors.Join(dropped...)))
	}
}

func (s *session) leftOut(err error) error {
	return s.about(fmt.Errorf("was saved without what cannot be stored: %w", err))
}

// announce fires saving, with the reason if the save is the last.
func (s *session) announce(t *vm.Thread, last persist.EndReason) {
	if s.saving.Count() == 0 || s.announcing || !s.active() {
		return
	}
	s.announcing = true
	defer func() { s.announcing = false }()
	// A handler that breaks a limit stops the rest, and must not cost the save.
	_ = t.Protect(func() {
		if last == "" {
			s.saving.Call(t, vm.Bool(false))
		} else {
			s.saving.Call(t, vm.Bool(true), vm.String(string(last)))
		}
	})
}

// snapshot runs the store's functions on the text of the data.
func (s *session) snapshot(t *vm.Thread, text []byte, live *vm.Table) (persist.Snapshot, error) {
	snapshot, err := s.store.plain.With(s.options.rulesOn(onThread(t), live)).Snapshot(text)
	if err != nil {
		return snapshot, s.about(err)
	}
	return snapshot, nil
}

func (s *session) encode() (codec.Snapshot, error) {
	encoded, err := s.tracker.Snapshot(s.data)
	if s.overflowed = err != nil; s.overflowed {
		return encoded, s.about(fmt.Errorf("%w: %w", persist.ErrRefused, err))
	}
	if s.options != nil && len(encoded.Dropped) > 0 {
		rules := &s.options.rules
		encoded.Text = codec.Repair(s.data, encoded.Text, rules.Schema, rules.Template, s.staged, s.good)
	}
	return encoded, nil
}

// leave stages the last save and begins the release, whatever a script's function raises.
func (s *session) leave(t *vm.Thread, reason persist.EndReason) (dropped []error, refused error) {
	s.announce(t, reason)
	if !s.active() { // a handler released it
		return nil, nil
	}
	// The last good code is about to run again, and must still be able to load the save.
	if !s.store.env.Rejected || !s.held.Upgrades() {
		dropped, refused = s.stage(t, true)
	}
	s.held.BeginRelease(reason)
	s.deactivate(reason)
	return dropped, refused
}

func (s *session) deactivate(reason persist.EndReason) {
	if s.active() {
		s.reason = reason
		s.timer.Stop()
		codec.Freeze(s.data.Value())
		delete(s.store.sessions, s.held.Key())
	}
}

// flush waits until what is staged is stored, and fires the signals that follow.
func (s *session) flush(t *vm.Thread) error {
	env, returned := s.store.env, false
	call := env.Store
	if len(s.staged) > maxInlineSave {
		call = env.SlowWrite
	}
	s.flushing++
	defer func() {
		if s.flushing--; !returned { // the task was cancelled
			s.held.FlushLater()
		}
	}()
	err := call(t, func(ctx context.Context, _ script.Back) error { return s.held.Flush(ctx) })
	returned = true
	s.hear()
	return err
}

// stage hands the data over for storing, unless it is unchanged and always is not set.
func (s *session) stage(t *vm.Thread, always bool) (dropped []error, refused error) {
	encoded, err := s.encode()
	if err != nil {
		return nil, err
	}
	if !always && bytes.Equal(encoded.Text, s.staged) {
		return encoded.Dropped, nil
	}
	s.staged = encoded.Text
	snapshot, err := s.snapshot(t, encoded.Text, s.data)
	if err != nil {
		return nil, err
	}
	return encoded.Dropped, s.held.Stage(snapshot)
}
