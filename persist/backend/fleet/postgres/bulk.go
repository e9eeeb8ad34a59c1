package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"moudserver/persist/backend"
	"moudserver/persist/backend/fleet/catalog"
)

const (
	// A long statement must outlast the role's timeout, and walk the index whatever the statistics say.
	longSettings = `SET LOCAL statement_timeout = 0; SET LOCAL jit = off;
		SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off;`

	// A client that is suspended must not keep its locks for ever.
	bulkSettings = longSettings + `SET LOCAL idle_in_transaction_session_timeout = '1min';
		SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`

	clearRows = `
		DELETE FROM moud.rows WHERE ctid = ANY (ARRAY(
			SELECT r.ctid FROM unnest($2::smallint[], $3::bytea[], $4::bytea[], $5::bytea[]) AS c(kind, space, low, high), LATERAL (
				SELECT ctid FROM moud.rows
				WHERE game = $1 AND kind = c.kind AND space = c.space AND key >= c.low AND key < c.high OFFSET 0) r))`

	addRows = `
		INSERT INTO moud.rows
		SELECT $1, $2, $3, key, nextval('moud.revisions'), score, schema, NULL, value
		FROM unnest($4::bytea[], $5::float8[], $6::integer[], $7::bytea[]) AS w(key, score, schema, value)`

	// The revision is taken again once the row is locked, so that it is above the row's last.
	putRows = addRows + `
		ON CONFLICT (game, kind, space, key) DO UPDATE
		SET rev = nextval('moud.revisions'), score = excluded.score, schema = excluded.schema, value = excluded.value`

	uniqueViolation = "23505"
)

// Bulk implements backend.Bulker. Until its last moment it locks only the rows
// that it writes, so servers that use other keys are not held up.
func (d *Driver) Bulk(ctx context.Context, chunks backend.Chunks, verify func() error) error {
	tx, err := d.pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx) //nolint:errcheck // does nothing after Commit
	if _, err := tx.Exec(ctx, bulkSettings); err != nil {
		return err
	}
	scored, err := catalog.WriteChunks(chunks, func(chunk backend.Chunk) error { return d.writeChunk(ctx, tx, chunk) })
	if err != nil {
		return err
	}
	var last pgx.Batch
	for space := range scored {
		last.Queue("INSERT INTO moud.score_log (game, kind, space, keys) VALUES ($1, $2, $3, $4)",
			d.game, int16(space.Kind), []byte(space.Name), [][]byte{[]byte(catalog.AllKeys)})
	}
	// A writer that checked its revisions before this lock has finished, and any other will see ours.
	last.Queue("SELECT pg_advisory_xact_lock($1)", lockID("game", d.game))
	if err := tx.SendBatch(ctx, &last).Close(); err != nil {
		return err
	}
	if err := verify(); err != nil {
		return err
	}
	if err := tx.Commit(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("%w: %w", backend.ErrUncertain, err)
	}
	return nil
}

func (d *Driver) writeChunk(ctx context.Context, tx pgx.Tx, chunk backend.Chunk) error {
	if len(chunk.Clear) > 0 {
		var c columns
		var ends [][]byte
		for _, prefix := range chunk.Clear {
			c.addRef(prefix)
			ends = append(ends, catalog.ScanTerms(backend.Span{Prefix: prefix.Key}).To)
		}
		if _, err := tx.Exec(ctx, clearRows, d.game, c.kind, c.space, c.key, ends); err != nil {
			return err
		}
	}
	var c columns
	for _, row := range chunk.Rows {
		c.key, c.value = append(c.key, []byte(row.Key)), append(c.value, row.Value)
		c.score, c.schema = append(c.score, row.Score), append(c.schema, int32(row.Schema))
	}
	query := addRows
	if chunk.Replace {
		query = putRows
	}
	_, err := tx.Exec(ctx, query, d.game, int16(chunk.Space.Kind), []byte(chunk.Space.Name), c.key, c.score, c.schema, c.value)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == uniqueViolation {
		return backend.ErrConflict
	}
	return err
}

// Dump implements catalog.Driver. One statement sees one moment.
func (d *Driver) Dump(ctx context.Context, visit backend.Visitor) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return pgx.BeginTxFunc(ctx, d.pool, pgx.TxOptions{AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, longSettings); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, "SELECT "+catalog.DumpColumns+" FROM moud.rows WHERE game = $1 AND kind < $2 ORDER BY kind, space, key",
			d.game, int16(backend.KindLease))
		defer rows.Close()
		err := catalog.VisitRows(rows, visit)
		if err != nil {
			cancel() // or Close would read the rest
		}
		return err
	})
}
