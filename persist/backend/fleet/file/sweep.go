package file

import (
	"context"
	"database/sql"

	"moudserver/persist/backend/fleet/catalog"
)

// sweepStep is the most rows that a sweep deletes while it holds the lock.
const sweepStep = 2000

// Sweep implements catalog.Driver.
func (d *Driver) Sweep(ctx context.Context) error {
	for query, before := range map[string]int64{
		"DELETE FROM rows WHERE rowid IN (SELECT rowid FROM rows WHERE expires < ? LIMIT ?)":        now(),
		"DELETE FROM score_log WHERE rowid IN (SELECT rowid FROM score_log WHERE at < ? LIMIT ?)":   now() - catalog.LogLifetime.Microseconds(),
		"DELETE FROM notices WHERE id IN (SELECT id FROM notices WHERE at < ? ORDER BY id LIMIT ?)": now() - noticeLifetime.Microseconds(),
	} {
		for deleted := int64(sweepStep); deleted == sweepStep; {
			err := d.write(ctx, nil, func(tx *sql.Tx, _ statements) error {
				result, err := tx.Exec(query, before, sweepStep)
				if err == nil {
					deleted, err = result.RowsAffected()
				}
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
