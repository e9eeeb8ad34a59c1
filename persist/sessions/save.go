package sessions

import (
	"cmp"
	"context"
	"errors"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
)

const (
	// maxInlineSave is the size up to which a lone server validates and compresses a
	// save for a caller that must not be held up.
	maxInlineSave = 32 << 10

	// Under a fleet, automatic saves fall on multiples of fleetSaveGrid, so that they share commits.
	fleetSaveGrid = 150 * time.Millisecond
)

// A save is a snapshot that is yet to be stored.
type save struct {
	persist.Snapshot
	effects int // how many of the session's effects go with it
}

// AlignSave returns the time until an automatic save that is due in d. now is on any clock
// that the server's sessions share.
func (m *Manager) AlignSave(now, d time.Duration) time.Duration {
	if m.db.Fleet() {
		return max(0, d-(now+d)%fleetSaveGrid)
	}
	return d
}

// Recent returns the data as it was last staged, and as it was last stored. Both begin
// as what was loaded.
func (s *Session) Recent() (staged, stored []byte) {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	return s.lastStaged, s.lastStored
}

// Upgrades reports whether the next save would store the value at a later schema
// version than it has, which code with fewer migrations could not load.
func (s *Session) Upgrades() bool {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	return s.store.Rules() != nil && s.store.Rules().WriteVersion > s.stored.Schema
}

// Stage makes data the next thing to store, in place of any that is waiting. rules are those
// of the load, with functions that this goroutine may call. The data is validated later,
// by the goroutine that commits it.
func (s *Session) Stage(data []byte, rules *persist.Rules) error {
	snapshot, err := s.store.With(rules).Snapshot(s.key, data)
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	s.lastStaged = data
	if err := cmp.Or(err, s.checkActive()); err != nil {
		return err
	}
	s.unchecked, s.refusal = &save{snapshot, len(s.effects)}, nil
	return nil
}

// Flush stores what has been staged, and completes a release that has begun. It returns
// persist.ErrRefused if the newest save broke a rule, and ErrEnded if the session was lost.
// After any other error but persist.ErrWouldBlock, the work goes on in the background.
func (s *Session) Flush(ctx context.Context) (err error) {
	switch db := s.manager.db; {
	case !persist.MayBlock(ctx) && s.isLarge():
		return persist.ErrWouldBlock
	case db.Fleet():
		ctx, cancel := context.WithTimeoutCause(ctx, db.Limits().Timeout, persist.ErrTimeout)
		defer cancel()
		err = s.commitUntilFinal(ctx)
	default:
		err = s.commit(ctx)
	}
	if !IsFinal(err) {
		s.FlushLater()
	}
	return err
}

func (s *Session) isLarge() bool {
	staged, _ := s.Recent()
	return len(staged) > maxInlineSave
}

// FlushSoon is Flush where that is quick, and otherwise FlushLater. The outcome comes as Events.
func (s *Session) FlushSoon(ctx context.Context) {
	if s.manager.db.Fleet() || s.isLarge() {
		s.FlushLater()
	} else {
		_ = s.Flush(ctx)
	}
}

// FlushLater is Flush on another goroutine, which tries until the backend takes
// the save. The outcome comes as Events.
func (s *Session) FlushLater() {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	if s.flushing {
		return
	}
	s.flushing = true
	s.manager.db.Go(func(ctx context.Context) {
		for ctx.Err() == nil && s.keepFlushing() {
			_ = s.commitUntilFinal(ctx) // a final error is in the events, and Close reports any other
		}
	})
}

func (s *Session) keepFlushing() bool {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	s.flushing = s.dirty()
	return s.flushing
}

// dirty reports whether there is anything to commit. It needs manager.mu.
func (s *Session) dirty() bool {
	return s.unchecked != nil || s.checked != nil || s.state == releasing
}

// IsFinal reports whether a flush that returned err has nothing left to try.
func IsFinal(err error) bool {
	return err == nil || errors.Is(err, persist.ErrRefused) || errors.Is(err, ErrEnded)
}

func (s *Session) commitUntilFinal(ctx context.Context) error {
	return retryUntil(ctx, IsFinal, func() error { return s.commit(ctx) })
}

// retryUntil runs attempt until done accepts its result or ctx ends, and returns the last result.
func retryUntil(ctx context.Context, done func(error) bool, attempt func() error) error {
	for wait := 10 * time.Millisecond; ; wait = min(2*wait, 500*time.Millisecond) {
		if err := attempt(); done(err) || !backend.Pause(ctx, wait) {
			return err
		}
	}
}
