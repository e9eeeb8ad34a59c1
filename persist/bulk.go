package persist

import (
	"context"

	"moudserver/persist/backend"
)

// Bulk stores chunks as backend.Bulker does, and then tells every server to read again whatever it has cached.
func (db *DB) Bulk(ctx context.Context, chunks backend.Chunks, verify func() error) error {
	if db.bulker == nil {
		return backend.ErrNoBulk
	}
	if err := db.bulker.Bulk(ctx, chunks, verify); err != nil {
		return err
	}
	if err := db.backend.Notify(context.WithoutCancel(ctx), backend.Notice{}); err != nil {
		db.Log().Warn("the rows are stored, but running servers could not be told; restart them", "error", err)
	}
	return nil
}
