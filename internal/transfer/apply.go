package transfer

import (
	"context"
	"errors"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/sessions"
)

// Apply stores the whole batch or none of it. It refuses a batch that touches a
// key with an open session and, unless overwrite is set, one with a row that exists.
func (b *Batch) Apply(ctx context.Context, db *persist.DB, overwrite bool, progress Progress) error {
	// Leases and conflicts are checked again under the backend's lock. Checking first
	// keeps running servers from waiting on an import that is bound to fail.
	err := b.eachLeased(ctx, db, func(it *item, holder sessions.Holder) error {
		store, err := sessions.Of(db).Store(holder.Store)
		if err == nil {
			err = store.Vacate(ctx, holder.Key)
		}
		return atLine(it.line, err)
	})
	if err == nil && !overwrite {
		err = b.checkConflicts(ctx, db.Backend(), progress)
	}
	if err != nil {
		return err
	}

	var done int64
	chunks := inChunks(overwrite, func(add backend.Visitor) error {
		return b.each(func(it *item) error {
			done++
			progress("writing", done, b.Count)
			stored, err := b.value(it)
			if err := errors.Join(err, context.Cause(ctx)); err != nil {
				return err
			}
			return add(it.Space, backend.Row{Key: it.Key, Value: stored, Score: it.score, Schema: it.schema})
		})
	})
	err = db.Bulk(ctx, chunks, func() error {
		return b.eachLeased(ctx, db, func(it *item, _ sessions.Holder) error {
			return it.errorf("was loaded by a session during the import")
		})
	})
	if errors.Is(err, backend.ErrConflict) {
		if conflict := b.checkConflicts(ctx, db.Backend(), progress); conflict != nil {
			return conflict
		}
	}
	return err
}

// eachLeased calls fn once for each leased key that the batch has a row for.
func (b *Batch) eachLeased(ctx context.Context, db *persist.DB, fn func(*item, sessions.Holder) error) error {
	holders, err := sessions.Of(db).Holders(ctx)
	if err != nil || len(holders) == 0 {
		return err
	}
	held := make(map[[2]string]sessions.Holder, len(holders))
	for _, holder := range holders {
		held[[2]string{holder.Store, holder.Key}] = holder
	}
	return b.each(func(it *item) error {
		if !it.Kind.OfSave() {
			return nil
		}
		address, err := addressOf(it.Ref)
		key := [2]string{address.Store, address.Key}
		if holder, ok := held[key]; ok {
			delete(held, key)
			return fn(it, holder)
		}
		return err
	})
}
