package expiring

import (
	"cmp"
	"context"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// A HashMap holds values by key.
type HashMap struct {
	db   *persist.DB
	rows backend.Space
}

// OpenHashMap returns the hash map with this name.
func OpenHashMap(db *persist.DB, name string) (*HashMap, error) {
	return &HashMap{db, space("hashMap", name)}, checkName(name)
}

// Get returns the key's value, or nil.
func (m *HashMap) Get(ctx context.Context, key string) ([]byte, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	row, err := m.db.Backend().Read(ctx, m.rows.Ref(key))
	return row.Value, err
}

// Set stores a value, and starts its lifetime again.
func (m *HashMap) Set(ctx context.Context, key string, json []byte, lifetime time.Duration) error {
	if err := cmp.Or(checkValue(json), checkExpiry(lifetime)); err != nil {
		return err
	}
	return m.write(ctx, put(m.rows.Ref(key), backend.AnyRev, json, lifetime))
}

// Remove removes the key, if it is there.
func (m *HashMap) Remove(ctx context.Context, key string) error {
	return m.write(ctx, remove(m.rows.Ref(key), backend.AnyRev))
}

func (m *HashMap) write(ctx context.Context, w backend.Write) error {
	if err := checkKey(w.Key); err != nil {
		return err
	}
	return change(ctx, m.db, w.Ref, func(context.Context) ([]backend.Write, error) { return []backend.Write{w}, nil })
}

// Update stores and returns what fn makes of the key's value, which is nil if
// it has none. If fn returns nil, nothing is written. fn may run several times.
func (m *HashMap) Update(ctx context.Context, key string, lifetime time.Duration, fn func(context.Context, []byte) ([]byte, error)) (json []byte, err error) {
	if err := cmp.Or(checkKey(key), checkExpiry(lifetime)); err != nil {
		return nil, err
	}
	ref := m.rows.Ref(key)
	err = change(ctx, m.db, ref, func(ctx context.Context) ([]backend.Write, error) {
		old, err := m.db.Backend().Read(ctx, ref)
		if err != nil {
			return nil, err
		}
		if json, err = fn(ctx, old.Value); err != nil || json == nil {
			return nil, err
		}
		return []backend.Write{put(ref, old.Rev, json, lifetime)}, checkValue(json)
	})
	return json, err
}

// List returns up to count keys in byte order, beginning after the given one.
func (m *HashMap) List(ctx context.Context, count int, after string) ([]string, error) {
	if err := checkCount(count, MaxList); err != nil {
		return nil, err
	}
	rows, err := m.db.Backend().Scan(ctx, m.rows, backend.Span{After: after, Limit: count, KeysOnly: true})
	keys := make([]string, len(rows))
	for i, row := range rows {
		keys[i] = row.Key
	}
	return keys, err
}
