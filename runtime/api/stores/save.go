package stores

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"moudserver/persist"
	"moudserver/persist/sessions"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

const (
	// autosaveEvery leaves time for the write, so that a crash loses under a second of play.
	autosaveEvery = 900 * time.Millisecond
	autosaveSlots = 90

	// tooLargePause is the wait after encoding gave up on the size of the data.
	// Each such try starts from nothing, and can hold the script thread for a second.
	tooLargePause = 15 * time.Second

	maxWarnings    = 100 // for one session
	refusalWarning = ""  // stands for any refusal, since their messages hold sizes
)

func save(t *vm.Thread, s *session) int {
	s.checkIdle(t)
	s.fireSaving(t, "")
	script.Check(t, s.checkActive())
	dropped, refused := s.stage(t, nil)
	s.raise(t, dropped, refused, s.flush(t))
	return t.Return(vm.Bool(true))
}

// startAutosave gives the session the next slot of the period, so that sessions opened
// together are not saved together.
func (s *session) startAutosave() {
	slot := time.Duration(s.serial%autosaveSlots) * (autosaveEvery / autosaveSlots)
	s.scheduleAutosave(autosaveEvery - slot)
}

func (s *session) scheduleAutosave(d time.Duration) {
	env := s.store.env
	s.autosave = env.After(s.store.manager.AlignSave(env.Loop.Elapsed(), d), s.saveIfChanged)
}

func (s *session) saveIfChanged() {
	s.scheduleAutosave(autosaveEvery)
	t := s.store.env.VM.Main()
	if s.fireSaving(t, ""); !s.active() {
		return
	}
	before, _ := s.Recent()
	s.warn(s.stage(t, before))
	if s.tooLarge {
		s.autosave.Stop()
		s.scheduleAutosave(tooLargePause)
	} else if after, _ := s.Recent(); !bytes.Equal(before, after) {
		s.FlushSoon(s.store.env.Context())
	}
}

// fireSaving fires saving, with the reason if the save is the last.
func (s *session) fireSaving(t *vm.Thread, last sessions.EndReason) {
	if s.saving.Count() == 0 || s.inSaving || !s.active() {
		return
	}
	s.inSaving = true
	defer func() { s.inSaving = false }()
	// A handler that breaks a limit stops the rest, and must not cost the save.
	_ = t.Protect(func() {
		if last == "" {
			s.saving.Call(t, vm.Bool(false))
		} else {
			s.saving.Call(t, vm.Bool(true), vm.String(string(last)))
		}
	})
}

// stage encodes the data and stages it, unless its text equals unchanged. It returns the
// values that were left out, and why nothing was staged.
func (s *session) stage(t *vm.Thread, unchanged []byte) (dropped []error, refused error) {
	encoded, err := s.encode()
	if err == nil && !bytes.Equal(encoded.Text, unchanged) {
		err = s.Stage(encoded.Text, s.options.rulesOn(onThread(t), s.data))
	}
	if err != nil {
		return nil, err
	}
	return encoded.Dropped, nil
}

func (s *session) encode() (codec.Snapshot, error) {
	encoded, err := s.tracker.Snapshot(s.data)
	if s.tooLarge = err != nil; s.tooLarge {
		return encoded, s.About(fmt.Errorf("%w: %w", persist.ErrRefused, err))
	}
	if s.options != nil && len(encoded.Dropped) > 0 {
		staged, stored := s.Recent()
		rules := &s.options.rules
		encoded.Text = codec.Repair(s.data, encoded.Text, rules.Schema, rules.Template, staged, stored)
	}
	return encoded, nil
}

// flush waits until what is staged is stored, and fires the signals that follow.
func (s *session) flush(t *vm.Thread) error {
	returned := false
	s.waiters++
	defer func() {
		if s.waiters--; !returned { // the task was cancelled
			s.FlushLater()
		}
	}()
	err := script.Call(t, s.Flush)
	returned = true
	s.poll()
	return err
}

// raise reports the gravest thing that went wrong with a save, once its work is done.
func (s *session) raise(t *vm.Thread, dropped []error, refused, failed error) {
	if !sessions.IsFinal(failed) {
		failed = s.About(fmt.Errorf("is not stored yet, and will be once the database takes it: %w", failed))
	}
	if script.Check(t, cmp.Or(refused, failed)); len(dropped) > 0 {
		script.Check(t, s.leftOut(errors.Join(dropped...)))
	}
}

// warn logs what a save that no script waits for had to leave out, each thing once.
func (s *session) warn(dropped []error, refused error) {
	once := func(topic string, err error) {
		if s.warned == nil {
			s.warned = map[string]bool{}
		}
		if !s.warned[topic] && (len(s.warned) < maxWarnings || topic == refusalWarning) {
			s.warned[topic] = true
			s.store.env.Warn(err.Error())
		}
	}
	for _, err := range dropped {
		once(err.Error(), s.leftOut(err))
	}
	if refused != nil && !errors.Is(refused, sessions.ErrEnded) {
		once(refusalWarning, refused)
	}
}

func (s *session) leftOut(err error) error {
	return s.About(fmt.Errorf("was saved without what cannot be stored: %w", err))
}
