package journal

import (
	"context"
	"maps"
	"slices"
	"sync"

	"moudserver/persist/backend"
	"moudserver/persist/backend/conformance"
)

// fakeDisk is a Disk in memory that can fail, stall, and be copied as a crash would leave it.
type fakeDisk struct {
	mu      sync.Mutex
	rows    conformance.Model
	journal []fakeGroup
	rev     backend.Rev
	reads   int
	scanned int                     // rows
	before  func(call string) error // runs without mu, ahead of each call
}

type fakeGroup struct {
	last    backend.Rev
	changes []Change
}

func newDisk() *fakeDisk { return &fakeDisk{rows: conformance.Model{}} }

func (d *fakeDisk) crash() *fakeDisk {
	d.mu.Lock()
	defer d.mu.Unlock()
	return &fakeDisk{rows: maps.Clone(d.rows), journal: slices.Clone(d.journal), rev: d.rev}
}

func (d *fakeDisk) intercept(before func(call string) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.before = before
}

func (d *fakeDisk) do(call string, fn func()) error {
	d.mu.Lock()
	before := d.before
	d.mu.Unlock()
	if before != nil {
		if err := before(call); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	fn()
	return nil
}

func (d *fakeDisk) Read(_ context.Context, ref backend.Ref) (row backend.Row, err error) {
	err = d.do("read", func() { row, d.reads = d.rows[ref], d.reads+1 })
	if err == nil {
		err = d.do("read done", func() {})
	}
	return row, err
}

func (d *fakeDisk) Scan(_ context.Context, space backend.Space, span backend.Span) (rows []backend.Row, err error) {
	err = d.do("scan", func() {
		rows = d.rows.Scan(space, span)
		d.scanned += len(rows)
	})
	if err == nil {
		err = d.do("scan done", func() {})
	}
	return rows, err
}

func (d *fakeDisk) Spaces(_ context.Context, kind backend.Kind) (names []string, err error) {
	err = d.do("spaces", func() { names = d.rows.Spaces(kind) })
	return names, err
}

func (d *fakeDisk) Exceeds(space backend.Space, rows int) (bool, error) {
	err := d.do("exceeds", func() {
		for ref := range d.rows {
			if ref.Space == space {
				rows--
			}
		}
	})
	return rows < 0, err
}

func (d *fakeDisk) Bulk(backend.Rev, backend.Chunks, func() error) error { return backend.ErrNoBulk }

func (d *fakeDisk) Close() error { return nil }

func (d *fakeDisk) Replay(fn func(backend.Rev, []Change)) (backend.Rev, error) {
	for _, group := range d.journal {
		fn(group.last, group.changes)
	}
	return d.rev, nil
}

func (d *fakeDisk) Append(last backend.Rev, changes []Change) error {
	return d.do("append", func() { d.journal, d.rev = append(d.journal, fakeGroup{last, slices.Clone(changes)}), last })
}

func (d *fakeDisk) Fold(changes []Change) error {
	return d.do("fold", func() {
		for _, c := range changes {
			ref := c.Space.Ref(c.Key)
			if c.Schema == backend.KeepSchema {
				c.Schema = d.rows[ref].Schema
			}
			if d.rows[ref] = c.Row; !c.Exists() {
				delete(d.rows, ref)
			}
		}
	})
}

func (d *fakeDisk) Trim(last backend.Rev) error {
	return d.do("trim", func() {
		d.journal = slices.DeleteFunc(d.journal, func(g fakeGroup) bool { return g.last <= last })
	})
}
