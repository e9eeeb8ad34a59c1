package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"moudserver/persist/backend"
	"moudserver/persist/backend/fleet/catalog"
)

const live = "coalesce(expires > statement_timestamp(), true)"

// Read implements catalog.Driver.
func (d *Driver) Read(ctx context.Context, refs []backend.Ref) ([]backend.Row, error) {
	var c columns
	found := make([]backend.Row, len(refs))
	for i, ref := range refs {
		c.addRef(ref)
		found[i].Key = ref.Key
	}
	return found, d.withConn(ctx, func(conn *pgx.Conn) error {
		var n int
		var row backend.Row
		rows, _ := conn.Query(ctx, "SELECT * FROM moud.read($1, $2, $3, $4)", d.game, c.kind, c.space, c.key)
		_, err := pgx.ForEachRow(rows, []any{&n, &row.Value, &row.Score, &row.Schema, (*int64)(&row.Rev)}, func() error {
			row.Key = refs[n-1].Key
			found[n-1] = row
			return nil
		})
		return err
	})
}

// Scan implements catalog.Driver.
func (d *Driver) Scan(ctx context.Context, space backend.Space, span backend.Span) (found []backend.Row, err error) {
	terms := catalog.ScanTerms(span)
	err = d.withConn(ctx, func(conn *pgx.Conn) error {
		rows, _ := conn.Query(ctx, fmt.Sprintf(`
			SELECT key, %s::bytea, score, schema, rev FROM moud.rows
			WHERE game = $1 AND kind = $2 AND space = $3 AND key >= $4 AND key < $5 AND %s
			ORDER BY key %s LIMIT $6`, terms.Value, live, terms.Order),
			d.game, int16(space.Kind), []byte(space.Name), terms.From, terms.To, span.Limit)
		defer rows.Close()
		return catalog.EachRow(rows, func(row backend.Row) { found = append(found, row) })
	})
	return found, err
}

// Count implements catalog.Driver.
func (d *Driver) Count(ctx context.Context, space backend.Space) (count int, err error) {
	err = d.withConn(ctx, func(conn *pgx.Conn) error {
		return conn.QueryRow(ctx, "SELECT count(*) FROM moud.rows WHERE game = $1 AND kind = $2 AND space = $3 AND "+live,
			d.game, int16(space.Kind), []byte(space.Name)).Scan(&count)
	})
	return count, err
}

// Spaces implements catalog.Driver. It steps from each name to the next in the
// index, and so never reads the rows between.
func (d *Driver) Spaces(ctx context.Context, kind backend.Kind) (names []string, err error) {
	err = d.withConn(ctx, func(conn *pgx.Conn) error {
		rows, _ := conn.Query(ctx, `
			WITH RECURSIVE names(name) AS (
				(SELECT space FROM moud.rows WHERE game = $1 AND kind = $2 AND `+live+` ORDER BY space LIMIT 1)
				UNION ALL
				SELECT (SELECT space FROM moud.rows WHERE game = $1 AND kind = $2 AND space > name AND `+live+` ORDER BY space LIMIT 1)
				FROM names WHERE name IS NOT NULL)
			SELECT name FROM names WHERE name IS NOT NULL`, d.game, int16(kind))
		defer rows.Close()
		names, err = catalog.Names(rows)
		return err
	})
	return names, err
}

// Scores implements catalog.Driver. The cursor is taken before the scores are
// read, so a change between the two is reported again next time.
func (d *Driver) Scores(ctx context.Context, space backend.Space, since *catalog.Cursor, report func(backend.Row)) (next catalog.Cursor, err error) {
	kind, name := int16(space.Kind), []byte(space.Name)
	each := func(rows pgx.Rows) error { return catalog.EachRow(rows, report) }
	var batch pgx.Batch
	batch.Queue("SELECT * FROM moud.score_cursor($1, $2, $3)", d.game, kind, name).QueryRow(func(row pgx.Row) error {
		return row.Scan(&next.Last, &next.Pending, &next.Time)
	})
	if since == nil {
		batch.Queue("SELECT key, value, score, schema, rev FROM moud.rows WHERE game = $1 AND kind = $2 AND space = $3",
			d.game, kind, name).Query(each)
	} else {
		batch.Queue("SELECT _key, NULL::bytea, _score, 0, _rev FROM moud.score_changes($1, $2, $3, $4, $5)",
			d.game, kind, name, since.Last, since.Pending).Query(each)
	}
	err = d.withConn(ctx, func(conn *pgx.Conn) error { return conn.SendBatch(ctx, &batch).Close() })
	return next, err
}
