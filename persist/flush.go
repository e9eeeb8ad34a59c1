package persist

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"moudserver/persist/backend"
)

// Flush stores what has been staged, and completes a release that has begun. It
// returns ErrRefused if the newest snapshot broke a rule, and ErrEnded if the
// session was lost. After any other error the work goes on in the background.
func (s *Session) Flush(ctx context.Context) error {
	write := s.write
	if db := s.store.db; db.Fleet() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, db.Limits().Timeout, ErrTimeout)
		defer cancel()
		write = s.writeThroughOutage
	}
	err := write(ctx)
	if !isFinal(err) {
		s.FlushLater()
	}
	return err
}

func (s *Session) writeThroughOutage(ctx context.Context) error {
	return persevere(ctx, func() error { return s.write(ctx) }, isFinal)
}

// FlushLater is Flush on another goroutine, which tries until the backend takes
// the save. The outcome comes as News.
func (s *Session) FlushLater() {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	if s.draining {
		return
	}
	s.draining = true
	s.store.db.Go(func(ctx context.Context) {
		for ctx.Err() == nil && s.keepDraining() {
			_ = s.writeThroughOutage(ctx) // a final error is in the news, and Close reports any other
		}
	})
}

func (s *Session) keepDraining() bool {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	s.draining = s.pending()
	return s.draining
}

// pending reports whether there is anything to commit. The caller holds table.mu.
func (s *Session) pending() bool {
	return s.ended == "" && (s.staged != nil || s.sound != nil || s.leaving != "")
}

// isFinal reports whether trying a flush again would change nothing.
func isFinal(err error) bool {
	return err == nil || errors.Is(err, ErrRefused) || errors.Is(err, ErrEnded)
}

// write commits the session's state, with that of every session tied to it.
func (s *Session) write(ctx context.Context) error {
	return backend.Retry(ctx, func() error {
		flights, err := s.takeOff(ctx)
		if err != nil {
			return err
		}
		if flights != nil {
			if err := s.table.commit(ctx, flights); err != nil {
				return err
			}
		}
		s.table.mu.Lock()
		defer s.table.mu.Unlock()
		if s.ended != "" && s.ended != s.leaving {
			return s.endedError(s.ended)
		}
		return s.refusal
	})
}

// takeOff waits until no commit is under way for s or a session tied to it, and
// claims them all. It returns nil if s has nothing to store.
func (s *Session) takeOff(ctx context.Context) ([]flight, error) {
	for {
		s.table.mu.Lock()
		group := s.group()
		busy := slices.IndexFunc(group, func(s *Session) bool { return s.writing != nil })
		if busy < 0 {
			defer s.table.mu.Unlock()
			if !s.pending() {
				return nil, nil
			}
			flights := make([]flight, len(group))
			for i, member := range group {
				flights[i] = member.board()
			}
			return flights, nil
		}
		landed := group[busy].writing
		s.table.mu.Unlock()
		if err := s.store.db.await(ctx, landed); err != nil {
			return nil, err
		}
	}
}

// await waits for another goroutine's call to the backend.
func (db *DB) await(ctx context.Context, landed <-chan struct{}) error {
	ctx, cancel := context.WithTimeoutCause(ctx, db.Limits().Timeout, ErrTimeout)
	defer cancel()
	select {
	case <-landed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// commit stores the flights in one batch. ErrConflict means that it has learned
// something, and another try is worthwhile.
func (t *sessionTable) commit(ctx context.Context, flights []flight) error {
	writes := make([]backend.Write, 0, 4*len(flights))
	for i := range flights {
		flights[i].check()
		writes = flights[i].appendWrites(writes)
	}
	rev, err := t.db.backend.Commit(ctx, t.fleet.appendAnswer(writes))
	if errors.Is(err, backend.ErrConflict) {
		for i := range flights {
			if failed := flights[i].session.diagnose(ctx); failed != nil {
				err = failed
			}
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range flights {
		flights[i].land(rev, err)
	}
	return err
}

// diagnose finds out why a commit conflicted: the lease is gone, or a commit that
// went unanswered did land.
func (s *Session) diagnose(ctx context.Context) error {
	db := s.store.db
	held, err := db.backend.Read(ctx, s.store.ref(backend.KindLease, s.key))
	if err != nil {
		return err
	}
	if held.Rev == s.fence {
		row, err := db.backend.Read(ctx, s.ref())
		s.table.mu.Lock()
		defer s.table.mu.Unlock()
		if err == nil && row.Rev != s.rev {
			s.rev, s.unsure = row.Rev, true
		}
		return err
	}
	profile, _, err := readRecord[profile](ctx, db, s.store.profileRef(s.key))
	erased, failed := db.backend.Read(ctx, tell(lease{Server: s.table.server, Session: s.id}, errandErased).Ref)
	if err := cmp.Or(err, failed); err != nil {
		return err
	}
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	switch {
	case profile.ReleasedBy == s.id:
		for _, stored := range s.ties {
			other := stored.other(s)
			other.ties = slices.DeleteFunc(other.ties, func(t *tie) bool { return t == stored })
		}
		s.end(s.leaving)
	case erased.Exists():
		s.forfeit(Erased)
	default:
		s.forfeit(Lost)
	}
	return nil
}

// persevere runs attempt until done accepts its result or ctx ends, and returns the last result.
func persevere(ctx context.Context, attempt func() error, done func(error) bool) error {
	for wait := 10 * time.Millisecond; ; wait = min(2*wait, 500*time.Millisecond) {
		if err := attempt(); done(err) || !backend.Pause(ctx, wait) {
			return err
		}
	}
}
