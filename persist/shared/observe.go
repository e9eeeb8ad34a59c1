package shared

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"moudserver/internal/jsontext"
	"moudserver/persist"
)

// minPoll is the least time between the reads of an observed key that no notice asked for.
const minPoll = time.Second

type observer struct {
	path    jsontext.Path
	fn      func(now, old jsontext.Value, record *Record)
	stopped atomic.Bool
}

func (o *observer) tell(key string, before, after Snapshot, record *Record) {
	if o.stopped.Load() {
		return
	}
	old, now, err := across(before, after, o.path)
	if err != nil {
		after.store.Report(key, err)
	} else if !jsontext.Equal(old, now) {
		o.fn(now, old, record)
	}
}

// Observe has Deliver call fn whenever the part at path has changed, on this
// server or another, until stop is called. Writes that another server makes in
// quick succession may be heard as one.
//
// It reads the key first. If that fails it tries again in the background, and
// changes are heard from the first read that succeeds.
func (s *Store) Observe(ctx context.Context, key string, path jsontext.Path, fn func(now, old jsontext.Value, record *Record)) (stop func(), err error) {
	if err := persist.CheckKey(key); err != nil {
		return nil, err
	}
	e := s.pin(key)
	_, failure := s.Get(ctx, key)
	if failure != nil {
		s.Report(key, fmt.Errorf("could not read the value to observe: %w", failure))
	}

	o := &observer{path: path, fn: fn}
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	e.observers = append(e.observers, o)
	if e.hint == nil && s.db.Fleet() {
		hint := make(chan struct{}, 1)
		e.hint = hint
		e.pins++
		if e.expires.IsZero() {
			hint <- struct{}{}
		}
		s.db.Go(func(ctx context.Context) { s.watch(ctx, key, e, hint) })
	}
	return func() { s.forget(e, o) }, nil
}

func (s *Store) forget(e *entry, o *observer) {
	if o.stopped.Swap(true) {
		return
	}
	defer s.unpin(e)
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	e.observers = slices.DeleteFunc(e.observers, func(other *observer) bool { return other == o })
	if len(e.observers) == 0 && e.hint != nil {
		close(e.hint)
		e.hint = nil
	}
}

// watch reads an observed key on each hint, and once in each cache lifetime in
// case a notice was lost. These reads are not counted against the call budget.
func (s *Store) watch(ctx context.Context, key string, e *entry, hint <-chan struct{}) {
	defer s.unpin(e)
	period := max(s.config.CacheTTL, minPoll)
	for pause, failing := period, false; ; {
		select {
		case _, observed := <-hint:
			if !observed {
				return
			}
		case <-time.After(pause):
		case <-s.hub.life.Done():
			return
		case <-ctx.Done():
			return
		}
		_, err := s.load(ctx, key, e)
		if err != nil && !failing && ctx.Err() == nil {
			s.Report(key, fmt.Errorf("could not read an observed value again: %w", err))
		}
		if pause, failing = period, err != nil; failing {
			pause = failurePause
		}
	}
}
