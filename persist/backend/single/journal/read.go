package journal

import (
	"context"
	"slices"

	"moudserver/persist/backend"
)

// Read implements backend.Backend.
func (b *Backend) Read(ctx context.Context, ref backend.Ref) (backend.Row, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if ref.Kind.Volatile() {
		return b.volatileRow(ref), nil
	}
	if s := b.space(ref.Space); s.index != nil {
		return s.index.Get(ref.Key), nil
	}
	e := b.entry(ref)
	defer b.release(e)
	if !e.complete() {
		if err := b.fetch(ctx, e); err != nil {
			return backend.Row{}, err
		}
	}
	return e.Row, nil
}

// volatileRow looks a row up without making an entry for it. It needs b.mu.
func (b *Backend) volatileRow(ref backend.Ref) backend.Row {
	if s := b.spaces[ref.Space]; s != nil {
		if e := s.entries[ref.Key]; e != nil && !b.expired(e) {
			return e.Row
		}
	}
	return backend.Row{Key: ref.Key}
}

// fetch completes an entry from the source. It releases b.mu meanwhile.
func (b *Backend) fetch(ctx context.Context, e *entry) error {
	ref, bulks := e.space.Ref(e.Key), b.bulks
	e.pins++
	b.mu.Unlock()
	row, err := b.source.Read(ctx, ref)
	b.mu.Lock()
	e.pins--
	switch {
	case err != nil:
		return err
	case bulks != b.bulks:
		return b.fetch(ctx, e) // the row may be from before a bulk write
	case !e.known:
		e.set(row)
	case e.Schema == backend.KeepSchema:
		e.Schema = row.Schema
	}
	return nil
}

// Count implements backend.Backend.
func (b *Backend) Count(_ context.Context, name backend.Space) (int, error) {
	b.sweepAll()
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.space(name)
	defer b.dropIfEmpty(s)
	return s.changed, nil
}

// Spaces implements backend.Backend.
func (b *Backend) Spaces(ctx context.Context, kind backend.Kind) ([]string, error) {
	maybeEmpty := make(map[string]bool) // spaces that removals may have emptied
	var names []string
	b.mu.Lock()
	for name, s := range b.spaces {
		if name.Kind == kind && s.changed > 0 {
			maybeEmpty[name.Name] = !b.hasChangedRow(s)
			names = append(names, name.Name)
		}
	}
	b.mu.Unlock()
	if b.source != nil && !kind.Volatile() {
		stored, err := b.source.Spaces(ctx, kind)
		if err != nil {
			return nil, err
		}
		names = append(names, stored...)
	}
	slices.Sort(names)

	var held []string
	for _, name := range slices.Compact(names) {
		if maybeEmpty[name] {
			rows, err := b.Scan(ctx, backend.Space{Kind: kind, Name: name}, backend.Span{Limit: 1, KeysOnly: true})
			if err != nil {
				return nil, err
			}
			if len(rows) == 0 {
				continue
			}
		}
		held = append(held, name)
	}
	return held, nil
}

// hasChangedRow reports whether a dirty entry of the space exists. It needs b.mu.
func (b *Backend) hasChangedRow(s *space) bool {
	for _, e := range s.entries {
		if e.dirty && e.Exists() && !b.expired(e) {
			return true
		}
	}
	return false
}
