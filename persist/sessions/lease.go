package sessions

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// A lease is the row that says who holds a key. Its revision is the fencing
// number: each save checks it, in the same commit.
type lease struct {
	Server  string `json:"server"`
	Session string `json:"session"`
	Since   int64  `json:"since"` // Unix milliseconds
}

// heldError is ErrInUse, with the holder.
type heldError struct{ lease }

func (e heldError) Error() string { return fmt.Sprintf("%v (%s)", persist.ErrInUse, e.Server) }
func (e heldError) Unwrap() error { return persist.ErrInUse }

// A vacancy shows that a key has no live holder. The zero value says that it has no lease.
type vacancy struct {
	lease backend.Rev     // of a stale lease
	proof []backend.Write // commits only while that lease's server stays silent
}

// vacancy returns ErrOpen or ErrInUse if key has a live holder. It waits for a
// release that this server has begun, and for a silent server to answer. The
// caller has locked the key's row, so no load of this server is claiming it.
func (m *Manager) vacancy(ctx context.Context, s persist.Store, key string) (vacancy, error) {
	if session := m.find(s.Ref(backend.KindSave, key)); session != nil {
		if err := session.awaitRelease(ctx); err != nil {
			return vacancy{}, err
		}
	}
	holder, rev, err := persist.ReadRecord[lease](ctx, m.db, s.Ref(backend.KindLease, key))
	if err != nil || rev == backend.Absent || holder.Server == m.server {
		return vacancy{lease: rev}, err
	}
	proof, err := m.liveness.proveDead(ctx, holder.Server)
	if err != nil {
		return vacancy{}, err
	}
	if proof == nil {
		return vacancy{}, s.About(key, heldError{holder})
	}
	return vacancy{rev, append(proof, putRequest(holder, requestLost))}, nil
}

// CheckFree implements persist.Leases.
func (m *Manager) CheckFree(ctx context.Context, s persist.Store, key string) ([]backend.Write, error) {
	free, err := m.vacancy(ctx, s, key)
	if err != nil || free.lease == backend.Absent {
		return nil, err
	}
	return append([]backend.Write{{Ref: s.Ref(backend.KindLease, key), Op: backend.OpDelete, Expect: free.lease}}, free.proof...), nil
}

// Vacate returns persist.ErrOpen or persist.ErrInUse while a session holds key.
// Otherwise it removes any lease that a dead server has left on it.
func (s Store) Vacate(ctx context.Context, key string) error {
	return s.Commit(ctx, key, true, func(context.Context) ([]backend.Write, error) { return nil, nil })
}

// resolveConflict finds out why a commit conflicted: the lease is gone, or a commit that
// went unanswered was applied.
func (s *Session) resolveConflict(ctx context.Context) error {
	m := s.manager
	held, err := m.db.Backend().Read(ctx, s.leaseRow())
	if err != nil {
		return err
	}
	if held.Rev == s.lease {
		row, err := m.db.Backend().Read(ctx, s.row())
		m.mu.Lock()
		defer m.mu.Unlock()
		if err == nil && row.Rev != s.rev {
			s.rev, s.uncertain = row.Rev, true
		}
		return err
	}
	profile, _, err := s.store.readProfile(ctx, s.key)
	erased, failed := m.db.Backend().Read(ctx, putRequest(lease{Server: m.server, Session: s.id}, requestErased).Ref)
	if err := cmp.Or(err, failed); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case profile.ReleasedBy == s.id:
		for _, stored := range s.trades {
			other := stored.other(s)
			other.trades = slices.DeleteFunc(other.trades, func(t *trade) bool { return t == stored })
		}
		s.end(s.reason)
	case erased.Exists():
		s.abort(Erased)
	default:
		s.abort(Lost)
	}
	return nil
}

// dropLease removes, in the background, the lease of a session that has ended
// without a release. It first commits undo, if there is one, which keeps a claim
// that is still on its way from being applied afterwards.
func (s *Session) dropLease(undo *backend.Write) {
	db, ref := s.manager.db, s.leaseRow()
	db.Go(func(ctx context.Context) {
		// This fails only when the DB closes, and the lease then lapses with the heartbeat.
		_ = retryUntil(ctx, func(err error) bool { return err == nil }, func() error {
			if undo != nil {
				if _, err := db.Backend().Commit(ctx, []backend.Write{*undo}); ignoreConflict(err) != nil {
					return err
				}
			}
			holder, rev, err := persist.ReadRecord[lease](ctx, db, ref)
			if err == nil && holder.Session == s.id {
				_, err = db.Backend().Commit(ctx, []backend.Write{{Ref: ref, Op: backend.OpDelete, Expect: rev}})
			}
			return err
		})
	})
}
