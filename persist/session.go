package persist

import (
	"context"
	"errors"
	"fmt"
	"time"

	"moudserver/persist/backend"
)

// An EndReason says why a session ended.
type EndReason string

// The reasons. A session that is Lost or Erased ends without a last save.
const (
	Released   EndReason = "released"
	HandedOver EndReason = "handedOver"
	Lost       EndReason = "lost"
	Shutdown   EndReason = "shutdown"
	Reload     EndReason = "reload"
	Erased     EndReason = "erased"
)

// ErrEnded is returned by a call on a session that has ended, or is being released.
var ErrEnded = errors.New("is no longer held by this session")

// A Session is this server's hold on one key. Its owner keeps the live data, hands
// over snapshots of it with Stage, and has them stored with Flush or FlushLater.
// Only the methods that take a context block. All are safe for concurrent use.
type Session struct {
	store Store
	table *sessionTable
	key   string
	id    string
	wake  func()

	loadCancelled <-chan struct{}
	loadOver      chan struct{}

	// The rest is guarded by table.mu.

	fence        backend.Rev // of the lease; Absent while loading
	profile      profile
	rev          backend.Rev // of the value's row
	stored       packedSave  // what that row holds
	loadedSchema int         // the schema version that it had
	unsure       bool        // a commit went unanswered, so the rows may hold something else

	staged  *stagedSave // the newest snapshot, yet to be checked
	sound   *soundSave  // the newest that passed its checks, yet to be stored
	refusal error       // why the newest snapshot will never be stored
	ties    []*tie
	keep    bool // the next commit also makes a version

	effects       []effect
	storedEffects int             // how many of them are stored
	granted       map[string]bool // the purchases among them

	writing  chan struct{} // while a commit is under way; closed after it
	draining bool          // a background writer is running
	leaving  EndReason     // set once a release has begun
	ended    EndReason
	news     News
	woken    bool // wake was called, and News has not been since
}

// An effect is stored in the same commit as the first snapshot staged after it:
// the removal of a message, or the record of a purchase.
type effect struct {
	message  int64
	purchase string
}

type stagedSave struct {
	Snapshot
	effects int // how many effects it includes
}

type soundSave struct {
	packedSave
	effects int
}

// News is what has happened to a session since its owner last asked.
type News struct {
	Saved   []byte    // the newest data that was stored
	Refused error     // why a snapshot was not
	Mail    bool      // messages may have come
	Wanted  bool      // another server asks for the key, and waits for a release
	Ended   EndReason // repeated from then on
}

// Key returns the key that the session holds.
func (s *Session) Key() string { return s.key }

func (s *Session) ref() backend.Ref { return s.store.ref(backend.KindSave, s.key) }

// LoadCount returns how many sessions the key has had, this one included.
func (s *Session) LoadCount() int {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	return s.profile.LoadCount
}

// CreatedAt returns when the key had its first session.
func (s *Session) CreatedAt() time.Time {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	return time.Unix(s.profile.CreatedAt, 0)
}

// Upgrades reports whether the next save would store the value at a later schema
// version than it has, which code with fewer migrations could not load.
func (s *Session) Upgrades() bool {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	return s.store.rules != nil && s.store.rules.WriteVersion > s.stored.schema
}

// News returns what has happened since the last call.
func (s *Session) News() News {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	news := s.news
	news.Ended = s.ended
	s.news, s.woken = News{}, false
	return news
}

// announce tells the owner that there is news. The caller holds table.mu.
func (s *Session) announce() {
	if s.fence != backend.Absent && !s.woken && s.wake != nil {
		s.woken = true
		s.wake()
	}
}

// awaitCancelledLoad waits until the session's load has returned, or returns
// ErrOpen if that load is still wanted.
func (s *Session) awaitCancelledLoad(ctx context.Context) error {
	select {
	case <-s.loadOver:
		return nil
	case <-s.loadCancelled:
		return s.store.db.await(ctx, s.loadOver)
	default:
		return s.store.About(s.key, ErrOpen)
	}
}

// checkActive returns ErrEnded once the session takes no more changes. The caller holds table.mu.
func (s *Session) checkActive() error {
	if s.ended != "" {
		return s.endedError(s.ended)
	}
	if s.leaving != "" {
		return s.endedError(s.leaving)
	}
	return nil
}

func (s *Session) endedError(reason EndReason) error {
	return s.store.About(s.key, fmt.Errorf("%w (%s)", ErrEnded, reason))
}

// Stage makes a snapshot the next thing to store, in place of any earlier one.
// It is checked later, by the goroutine that writes it.
func (s *Session) Stage(snapshot Snapshot) error {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	if err := s.checkActive(); err != nil {
		return err
	}
	s.staged, s.refusal = &stagedSave{snapshot, len(s.effects)}, nil
	return nil
}

// BeginRelease takes no more snapshots, and has the next flush let go of the key
// in the commit that stores the last one. Later calls do nothing.
func (s *Session) BeginRelease(reason EndReason) {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	if s.leaving == "" {
		s.leaving = reason
	}
}

// awaitRelease returns ErrOpen if the session holds its key and means to keep it.
// Otherwise it sees a release through.
func (s *Session) awaitRelease(ctx context.Context) error {
	s.table.mu.Lock()
	holding, leaving := s.fence != backend.Absent && s.ended == "", s.leaving != ""
	s.table.mu.Unlock()
	if !holding {
		return nil
	}
	if !leaving {
		return s.store.About(s.key, ErrOpen)
	}
	if err := s.Flush(ctx); !isFinal(err) {
		return err
	}
	return nil
}

// Abandon ends the session as Lost, stores nothing more, and frees the key.
func (s *Session) Abandon() {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	s.abandon()
}

func (s *Session) abandon() {
	if s.ended == "" {
		s.forfeit(Lost)
		s.dropLease(nil)
	}
}

// forfeit ends a session that can store nothing more. Those that hold the other
// half of an unstored trade go with it. The caller holds table.mu.
func (s *Session) forfeit(reason EndReason) {
	ties := s.ties
	s.end(reason)
	for _, tie := range ties {
		tie.other(s).abandon()
	}
}

// end takes the session out of the table. The caller holds table.mu.
func (s *Session) end(reason EndReason) {
	if s.ended != "" {
		return
	}
	s.ended, s.staged, s.sound, s.ties = reason, nil, nil, nil
	delete(s.table.byKey, s.ref())
	delete(s.table.byID, s.id)
	s.announce()
}
