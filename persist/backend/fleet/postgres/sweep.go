package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"moudserver/persist/backend/fleet/catalog"
)

// A step deletes a bounded number of rows, and never waits for a lock, so that
// it cannot deadlock with a writer or with another server's sweep.
const sweepStep = `
	WITH expired AS (
		DELETE FROM moud.rows WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM moud.rows WHERE game = $1 AND expires < statement_timestamp() LIMIT 2000 FOR UPDATE SKIP LOCKED))
		RETURNING 1
	), logged AS (
		DELETE FROM moud.score_log WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM moud.score_log WHERE at < statement_timestamp() - $2::interval LIMIT 2000 FOR UPDATE SKIP LOCKED))
		RETURNING 1
	), gone AS (
		DELETE FROM moud.writers WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM moud.writers WHERE at < statement_timestamp() - interval '1 day' FOR UPDATE SKIP LOCKED))
	)
	SELECT greatest((SELECT count(*) FROM expired), (SELECT count(*) FROM logged)) = 2000`

// Sweep implements catalog.Driver.
func (d *Driver) Sweep(ctx context.Context) error {
	return d.withConn(ctx, func(conn *pgx.Conn) (err error) {
		for more := true; more && err == nil; {
			err = conn.QueryRow(ctx, sweepStep, d.game, catalog.LogLifetime).Scan(&more)
		}
		return err
	})
}
