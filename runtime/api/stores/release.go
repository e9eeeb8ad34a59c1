package stores

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"moudserver/persist/sessions"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

func release(t *vm.Thread, s *session) int {
	s.checkIdle(t)
	if s.active() {
		dropped, refused := s.beginRelease(t, sessions.Released)
		s.raise(t, dropped, refused, s.flush(t))
	}
	return 0
}

// beginRelease stages the last save and begins the release, whatever a script's function raises.
func (s *session) beginRelease(t *vm.Thread, reason sessions.EndReason) (dropped []error, refused error) {
	if s.fireSaving(t, reason); !s.active() { // a handler released it
		return nil, nil
	}
	// The last good code is about to run again, and must still be able to load the save.
	if !s.store.env.Teardown.Rejected || !s.Upgrades() {
		dropped, refused = s.stage(t, nil)
	}
	s.BeginRelease(reason)
	s.detach()
	return dropped, refused
}

// detach takes a session that is no longer active out of its store, and freezes its data.
func (s *session) detach() {
	if s.detached {
		return
	}
	s.detached = true
	s.autosave.Stop()
	codec.Freeze(s.data.Value())
	if s.store.open[s.Key()] == s {
		delete(s.store.open, s.Key())
	}
}

// releaseLater releases the session with no task to wait for it. It must run outside
// any task, where a script's function that breaks a limit stops only itself.
func (s *session) releaseLater(reason sessions.EndReason) {
	s.warn(s.beginRelease(s.store.env.VM.Main(), reason))
	s.FlushLater()
}

func (s *session) handOver() { s.releaseLater(sessions.HandedOver) }

// releaseAll saves and releases every session, at a reload or a stop.
func (r *registry) releaseAll(t *vm.Thread, why script.Reason) {
	r.closing.Store(true)
	var open []*session
	for _, st := range r.stores {
		open = slices.AppendSeq(open, maps.Values(st.open))
	}
	if len(open) == 0 {
		return
	}
	slices.SortFunc(open, func(a, b *session) int { return cmp.Compare(a.serial, b.serial) })

	staged := make(chan struct{})
	r.env.Post(func() {
		defer close(staged)
		for _, s := range open {
			s.releaseLater(sessions.EndReason(why))
		}
	})
	err := script.Await(t, func(ctx context.Context) error {
		<-staged
		ctx, cancel := context.WithTimeout(ctx, r.env.DB.Limits().Timeout)
		defer cancel()
		return flushAll(ctx, open)
	})
	if err != nil {
		r.env.Log.Warn(err.Error())
	}
	for _, s := range open {
		s.dispatch(s.PollLast())
	}
}

// flushAll waits for the last saves. Those that fail are still retried in the background.
func flushAll(ctx context.Context, open []*session) error {
	var failures []error
	for _, s := range open {
		if err := s.Flush(ctx); !sessions.IsFinal(err) {
			failures = append(failures, err)
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("the last saves of %d sessions are not stored yet: %w", len(failures), failures[0])
	}
	return nil
}
