package journal

import (
	"context"
	"slices"

	"moudserver/persist/backend"
)

// Commit implements backend.Backend. It returns before the writes are durable,
// and waits only while the queue is full or a row must be read to be changed.
func (b *Backend) Commit(ctx context.Context, writes []backend.Write) (backend.Rev, error) {
	saved := b.writer != nil && slices.ContainsFunc(writes, func(w backend.Write) bool {
		return w.Op != backend.OpCheck && !w.Kind.Volatile()
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	if saved {
		if err := b.writer.admit(ctx); err != nil {
			return 0, err
		}
		b.writer.admitted++
		defer b.writer.endCommit()
	}

	entries := make([]*entry, 0, 8)
	for i := range writes {
		var e *entry // nil for the check of a volatile row, which every save makes of its lease
		if w := &writes[i]; w.Op != backend.OpCheck || !w.Kind.Volatile() {
			e = b.entry(w.Ref)
			e.pins++
		}
		entries = append(entries, e)
	}
	err := b.prepare(ctx, writes, entries)
	var rev backend.Rev
	if err == nil {
		rev = b.apply(writes, entries)
		if saved {
			b.accepted.Store(uint64(rev))
		}
	}
	for _, e := range entries {
		if e != nil {
			e.pins--
			b.release(e)
		}
	}
	return rev, err
}

// prepare reads the rows that the writes depend on, and checks that all can be applied.
func (b *Backend) prepare(ctx context.Context, writes []backend.Write, entries []*entry) error {
	for i, e := range entries {
		if w := &writes[i]; e != nil && !e.known && (w.Expect != backend.AnyRev || w.Op >= backend.OpAdd) {
			if err := b.fetch(ctx, e); err != nil {
				return err
			}
		}
	}
	if b.closed {
		return ErrClosed
	}
	for i, e := range entries {
		w := &writes[i]
		var row backend.Row
		if e == nil {
			row = b.volatileRow(w.Ref)
		} else {
			b.expire(e)
			row = e.Row
		}
		if !w.Matches(row.Rev) {
			return backend.ErrConflict
		}
		if setsScore(w) {
			if _, err := w.NewScore(row); err != nil {
				return err
			}
		}
	}
	return nil
}

func setsScore(w *backend.Write) bool {
	return w.Kind.Scored() && w.Op != backend.OpDelete && w.Op != backend.OpCheck
}

// apply stores prepared writes at the next revision.
func (b *Backend) apply(writes []backend.Write, entries []*entry) backend.Rev {
	b.rev++
	for i, e := range entries {
		w := &writes[i]
		var row backend.Row
		switch {
		case w.Op == backend.OpCheck:
			continue
		case setsScore(w):
			w.Score, _ = w.NewScore(e.Row) // prepare has checked it
			row = backend.Row{Score: w.Score, Rev: b.rev}
			b.countScoreWrite(e.space)
		case w.Op == backend.OpPut:
			row = backend.Row{Value: w.Value, Schema: w.Schema, Rev: b.rev}
		}
		b.store(e, row)
		if w.Kind.Volatile() {
			b.setLifetime(e, w.TTL)
		}
	}
	return b.rev
}

// store gives an entry its new row, and queues it for the disk. It needs b.mu.
func (b *Backend) store(e *entry, row backend.Row) {
	if row.Schema == backend.KeepSchema && e.known {
		row.Schema = e.Schema
	}
	if b.writer != nil && e.space.backed {
		b.writer.enqueue(e, len(row.Value))
	}
	e.update(row)
}

// Restore applies changes that were committed earlier, with the revisions they had.
func (b *Backend) Restore(changes []Change) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, change := range changes {
		b.store(b.entry(change.Space.Ref(change.Key)), change.Row)
	}
}
