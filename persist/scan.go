package persist

import (
	"context"

	"moudserver/persist/backend"
)

// Visit calls fn with each row of a span, whatever its Limit, until fn returns
// false. It reads a page at a time, so the rows are not those of one moment.
func (db *DB) Visit(ctx context.Context, space backend.Space, span backend.Span, fn func(backend.Row) bool) error {
	for span.Limit = 1000; ; {
		rows, err := db.backend.Scan(ctx, space, span)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if span.After = row.Key; !fn(row) {
				return nil
			}
		}
		if len(rows) < span.Limit {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

// ScanAll returns every row of a span, whatever its Limit.
func (db *DB) ScanAll(ctx context.Context, space backend.Space, span backend.Span) (all []backend.Row, err error) {
	err = db.Visit(ctx, space, span, func(row backend.Row) bool {
		all = append(all, row)
		return true
	})
	return all, err
}
