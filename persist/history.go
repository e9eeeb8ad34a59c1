package persist

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"moudserver/persist/backend"
)

// ErrNoVersion is returned by Restore for a version that is not kept.
var ErrNoVersion = errors.New("has no such version")

// History keeps the newest recentVersions of a key. Of the rest, it keeps the last
// of each hour for a day, and the last of each day for keepDays.
const (
	recentVersions = 10
	keepDays       = 30
)

// A Version is one earlier value of a key. Numbers start at 1, and are never used twice.
type Version struct {
	Number int64
	At     time.Time
}

type versionEntry struct {
	Number    int64 `json:"n"`
	At        int64 `json:"at"`                  // Unix milliseconds
	Purchases int   `json:"purchases,omitempty"` // how many had been granted
}

// appendVersion appends the writes that add a version and thin out the others.
// It notes both in p, which the caller must store in the same commit.
func (s Store) appendVersion(writes []backend.Write, key string, p *profile, save packedSave) []backend.Write {
	limit := s.db.Limits().Versions
	if limit < 0 {
		return writes
	}
	now := s.db.Now().UnixMilli()
	p.LastVersion++
	kept, dropped := thin(append(slices.Clip(p.Versions), versionEntry{p.LastVersion, now, p.Purchases}), now, limit)
	p.Versions = kept
	for _, old := range dropped {
		writes = append(writes, backend.Write{Ref: s.versionRef(key, old.Number), Op: backend.OpDelete, Expect: backend.AnyRev})
	}
	return append(writes, backend.Write{Ref: s.versionRef(key, p.LastVersion), Expect: backend.AnyRev, Value: save.value, Schema: save.schema})
}

func (s Store) versionRef(key string, number int64) backend.Ref {
	return s.ref(backend.KindVersion, member(key, number))
}

// thin divides versions, oldest first, into at most limit to keep and the rest.
func thin(versions []versionEntry, now int64, limit int) (kept, dropped []versionEntry) {
	const hour, day = int64(time.Hour / time.Millisecond), int64(24 * time.Hour / time.Millisecond)
	kept = make([]versionEntry, 0, len(versions))
	for i, v := range versions {
		period := hour
		if now-v.At > day {
			period = day
		}
		if len(versions)-i <= recentVersions || now-v.At <= keepDays*day && v.At/period != versions[i+1].At/period {
			kept = append(kept, v)
		} else {
			dropped = append(dropped, v)
		}
	}
	excess := max(len(kept)-limit, 0)
	return kept[excess:], append(dropped, kept[:excess]...)
}

// Versions lists the versions that are kept of key, oldest first.
func (s Store) Versions(ctx context.Context, key string) ([]Version, error) {
	if err := s.admit(key); err != nil {
		return nil, err
	}
	p, _, err := readRecord[profile](ctx, s.db, s.profileRef(key))
	versions := make([]Version, len(p.Versions))
	for i, v := range p.Versions {
		versions[i] = Version{v.Number, time.UnixMilli(v.At)}
	}
	return versions, err
}

// ReadVersion returns one version of key as Get would, or nil if it is not kept.
func (s Store) ReadVersion(ctx context.Context, key string, number int64) ([]byte, error) {
	return s.get(ctx, key, s.versionRef(key, number))
}

// Restore makes a version the value of key again, at that version's schema version.
// Mail and purchases stay as they are: it returns the purchases granted since the
// version, oldest first. The value that it replaces becomes a version, if it is
// not one already. It returns ErrOpen or ErrInUse while a session holds the key.
func (s Store) Restore(ctx context.Context, key string, number int64) (purchasesSince []string, err error) {
	if err := s.admit(key); err != nil {
		return nil, err
	}
	err = s.change(ctx, key, true, func(ctx context.Context) ([]backend.Write, error) {
		p, rev, err := readRecord[profile](ctx, s.db, s.profileRef(key))
		if err != nil {
			return nil, err
		}
		if purchasesSince, err = s.purchasesSince(ctx, key, p, number); err != nil {
			return nil, err
		}
		writes, err := s.restoration(ctx, key, &p, number)
		return append(writes, putRecord(s.profileRef(key), rev, p)), err
	})
	if err != nil {
		return nil, err
	}
	return purchasesSince, nil
}

func (s Store) restoration(ctx context.Context, key string, p *profile, number int64) ([]backend.Write, error) {
	var rows [3]backend.Row
	for i, ref := range []backend.Ref{s.versionRef(key, number), s.versionRef(key, p.LastVersion), s.ref(backend.KindSave, key)} {
		var err error
		if rows[i], err = s.db.backend.Read(ctx, ref); err != nil {
			return nil, err
		}
	}
	version, newest, current := rows[0], rows[1], rows[2]
	if !version.Exists() {
		return nil, backend.ErrConflict // thinned out since the profile was read
	}
	writes := []backend.Write{s.put(key, current.Rev, packedSave{value: version.Value, schema: version.Schema})}
	if s.rules != nil {
		data, err := s.read(key, version)
		if err != nil {
			return nil, err
		}
		if writes, err = s.replacement(key, current.Rev, data); err != nil {
			return nil, err
		}
	}
	if current.Exists() && !bytes.Equal(current.Value, newest.Value) && !bytes.Equal(current.Value, version.Value) {
		writes = s.appendVersion(writes, key, p, packedSave{value: current.Value, schema: current.Schema})
	}
	return writes, nil
}

// Keep makes the value of key a version, unless it is the newest one already. If a
// session of this server holds the key, it is the value of that session's next commit.
func (s Store) Keep(ctx context.Context, key string) error {
	if err := s.admit(key); err != nil {
		return err
	}
	if session := s.db.sessions.find(s.name, key); session != nil {
		session.table.mu.Lock()
		defer session.table.mu.Unlock()
		session.keep = true
		return nil
	}
	return s.change(ctx, key, true, func(ctx context.Context) ([]backend.Write, error) {
		p, rev, err := readRecord[profile](ctx, s.db, s.profileRef(key))
		newest, err2 := s.db.backend.Read(ctx, s.versionRef(key, p.LastVersion))
		current, err3 := s.db.backend.Read(ctx, s.ref(backend.KindSave, key))
		writes := []backend.Write{{Ref: s.ref(backend.KindSave, key), Op: backend.OpCheck, Expect: current.Rev}}
		if current.Exists() && !bytes.Equal(current.Value, newest.Value) {
			writes = s.appendVersion(writes, key, &p, packedSave{value: current.Value, schema: current.Schema})
			writes = append(writes, putRecord(s.profileRef(key), rev, p))
		}
		return writes, cmp.Or(err, err2, err3)
	})
}

// PurchasesSince returns the purchases granted to key since a version, oldest first.
func (s Store) PurchasesSince(ctx context.Context, key string, number int64) ([]string, error) {
	p, _, err := readRecord[profile](ctx, s.db, s.profileRef(key))
	if err != nil {
		return nil, err
	}
	return s.purchasesSince(ctx, key, p, number)
}

func (s Store) purchasesSince(ctx context.Context, key string, p profile, number int64) ([]string, error) {
	i := slices.IndexFunc(p.Versions, func(v versionEntry) bool { return v.Number == number })
	if i < 0 {
		return nil, s.About(key, fmt.Errorf("%w: %d", ErrNoVersion, number))
	}
	prefix := s.purchaseRef(key, "")
	rows, err := s.db.scanAll(ctx, prefix.Space, backend.Span{Prefix: prefix.Key})
	if err != nil {
		return nil, err
	}
	places := map[string]int{}
	var ids []string
	for _, row := range rows {
		place, err := parseRecord[int](row)
		if err != nil {
			return nil, err
		}
		if id := strings.TrimPrefix(row.Key, prefix.Key); place > p.Versions[i].Purchases {
			ids, places[id] = append(ids, id), place
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(places[a], places[b]) })
	return ids, nil
}

// Erase removes all that is kept about key, in one commit: its value, history, mail
// and purchases, its scores in every window of the boards of the store's rules, and
// the name of the player whose id it is. A session that holds it, on any server,
// ends as Erased.
func (s Store) Erase(ctx context.Context, key string) error { return s.erase(ctx, key, s.windows()) }

// windows returns every window of the boards of the store's rules.
func (s Store) windows() (windows []backend.Space) {
	if s.rules != nil {
		for _, board := range s.rules.Boards {
			windows = append(windows, board.today().of[:]...)
		}
	}
	return windows
}

func (s Store) erase(ctx context.Context, key string, windows []backend.Space) error {
	if err := s.admit(key); err != nil {
		return err
	}
	hold, err := s.db.Lock(ctx, s.ref(backend.KindSave, key))
	if err != nil {
		return err
	}
	defer hold.Unlock()
	return backend.Retry(hold, func() error {
		writes := []backend.Write{
			{Ref: s.ref(backend.KindSave, key), Op: backend.OpDelete, Expect: backend.AnyRev},
			{Ref: PlayerNames.Ref(key), Op: backend.OpDelete, Expect: backend.AnyRev},
		}
		for _, window := range windows {
			writes = append(writes, scoreWrite(window.Ref(key), backend.OpDelete, 0))
		}
		// Whatever adds a row to the family also changes one of these two.
		for _, head := range []backend.Ref{s.profileRef(key), s.ref(backend.KindMail, family(key))} {
			row, err := s.db.backend.Read(hold, head)
			if err != nil {
				return err
			}
			writes = append(writes, backend.Write{Ref: head, Op: backend.OpDelete, Expect: row.Rev})
		}
		for _, kind := range []backend.Kind{backend.KindProfile, backend.KindMail, backend.KindVersion} {
			rows, err := s.db.scanAll(hold, kind.Space(s.name), backend.Span{Prefix: family(key) + "/", KeysOnly: true})
			if err != nil {
				return err
			}
			for _, row := range rows {
				writes = append(writes, backend.Write{Ref: s.ref(kind, row.Key), Op: backend.OpDelete, Expect: backend.AnyRev})
			}
		}
		return s.commitAndTell(hold, key, writes, backend.OpDelete, errandErased)
	})
}
