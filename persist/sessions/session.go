package sessions

import (
	"context"
	"errors"
	"fmt"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// A state is a step in a session's life. A session only moves down this list, and may skip steps.
type state uint8

const (
	loading   state = iota // it has no lease yet
	active                 // it takes changes
	releasing              // its next commit stores the last save and removes the lease
	ended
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

// A Session is this server's hold on one key. Its owner keeps the live data, gives
// it copies with Stage, and has them stored with Flush. Only the methods that take a
// context block.
type Session struct {
	store   Store
	manager *Manager
	key     string
	id      string

	loadCancelled <-chan struct{}
	loadDone      chan struct{}

	// The rest is guarded by manager.mu.

	state  state
	reason EndReason // why it is releasing, or has ended

	// What the backend holds.
	lease        backend.Rev // which each commit checks
	profile      profile
	rev          backend.Rev      // of the value's row
	stored       persist.Snapshot // what that row holds
	loadedSchema int              // the schema version that it had
	uncertain    bool             // a commit went unanswered, so the rows may hold something else

	// What is on its way there.
	unchecked     *save // the newest save, if it is yet to be validated
	checked       *save // the newest that was valid, if it is yet to be stored
	refusal       error // why the newest save will never be stored
	trades        []*trade
	keepVersion   bool // the next commit also makes a version
	effects       []effect
	storedEffects int             // how many of them are stored
	granted       map[string]bool // the purchases among them
	committing    chan struct{}   // while a commit is under way; closed after it
	flushing      bool            // FlushLater's goroutine is running

	// What the owner has given, and is yet to be told.
	lastStaged, lastStored []byte
	events                 Events
	notify                 func()
	notified               bool // notify was called, and Poll has not been since
	endReported            bool
}

// Events are what has happened to a session since its owner last polled it.
type Events struct {
	Saved    []byte    // the newest data that was stored
	Refused  error     // why a save was not
	Mail     bool      // messages may have come
	HandOver bool      // another server asks for the key, and waits for a release
	Ended    EndReason // given once
}

// Key returns the key that the session holds.
func (s *Session) Key() string { return s.key }

// About returns err, which is the end of a sentence, with the session's key as its subject.
func (s *Session) About(err error) error { return s.store.About(s.key, err) }

func (s *Session) row() backend.Ref { return s.store.Ref(backend.KindSave, s.key) }

func (s *Session) leaseRow() backend.Ref { return s.store.Ref(backend.KindLease, s.key) }

// LoadCount returns how many sessions the key has had, this one included.
func (s *Session) LoadCount() int {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	return s.profile.LoadCount
}

// CreatedAt returns when the key had its first session.
func (s *Session) CreatedAt() time.Time {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	return time.Unix(s.profile.CreatedAt, 0)
}

// OnEvents has notify called when there are events, at once if there are some already,
// and not again until they are polled. It runs on any goroutine, and must neither block
// nor call the session.
func (s *Session) OnEvents(notify func()) {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	s.notify = notify
	if s.events.Mail || s.events.HandOver || s.state == ended {
		s.notifyOwner()
	}
}

// Poll returns what has happened since the last call.
func (s *Session) Poll() Events { return s.poll(ended) }

// PollLast is Poll for an owner that can wait no longer: it reports a release that has
// begun as the end, though the last save may be yet to be stored.
func (s *Session) PollLast() Events { return s.poll(releasing) }

func (s *Session) poll(endsAt state) Events {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	events := s.events
	if s.state >= endsAt && !s.endReported {
		events.Ended, s.endReported = s.reason, true
	}
	s.events, s.notified = Events{}, false
	return events
}

// notifyOwner needs manager.mu.
func (s *Session) notifyOwner() {
	if s.notify != nil && !s.notified {
		s.notified = true
		s.notify()
	}
}

// CheckActive returns ErrEnded once the session takes no more changes.
func (s *Session) CheckActive() error {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	return s.checkActive()
}

func (s *Session) checkActive() error {
	if s.state > active {
		return s.About(fmt.Errorf("%w (%s)", ErrEnded, s.reason))
	}
	return nil
}

// BeginRelease makes the session refuse further changes, and has the next flush remove the
// lease in the commit that stores the last save. It does nothing to a session that is not active.
func (s *Session) BeginRelease(reason EndReason) {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	if s.state == active {
		s.state, s.reason = releasing, reason
	}
}

// awaitRelease completes a release that has begun, or returns ErrOpen if the session is active.
func (s *Session) awaitRelease(ctx context.Context) error {
	s.manager.mu.Lock()
	state := s.state
	s.manager.mu.Unlock()
	switch state {
	case active:
		return s.About(persist.ErrOpen)
	case releasing:
		if err := s.Flush(ctx); !IsFinal(err) {
			return err
		}
	}
	return nil
}

// Abandon ends the session as Lost, stores nothing more, and frees the key.
func (s *Session) Abandon() {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	s.abandon()
}

func (s *Session) abandon() {
	if s.state != ended {
		s.abort(Lost)
		s.dropLease(nil)
	}
}

// abort ends a session that can store nothing more. Those that hold the other half of
// an unstored trade end with it. It needs manager.mu.
func (s *Session) abort(reason EndReason) {
	trades := s.trades
	s.end(reason)
	for _, trade := range trades {
		trade.other(s).abandon()
	}
}

// end needs manager.mu.
func (s *Session) end(reason EndReason) {
	if s.state == ended {
		return
	}
	s.state, s.reason = ended, reason
	s.unchecked, s.checked, s.trades = nil, nil, nil
	delete(s.manager.byKey, s.row())
	delete(s.manager.byID, s.id)
	s.notifyOwner()
}
