package sqlite

import (
	"context"
	"strings"

	"moudserver/persist/backend"
)

// tables reads the rows that have been folded. It implements journal.Source.
type tables struct {
	path   string
	reader *Pool
}

func tableOf(kind backend.Kind) string {
	if kind.Scored() {
		return "scores"
	}
	return "entries"
}

// Read implements journal.Source.
func (t *tables) Read(_ context.Context, ref backend.Ref) (backend.Row, error) {
	const where = " WHERE kind = ? AND store = ? AND key = ?"
	row := backend.Row{Key: ref.Key}
	args := []any{int64(ref.Kind), ref.Name, ref.Key}
	var err error
	if ref.Kind.Scored() {
		err = t.reader.get("SELECT rev, score FROM scores"+where, args, (*int64)(&row.Rev), &row.Score)
	} else {
		err = t.reader.get("SELECT rev, schema, CAST(value AS BLOB) FROM entries"+where, args, (*int64)(&row.Rev), &row.Schema, &row.Value)
	}
	return row, explain(t.path, err)
}

// Scan implements journal.Source.
func (t *tables) Scan(_ context.Context, space backend.Space, span backend.Span) ([]backend.Row, error) {
	var row backend.Row
	var columns string
	var dest []any
	switch {
	case span.KeysOnly:
		row.Rev = backend.AnyRev // so that it exists
		columns, dest = "key", []any{&row.Key}
	case space.Kind.Scored():
		columns, dest = "key, rev, score", []any{&row.Key, (*int64)(&row.Rev), &row.Score}
	default:
		columns, dest = "key, rev, schema, CAST(value AS BLOB)", []any{&row.Key, (*int64)(&row.Rev), &row.Schema, &row.Value}
	}

	low, high := span.Bounds()
	query := "SELECT " + columns + " FROM " + tableOf(space.Kind) + " WHERE kind = ? AND store = ? AND key >= ?"
	args := []any{int64(space.Kind), space.Name, low}
	if high != "" {
		query, args = query+" AND key < ?", append(args, high)
	}
	query += " ORDER BY key"
	if span.Reverse {
		query += " DESC"
	}

	var rows []backend.Row
	// A bare parameter as the limit would have SQLite plan the query again each time.
	err := t.reader.each(query+" LIMIT ? + 0", append(args, span.Limit), dest, func() error {
		rows = append(rows, row)
		return nil
	})
	return rows, explain(t.path, err)
}

// Exceeds implements journal.Disk.
func (t *tables) Exceeds(space backend.Space, rows int) (more bool, err error) {
	query := "SELECT true FROM " + tableOf(space.Kind) + " WHERE kind = ? AND store = ? LIMIT 1 OFFSET ? + 0"
	err = t.reader.get(query, []any{int64(space.Kind), space.Name, rows}, &more)
	return more, explain(t.path, err)
}

// spacesQuery steps through the index from one name to the next, so its time does
// not grow with the number of rows.
const spacesQuery = `
WITH RECURSIVE names (name) AS (
	SELECT min(store) FROM $table WHERE kind = ?1
	UNION ALL
	SELECT (SELECT min(store) FROM $table WHERE kind = ?1 AND store > name) FROM names WHERE name IS NOT NULL
)
SELECT name FROM names WHERE name IS NOT NULL`

// Spaces implements journal.Source.
func (t *tables) Spaces(_ context.Context, kind backend.Kind) ([]string, error) {
	var name string
	var names []string
	err := t.reader.each(strings.ReplaceAll(spacesQuery, "$table", tableOf(kind)), []any{int64(kind)}, []any{&name}, func() error {
		names = append(names, name)
		return nil
	})
	return names, explain(t.path, err)
}

// Close implements journal.Source. It does nothing: a File or a View owns the reader.
func (t *tables) Close() error { return nil }
