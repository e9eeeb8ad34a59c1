package sessions

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"moudserver/persist"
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
func (s Store) appendVersion(writes []backend.Write, key string, p *profile, save persist.Snapshot) []backend.Write {
	limit := s.db.Limits().Versions
	if limit < 0 {
		return writes
	}
	now := s.db.Now().UnixMilli()
	p.LastVersion++
	kept, dropped := thin(append(slices.Clip(p.Versions), versionEntry{p.LastVersion, now, p.Purchases}), now, limit)
	p.Versions = kept
	for _, old := range dropped {
		writes = append(writes, remove(s.versionRef(key, old.Number)))
	}
	return append(writes, save.Put(s.versionRef(key, p.LastVersion), backend.AnyRev))
}

func (s Store) versionRef(key string, number int64) backend.Ref {
	return s.Ref(backend.KindVersion, NumberedKey(key, number))
}

func snapshotOf(row backend.Row) persist.Snapshot {
	return persist.Snapshot{Value: row.Value, Schema: row.Schema}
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
	if err := s.Admit(key); err != nil {
		return nil, err
	}
	p, _, err := s.readProfile(ctx, key)
	versions := make([]Version, len(p.Versions))
	for i, v := range p.Versions {
		versions[i] = Version{v.Number, time.UnixMilli(v.At)}
	}
	return versions, err
}

// ReadVersion returns one version of key as Get would, or nil if it is not kept.
func (s Store) ReadVersion(ctx context.Context, key string, number int64) ([]byte, error) {
	return s.GetRow(ctx, key, s.versionRef(key, number))
}

// Restore makes a version the value of key again, at that version's schema version.
// Mail and purchases stay as they are: it returns the purchases granted since the
// version, oldest first. The value that it replaces becomes a version, if it is
// not one already. It returns ErrOpen or ErrInUse while a session holds the key.
func (s Store) Restore(ctx context.Context, key string, number int64) (purchasesSince []string, err error) {
	if err := s.Admit(key); err != nil {
		return nil, err
	}
	err = s.Commit(ctx, key, true, func(ctx context.Context) ([]backend.Write, error) {
		p, rev, err := s.readProfile(ctx, key)
		if err != nil {
			return nil, err
		}
		if purchasesSince, err = s.purchasesSince(ctx, key, p, number); err != nil {
			return nil, err
		}
		writes, err := s.restoreWrites(ctx, key, &p, number)
		return append(writes, persist.PutRecord(s.profileRef(key), rev, p)), err
	})
	if err != nil {
		return nil, err
	}
	return purchasesSince, nil
}

func (s Store) restoreWrites(ctx context.Context, key string, p *profile, number int64) ([]backend.Write, error) {
	var rows [3]backend.Row
	for i, ref := range []backend.Ref{s.versionRef(key, number), s.versionRef(key, p.LastVersion), s.Ref(backend.KindSave, key)} {
		var err error
		if rows[i], err = s.db.Backend().Read(ctx, ref); err != nil {
			return nil, err
		}
	}
	version, newest, current := rows[0], rows[1], rows[2]
	if !version.Exists() {
		return nil, backend.ErrConflict // thinned out since the profile was read
	}
	writes := []backend.Write{snapshotOf(version).Put(s.Ref(backend.KindSave, key), current.Rev)}
	if s.Rules() != nil {
		data, err := s.Decode(key, version)
		if err != nil {
			return nil, err
		}
		if writes, err = s.Replacement(key, current.Rev, data); err != nil {
			return nil, err
		}
	}
	if current.Exists() && !bytes.Equal(current.Value, newest.Value) && !bytes.Equal(current.Value, version.Value) {
		writes = s.appendVersion(writes, key, p, snapshotOf(current))
	}
	return writes, nil
}

// Keep makes the value of key a version, unless it is the newest one already. If a
// session of this server holds the key, it is the value of that session's next commit.
func (s Store) Keep(ctx context.Context, key string) error {
	if err := s.Admit(key); err != nil {
		return err
	}
	if session := s.manager.find(s.Ref(backend.KindSave, key)); session != nil {
		session.manager.mu.Lock()
		defer session.manager.mu.Unlock()
		session.keepVersion = true
		return nil
	}
	return s.Commit(ctx, key, true, func(ctx context.Context) ([]backend.Write, error) {
		p, rev, err := s.readProfile(ctx, key)
		newest, err2 := s.db.Backend().Read(ctx, s.versionRef(key, p.LastVersion))
		current, err3 := s.db.Backend().Read(ctx, s.Ref(backend.KindSave, key))
		writes := []backend.Write{{Ref: s.Ref(backend.KindSave, key), Op: backend.OpCheck, Expect: current.Rev}}
		if current.Exists() && !bytes.Equal(current.Value, newest.Value) {
			writes = s.appendVersion(writes, key, &p, snapshotOf(current))
			writes = append(writes, persist.PutRecord(s.profileRef(key), rev, p))
		}
		return writes, cmp.Or(err, err2, err3)
	})
}

// PurchasesSince returns the purchases granted to key since a version, oldest first.
func (s Store) PurchasesSince(ctx context.Context, key string, number int64) ([]string, error) {
	p, _, err := s.readProfile(ctx, key)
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
	rows, err := s.db.ScanAll(ctx, prefix.Space, backend.Span{Prefix: prefix.Key})
	if err != nil {
		return nil, err
	}
	places := map[string]int{}
	var ids []string
	for _, row := range rows {
		place, err := persist.ParseRecord[int](row)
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
