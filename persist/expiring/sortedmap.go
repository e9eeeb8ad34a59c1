package expiring

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"moudserver/internal/jsontext"
	"moudserver/persist"
	"moudserver/persist/backend"
)

// A SortedMap holds values by key, in order: those with a number for a sort key,
// then those with a string, then those with none. Ties are in the order of their keys.
type SortedMap struct {
	db *persist.DB
	// Each entry is stored twice, in one commit: under its key, and under its position.
	byKey, inOrder backend.Space
}

// An Entry is one key of a SortedMap.
type Entry struct {
	Key     string
	SortKey jsontext.Value // nil, a number or a string
	Value   []byte         // nil if the key is absent
}

// OpenSortedMap returns the sorted map with this name.
func OpenSortedMap(db *persist.DB, name string) (*SortedMap, error) {
	return &SortedMap{db, space("sortedMap", name), space("sortedMap.order", name)}, checkName(name)
}

// group returns what the positions of all entries with e's sort key begin with.
func (e Entry) group() string {
	if n, ok := e.SortKey.Number(); ok {
		return string(appendSortable([]byte{1}, n))
	}
	if text, ok := e.SortKey.Str(); ok {
		return "\x02" + strings.ReplaceAll(text, "\x00", "\x00\x02") + "\x00\x01"
	}
	return "\x03"
}

// position returns text whose byte order is the order of entries.
func (e Entry) position() string { return e.group() + "=" + e.Key }

func (e Entry) checkSortKey() error {
	if text, _ := e.SortKey.Str(); utf8.RuneCountInString(text) > MaxName {
		return fmt.Errorf("a sort key may have at most %d characters", MaxName)
	}
	if kind := e.SortKey.Kind(); kind == jsontext.KindBool || e.SortKey.IsTable() {
		return fmt.Errorf("a sort key must be a number or a string, not %s", kind)
	}
	return nil
}

// encode returns [key, sortKey, value].
func (e Entry) encode() []byte {
	text := append(make([]byte, 0, len(e.Key)+len(e.Value)+32), '[')
	text = append(jsontext.AppendString(text, e.Key), ',')
	text = append(jsontext.Append(text, e.SortKey), ',')
	return append(append(text, e.Value...), ']')
}

func decodeEntry(row backend.Row) (e Entry, err error) {
	if !row.Exists() {
		return e, nil
	}
	in := jsontext.NewScanner(row.Value)
	in.Enter()
	in.More()
	e.Key = string(in.Text())
	in.More()
	e.SortKey = in.Value()
	in.More()
	e.Value = in.Skip()
	return e, in.Err()
}

// Get returns the key's entry, which has no Value if it is absent.
func (m *SortedMap) Get(ctx context.Context, key string) (Entry, error) {
	e, _, err := m.read(ctx, key)
	return e, err
}

func (m *SortedMap) read(ctx context.Context, key string) (Entry, backend.Rev, error) {
	if err := checkKey(key); err != nil {
		return Entry{}, 0, err
	}
	row, err := m.db.Backend().Read(ctx, m.byKey.Ref(key))
	if err != nil {
		return Entry{}, 0, err
	}
	e, err := decodeEntry(row)
	return e, row.Rev, err
}

// Set stores an entry, and reports whether its key is new.
func (m *SortedMap) Set(ctx context.Context, e Entry, lifetime time.Duration) (added bool, err error) {
	_, err = m.Update(ctx, e.Key, lifetime, func(_ context.Context, old Entry) (Entry, error) {
		added = old.Value == nil
		return e, nil
	})
	return added, err
}

// Update stores and returns the value and sort key that fn makes of the key's
// entry. If it gives no Value, nothing is written. fn may run several times.
func (m *SortedMap) Update(ctx context.Context, key string, lifetime time.Duration, fn func(context.Context, Entry) (Entry, error)) (e Entry, err error) {
	if err := checkExpiry(lifetime); err != nil {
		return e, err
	}
	ref := m.byKey.Ref(key)
	err = change(ctx, m.db, ref, func(ctx context.Context) ([]backend.Write, error) {
		old, rev, err := m.read(ctx, key)
		if err != nil {
			return nil, err
		}
		if e, err = fn(ctx, old); err != nil || e.Value == nil {
			return nil, err
		}
		if err := cmp.Or(checkValue(e.Value), e.checkSortKey()); err != nil {
			return nil, err
		}
		e.Key = key
		stored, position := e.encode(), e.position()
		writes := []backend.Write{put(m.inOrder.Ref(position), backend.AnyRev, stored, lifetime), put(ref, rev, stored, lifetime)}
		if former := old.position(); old.Value != nil && former != position {
			writes = append(writes, remove(m.inOrder.Ref(former), backend.AnyRev))
		}
		return writes, nil
	})
	return e, err
}

// Remove removes the key, if it is there.
func (m *SortedMap) Remove(ctx context.Context, key string) error {
	ref := m.byKey.Ref(key)
	return change(ctx, m.db, ref, func(ctx context.Context) ([]backend.Write, error) {
		old, rev, err := m.read(ctx, key)
		if err != nil || old.Value == nil {
			return nil, err
		}
		return []backend.Write{remove(ref, rev), remove(m.inOrder.Ref(old.position()), backend.AnyRev)}, nil
	})
}

// Range returns up to count entries that lie strictly between two bounds, either
// of which may be nil. A bound with no Key leaves out every entry with its SortKey.
func (m *SortedMap) Range(ctx context.Context, descending bool, count int, lower, upper *Entry) ([]Entry, error) {
	low, err1 := lower.bound(">") // just after the "=" of a position
	high, err2 := upper.bound("<")
	if err := cmp.Or(checkCount(count, MaxRange), err1, err2); err != nil {
		return nil, err
	}
	span := backend.Span{After: low, Limit: count, Reverse: descending}
	if descending {
		span.After = high
	}
	rows, err := m.db.Backend().Scan(ctx, m.inOrder, span)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(rows))
	for _, row := range rows {
		if row.Key <= low || high != "" && row.Key >= high {
			break
		}
		e, err := decodeEntry(row)
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// bound returns the position of a bound, or "" for nil. One with no key is at the given edge of its group.
func (e *Entry) bound(edge string) (string, error) {
	switch {
	case e == nil:
		return "", nil
	case e.Key == "":
		return e.group() + edge, e.checkSortKey()
	}
	return e.position(), cmp.Or(checkKey(e.Key), e.checkSortKey())
}

// Size returns the number of keys.
func (m *SortedMap) Size(ctx context.Context) (int, error) { return m.db.Backend().Count(ctx, m.byKey) }
