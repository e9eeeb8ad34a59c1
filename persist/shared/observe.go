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

func (o *observer) notify(key string, before, after Snapshot, record *Record) {
	if o.stopped.Load() {
		return
	}
	var now jsontext.Value
	old, err := before.At(o.path)
	if err == nil {
		now, err = after.At(o.path)
	}
	if err != nil {
		after.store.Report(key, err)
	} else if !jsontext.Equal(old, now) {
		o.fn(now, old, record)
	}
}

// Observe has Deliver call fn whenever the part at path has changed, on this
// server or another, until stop is called. Writes that another server makes in
// quick succession may arrive as one.
//
// It reads the key first. If that fails it tries again in the background, and
// changes are reported from the first read that succeeds.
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
	if e.refresh == nil && s.poll > 0 {
		refresh := make(chan struct{}, 1)
		e.refresh = refresh
		e.pins++
		if e.expires.IsZero() {
			refresh <- struct{}{}
		}
		s.db.Go(func(ctx context.Context) { s.watch(ctx, key, e, refresh) })
	}
	return func() { s.unobserve(e, o) }, nil
}

func (s *Store) unobserve(e *entry, o *observer) {
	if o.stopped.Swap(true) {
		return
	}
	defer s.unpin(e)
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	e.observers = slices.DeleteFunc(e.observers, func(other *observer) bool { return other == o })
	if len(e.observers) == 0 && e.refresh != nil {
		close(e.refresh)
		e.refresh = nil
	}
}

// watch reads an observed key when it is invalidated, and at each poll in case a
// notice was lost. These reads are not counted against the call budget.
func (s *Store) watch(ctx context.Context, key string, e *entry, refresh <-chan struct{}) {
	defer s.unpin(e)
	for pause, failing := s.poll, false; ; {
		select {
		case _, observed := <-refresh:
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
		if pause, failing = s.poll, err != nil; failing {
			pause = retryDelay
		}
	}
}
