package shared

import (
	"context"
	"fmt"
	"time"

	"moudserver/internal/jsontext"
	"moudserver/persist"
	"moudserver/persist/backend"
)

const (
	// cacheBytes bounds the text of the cached documents that nobody observes.
	cacheBytes = 16 << 20
	// entryBytes is what an entry is counted as beside its text.
	entryBytes = 256
	// retryDelay is how long a stale value is served before the backend is asked again.
	retryDelay = time.Second
)

// An entry is what this server knows of one key. The hub's mutex guards it.
type entry struct {
	doc     *document   // nil until a read succeeds
	newest  backend.Rev // the highest revision seen, which outlasts a delete
	expires time.Time
	stale   bool // the last read failed

	// These count events, so that a read can tell what happened while it was under way.
	installs, notices int

	pins      int // calls and watchers that use the entry
	observers []*observer
	refresh   chan struct{} // has the goroutine in watch read again; nil if there is none
	memo      memo
}

// invalidate has the key read again. e may be nil.
func (e *entry) invalidate() {
	if e == nil {
		return
	}
	e.notices++
	e.expires = time.Time{}
	select {
	case e.refresh <- struct{}{}:
	default:
	}
}

func (e *entry) bytes() int {
	if e.doc == nil {
		return entryBytes
	}
	return entryBytes + e.doc.size
}

// pin returns the key's entry, which stays in the cache until unpin.
func (s *Store) pin(key string) *entry {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	e := s.cache[key]
	if e == nil {
		e = new(entry)
		s.cache[key] = e
	} else if e.pins == 0 {
		s.hub.cached -= e.bytes()
	}
	e.pins++
	return e
}

func (s *Store) unpin(e *entry) {
	h := s.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	if e.pins--; e.pins == 0 {
		h.cached += e.bytes()
	}
	if h.cached <= cacheBytes {
		return
	}
	// A quarter is evicted at once, in the maps' random order, so that this is rare.
	for _, stores := range h.stores {
		for _, store := range stores {
			for key, idle := range store.cache {
				if h.cached <= cacheBytes*3/4 {
					return
				}
				if idle.pins == 0 {
					h.cached -= idle.bytes()
					delete(store.cache, key)
				}
			}
		}
	}
}

// load reads the newest document of a pinned entry, and queues any change for its observers.
func (s *Store) load(ctx context.Context, key string, e *entry) (*document, error) {
	h := s.hub
	h.mu.Lock()
	doc, installs, notices := e.doc, e.installs, e.notices
	h.mu.Unlock()

	began := s.db.Now()
	row, err := s.db.Backend().Read(ctx, s.space.Ref(key))
	if err == nil && (doc == nil || doc.rev != row.Rev) {
		doc, err = s.decode(key, row)
	}
	if err != nil {
		return nil, err
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case e.installs == installs || doc.rev > e.newest:
		s.install(key, e, doc, nil)
	case doc.rev == backend.Absent && e.doc.rev != backend.Absent:
		e.invalidate() // a missing row has no revision, so only another read can say which came last
	}
	if e.stale = false; e.notices == notices {
		e.expires = began.Add(s.config.CacheTTL)
	}
	return doc, nil
}

// install makes doc the cached document. record may be nil. It needs the hub's mutex.
func (s *Store) install(key string, e *entry, doc *document, record *Record) {
	before := e.doc
	if before != nil && before.rev == doc.rev {
		return
	}
	e.doc, e.newest = doc, max(e.newest, doc.rev)
	e.installs++
	if before == nil {
		return
	}
	for _, o := range e.observers {
		s.hub.enqueue(func() {
			if record == nil {
				record = doc.record(nil, jsontext.Diff(before.data, doc.data))
			}
			o.notify(key, s.snapshot(e, before), s.snapshot(e, doc), record)
		})
	}
}

// Get returns the key's value, or the template if it has none. Under a fleet it
// may be up to CacheTTL old. If the backend fails, the last value read is
// returned as stale, and the failure is reported.
func (s *Store) Get(ctx context.Context, key string) (Snapshot, *Error) {
	if err := persist.CheckKey(key); err != nil {
		return Snapshot{}, classify(InvalidKey, err)
	}
	if snapshot, ok := s.Cached(key); ok {
		return snapshot, nil
	}
	e := s.pin(key)
	defer s.unpin(e)
	err := s.db.Spend(1)
	if err == nil {
		var doc *document
		if doc, err = s.load(ctx, key, e); err == nil {
			return s.snapshot(e, doc), nil
		}
	}
	failure := readError(err)
	s.hub.mu.Lock()
	doc := e.doc
	usable := doc != nil && failure.Kind != InvalidValue && ctx.Err() == nil
	if usable {
		e.stale, e.expires = true, s.db.Now().Add(min(retryDelay, s.config.CacheTTL))
	}
	s.hub.mu.Unlock()
	if !usable {
		return Snapshot{}, failure
	}
	s.Report(key, fmt.Errorf("serving a stale value, because it could not be read again: %w", failure))
	snapshot := s.snapshot(e, doc)
	snapshot.Stale = true
	return snapshot, nil
}

// Cached returns what Get would, if that needs no call to the backend.
func (s *Store) Cached(key string) (Snapshot, bool) {
	if s.config.CacheTTL == 0 {
		return Snapshot{}, false
	}
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	e := s.cache[key]
	if e == nil || !s.db.Now().Before(e.expires) {
		return Snapshot{}, false
	}
	snapshot := s.snapshot(e, e.doc)
	snapshot.Stale = e.stale
	return snapshot, true
}

// Invalidate has the next Get of the key read it again.
func (s *Store) Invalidate(key string) {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	s.cache[key].invalidate()
}
