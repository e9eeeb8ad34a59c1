package file

import (
	"context"
	"database/sql"
	"errors"

	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"moudserver/persist/backend"
	"moudserver/persist/backend/fleet/catalog"
)

const clearRange = "DELETE FROM rows WHERE " + inSpace + " AND key >= ?5 AND key < ?6"

// Bulk implements backend.Bulker. Every other server's writes wait for it.
func (d *Driver) Bulk(ctx context.Context, chunks backend.Chunks, verify func() error) error {
	return d.write(ctx, []string{takeRevisions, clearRange, addRow, putRow, logScore}, func(_ *sql.Tx, prepared statements) error {
		var rev int64
		if err := prepared[takeRevisions].QueryRow(1).Scan(&rev); err != nil {
			return err
		}
		scored, err := catalog.WriteChunks(chunks, func(chunk backend.Chunk) error { return d.writeChunk(prepared, rev, chunk) })
		if err != nil {
			return err
		}
		for space := range scored {
			if _, err := prepared[logScore].Exec(d.args(space, []byte(catalog.AllKeys), rev)...); err != nil {
				return err
			}
		}
		return verify()
	})
}

func (d *Driver) writeChunk(prepared statements, rev int64, chunk backend.Chunk) error {
	for _, prefix := range chunk.Clear {
		terms := catalog.ScanTerms(backend.Span{Prefix: prefix.Key})
		if _, err := prepared[clearRange].Exec(d.args(prefix.Space, terms.From, terms.To)...); err != nil {
			return err
		}
	}
	store := prepared[addRow]
	if chunk.Replace {
		store = prepared[putRow]
	}
	for _, row := range chunk.Rows {
		_, err := store.Exec(d.args(chunk.Space, []byte(row.Key), rev, row.Score, row.Schema, 0, row.Value)...)
		if failure, ok := errors.AsType[*modernc.Error](err); ok && failure.Code() == sqlite3.SQLITE_CONSTRAINT_UNIQUE {
			return backend.ErrConflict
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Dump implements catalog.Driver. One statement sees one moment.
func (d *Driver) Dump(ctx context.Context, visit backend.Visitor) error {
	results, err := d.readers.QueryContext(ctx, "SELECT "+catalog.DumpColumns+" FROM rows WHERE game = ? AND kind < ? ORDER BY kind, space, key",
		d.game, int64(backend.KindLease))
	if err != nil {
		return err
	}
	defer results.Close()
	return catalog.VisitRows(results, visit)
}
