package persist

import (
	"context"

	"moudserver/persist/backend"
)

// Bulk is that of Bulker. It then tells every server to read again whatever it has cached.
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

// Vacate returns ErrOpen or ErrInUse while a session holds key. Otherwise it
// clears away any lease that a dead server has left on it.
func (s Store) Vacate(ctx context.Context, key string) error {
	return s.change(ctx, key, true, func(context.Context) ([]backend.Write, error) { return nil, nil })
}
