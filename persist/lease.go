package persist

import (
	"context"
	"errors"
	"fmt"
	"time"

	"moudserver/persist/backend"
)

var (
	// ErrOpen is returned when a session of this server holds the key, or is loading it.
	ErrOpen = errors.New("has a session open on this server")

	// ErrInUse is returned when a session of another live server holds the key.
	ErrInUse = errors.New("is held by another server")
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

func (e heldError) Error() string { return fmt.Sprintf("%v (%s)", ErrInUse, e.Server) }
func (e heldError) Unwrap() error { return ErrInUse }

// A vacancy shows that a key has no live holder. The zero value says that it has no lease.
type vacancy struct {
	lease backend.Rev     // of a lease that nobody stands behind
	proof []backend.Write // commits only while that lease's server stays silent
}

// appendProof appends the writes that make a batch depend on the vacancy, and
// that clear away an abandoned lease.
func (v vacancy) appendProof(writes []backend.Write, ref backend.Ref) []backend.Write {
	if v.lease == backend.Absent {
		return append(writes, backend.Write{Ref: ref, Op: backend.OpCheck, Expect: backend.Absent})
	}
	return append(append(writes, backend.Write{Ref: ref, Op: backend.OpDelete, Expect: v.lease}), v.proof...)
}

// vacancy returns ErrOpen or ErrInUse if key has a live holder. It waits for a
// release that this server has begun, and for a silent server to answer. The
// caller has locked the key's row, so no load of this server is claiming it.
func (s Store) vacancy(ctx context.Context, key string) (vacancy, error) {
	t := s.db.sessions
	if session := t.find(s.name, key); session != nil {
		if err := session.awaitRelease(ctx); err != nil {
			return vacancy{}, err
		}
	}
	holder, rev, err := readRecord[lease](ctx, s.db, s.ref(backend.KindLease, key))
	if err != nil || rev == backend.Absent || holder.Server == t.server {
		return vacancy{lease: rev}, err
	}
	proof, err := t.fleet.proveDead(ctx, holder.Server)
	if err != nil {
		return vacancy{}, err
	}
	if proof == nil {
		return vacancy{}, s.About(key, heldError{holder})
	}
	return vacancy{rev, append(proof, tell(holder, errandLost))}, nil
}

// dropLease removes, in the background, the lease of a session that has ended
// without a release. It first commits fence, if there is one, which keeps a claim
// that is still on its way from landing afterwards.
func (s *Session) dropLease(fence *backend.Write) {
	db, ref := s.store.db, s.store.ref(backend.KindLease, s.key)
	db.Go(func(ctx context.Context) {
		// This fails only when the DB closes, and the lease then lapses with the heartbeat.
		_ = persevere(ctx, func() error {
			if fence != nil {
				if _, err := db.backend.Commit(ctx, []backend.Write{*fence}); unlessConflict(err) != nil {
					return err
				}
			}
			holder, rev, err := readRecord[lease](ctx, db, ref)
			if err == nil && holder.Session == s.id {
				_, err = db.backend.Commit(ctx, []backend.Write{{Ref: ref, Op: backend.OpDelete, Expect: rev}})
			}
			return err
		}, func(err error) bool { return err == nil })
	})
}

// A Holder describes an open session, on any server.
type Holder struct {
	Store, Key string
	Server     string
	Since      time.Time
	Here       bool // Server is this one
	Beating    bool // Server's heartbeat is current; if not, it has probably died
}

// Holders lists the open sessions by store and key.
func (db *DB) Holders(ctx context.Context) ([]Holder, error) {
	stores, err := db.backend.Spaces(ctx, backend.KindLease)
	if err != nil {
		return nil, err
	}
	beats, err := db.scanAll(ctx, heartbeats, backend.Span{KeysOnly: true})
	if err != nil {
		return nil, err
	}
	beating := map[string]bool{db.sessions.server: true}
	for _, row := range beats {
		beating[row.Key] = true
	}
	var holders []Holder
	for _, store := range stores {
		rows, err := db.scanAll(ctx, backend.KindLease.Space(store), backend.Span{})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			holder, err := db.holder(store, row)
			if err != nil {
				return nil, err
			}
			holder.Beating = beating[holder.Server]
			holders = append(holders, holder)
		}
	}
	return holders, nil
}

// HolderOf describes the session that is open on one key, if any is.
func (db *DB) HolderOf(ctx context.Context, store, key string) (holder Holder, held bool, err error) {
	row, err := db.backend.Read(ctx, backend.KindLease.Space(store).Ref(key))
	if err != nil || !row.Exists() {
		return holder, false, err
	}
	if holder, err = db.holder(store, row); err != nil {
		return holder, false, err
	}
	beat, err := db.backend.Read(ctx, heartbeats.Ref(holder.Server))
	holder.Key, holder.Beating = key, holder.Here || beat.Exists()
	return holder, err == nil, err
}

func (db *DB) holder(store string, row backend.Row) (Holder, error) {
	l, err := parseRecord[lease](row)
	return Holder{Store: store, Key: row.Key, Server: l.Server, Since: time.UnixMilli(l.Since), Here: l.Server == db.sessions.server}, err
}
