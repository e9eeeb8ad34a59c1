package journal

import (
	"context"
	"slices"

	"moudserver/persist"
)

// Commit implements persist.Backend. It returns before the writes are durable,
// and waits only while the queue is full or a row must be read to be changed.
func (b *Backend) Commit(ctx context.Context, writes []persist.Write) (persist.Rev, error) {
	saved := b.writer != nil && slices.ContainsFunc(writes, func(w persist.Write) bool {
		return w.Op != persist.OpCheck && !w.Kind.Volatile()
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	if saved {
		if err := b.writer.admit(ctx); err != nil {
			return 0, err
		}
		b.writer.admitted++
		defer b.writer.leave()
	}

	entries := make([]*entry, 0, 8)
	for i := range writes {
		var e *entry // none for the check of a lease that comes with every save
		if w := &writes[i]; w.Op != persist.OpCheck || !w.Kind.Volatile() {
			e = b.entry(w.Ref)
			e.pins++
		}
		entries = append(entries, e)
	}
	err := b.prepare(ctx, writes, entries)
	var rev persist.Rev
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
func (b *Backend) prepare(ctx context.Context, writes []persist.Write, entries []*entry) error {
	for i, e := range entries {
		if w := &writes[i]; e != nil && !e.known && (w.Expect != persist.AnyRev || w.Op >= persist.OpAdd) {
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
		var row persist.Row
		if e == nil {
			row = b.volatileRow(w.Ref)
		} else {
			b.expire(e)
			row = e.Row
		}
		if !w.Matches(row.Rev) {
			return persist.ErrConflict
		}
		if setsScore(w) {
			if _, err := w.NewScore(row); err != nil {
				return err
			}
		}
	}
	return nil
}

func setsScore(w *persist.Write) bool {
	return w.Kind.Scored() && w.Op != persist.OpDelete && w.Op != persist.OpCheck
}

func (b *Backend) apply(writes []persist.Write, entries []*entry) persist.Rev {
	b.rev++
	for i, e := range entries {
		w := &writes[i]
		var row persist.Row
		switch {
		case w.Op == persist.OpCheck:
			continue
		case setsScore(w):
			w.Score, _ = w.NewScore(e.Row) // prepare has checked it
			row = persist.Row{Score: w.Score, Rev: b.rev}
			b.scored(e.space)
		case w.Op == persist.OpPut:
			row = persist.Row{Value: w.Value, Schema: w.Schema, Rev: b.rev}
		}
		b.store(e, row)
		if w.Kind.Volatile() {
			b.setLifetime(e, w.TTL)
		}
	}
	return b.rev
}
