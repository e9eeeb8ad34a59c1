package file

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"moudserver/persist/backend"
	"moudserver/persist/backend/fleet/catalog"
)

// Queries on a space take its game, kind and name, and the time, as ?1 to ?4.
const (
	inSpace = "game = ?1 AND kind = ?2 AND space = ?3"
	live    = "coalesce(expires > ?4, 1)"

	selectRow = "SELECT value, score, schema, rev FROM rows WHERE " + inSpace + " AND " + live + " AND key = ?5"
)

func (d *Driver) args(space backend.Space, more ...any) []any {
	return append([]any{d.game, int64(space.Kind), []byte(space.Name), now()}, more...)
}

// query hands the results of a query to fn.
func (d *Driver) query(ctx context.Context, query string, args []any, fn func(catalog.Results) error) error {
	statement, err := d.readers.Statement(ctx, query)
	if err != nil {
		return classify(ctx, err)
	}
	results, err := statement.QueryContext(ctx, args...)
	if err != nil {
		return classify(ctx, err)
	}
	defer results.Close()
	return classify(ctx, fn(results))
}

func (d *Driver) eachRow(ctx context.Context, query string, args []any, fn func(backend.Row)) error {
	return d.query(ctx, query, args, func(results catalog.Results) error { return catalog.EachRow(results, fn) })
}

// readRow runs a statement shaped like selectRow.
func (d *Driver) readRow(statement *sql.Stmt, ref backend.Ref) (backend.Row, error) {
	row := backend.Row{Key: ref.Key}
	err := statement.QueryRow(d.args(ref.Space, []byte(ref.Key))...).Scan(&row.Value, &row.Score, &row.Schema, (*int64)(&row.Rev))
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return row, err
}

// Read implements catalog.Driver.
func (d *Driver) Read(ctx context.Context, refs []backend.Ref) ([]backend.Row, error) {
	statement, err := d.readers.Statement(ctx, selectRow)
	rows := make([]backend.Row, len(refs))
	for i := 0; i < len(refs) && err == nil; i++ {
		rows[i], err = d.readRow(statement, refs[i])
	}
	return rows, classify(ctx, err)
}

// Scan implements catalog.Driver.
func (d *Driver) Scan(ctx context.Context, space backend.Space, span backend.Span) (rows []backend.Row, err error) {
	terms := catalog.ScanTerms(span)
	query := fmt.Sprintf("SELECT key, %s, score, schema, rev FROM rows WHERE %s AND %s AND key >= ?5 AND key < ?6 ORDER BY key %s LIMIT ?7",
		terms.Value, inSpace, live, terms.Order)
	err = d.eachRow(ctx, query, d.args(space, terms.From, terms.To, span.Limit), func(row backend.Row) { rows = append(rows, row) })
	return rows, err
}

// Count implements catalog.Driver.
func (d *Driver) Count(ctx context.Context, space backend.Space) (int, error) {
	var count int64
	err := d.queryInt(ctx, "SELECT count(*) FROM rows WHERE "+inSpace+" AND "+live, &count, d.args(space)...)
	return int(count), err
}

// Spaces implements catalog.Driver. It steps from each name to the next in the
// index, and so never reads the rows between.
func (d *Driver) Spaces(ctx context.Context, kind backend.Kind) (names []string, err error) {
	const first = "SELECT space FROM rows WHERE game = ?1 AND kind = ?2 AND " + live
	const query = `
		WITH RECURSIVE names(name) AS (
			SELECT (` + first + ` AND space >= ?3 ORDER BY space LIMIT 1)
			UNION ALL
			SELECT (` + first + ` AND space > name ORDER BY space LIMIT 1) FROM names WHERE name IS NOT NULL)
		SELECT name FROM names WHERE name IS NOT NULL`
	err = d.query(ctx, query, d.args(backend.Space{Kind: kind}), func(results catalog.Results) (err error) {
		names, err = catalog.Names(results)
		return err
	})
	return names, err
}

// Scores implements catalog.Driver. Its cursor is a revision, since one server
// writes at a time.
func (d *Driver) Scores(ctx context.Context, space backend.Space, since *catalog.Cursor, report func(backend.Row)) (catalog.Cursor, error) {
	next := catalog.Cursor{Time: time.UnixMicro(now())}
	if err := d.queryInt(ctx, "SELECT next - 1 FROM revisions", &next.Last); err != nil {
		return next, err
	}
	if since == nil {
		return next, d.eachRow(ctx, "SELECT key, NULL, score, 0, rev FROM rows WHERE "+inSpace+" AND "+live, d.args(space), report)
	}
	const changes = `
		SELECT changed, NULL, coalesce(score, 0), 0, coalesce(rev, 0)
		FROM (SELECT DISTINCT key AS changed FROM score_log WHERE ` + inSpace + ` AND rev > ?5)
		LEFT JOIN rows ON ` + inSpace + ` AND key = changed AND ` + live
	return next, d.eachRow(ctx, changes, d.args(space, since.Last), report)
}

func (d *Driver) queryInt(ctx context.Context, query string, into *int64, args ...any) error {
	statement, err := d.readers.Statement(ctx, query)
	if err == nil {
		err = statement.QueryRow(args...).Scan(into)
	}
	return classify(ctx, err)
}
