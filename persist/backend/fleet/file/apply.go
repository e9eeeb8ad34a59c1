package file

import (
	"context"
	"database/sql"

	"moudserver/persist/backend"
	"moudserver/persist/backend/fleet/catalog"
)

// The statements of a group, in the order of applyQueries.
const (
	draw = iota
	look
	put
	remove
	logScore
)

var applyQueries = []string{
	draw: "UPDATE revisions SET next = next + ?1 RETURNING next - ?1",
	look: "SELECT NULL, score, schema, rev FROM rows WHERE " + inSpace + " AND " + live + " AND key = ?5",
	put: `INSERT INTO rows VALUES (?1, ?2, ?3, ?5, ?6, ?7, ?8, ?4 + nullif(?9, 0), ?10)
		ON CONFLICT (game, kind, space, key) DO UPDATE
		SET rev = ?6, score = ?7, schema = ?8, expires = excluded.expires, value = ?10`,
	remove:   "DELETE FROM rows WHERE " + inSpace + " AND key = ?5",
	logScore: "INSERT INTO score_log VALUES (?1, ?2, ?3, ?6, ?5, ?4)",
}

// A group is one call of Apply.
type group struct {
	*Driver
	statements []*sql.Stmt
	answer     catalog.Answer
}

// Apply implements catalog.Driver. A file never loses an answer, so it has no
// use for the operation's id.
func (d *Driver) Apply(ctx context.Context, _ catalog.OperationID, batches [][]backend.Write) (catalog.Answer, error) {
	g := group{Driver: d}
	err := d.write(ctx, applyQueries, func(_ *sql.Tx, statements []*sql.Stmt) error {
		g.statements = statements
		err := statements[draw].QueryRow(len(batches)).Scan((*int64)(&g.answer.Rev))
		for n := 0; n < len(batches) && err == nil; n++ {
			err = g.apply(n, batches[n])
		}
		return err
	})
	return g.answer, err
}

func (g *group) apply(n int, batch []backend.Write) error {
	rows := make([]backend.Row, len(batch)) // as they will be
	failed := false
	for i := range batch {
		w := &batch[i]
		old, err := g.readRow(g.statements[look], w.Ref)
		if err != nil {
			return err
		}
		rows[i] = backend.Row{Rev: g.answer.Rev + backend.Rev(n), Schema: w.Schema}
		if w.Schema == backend.KeepSchema {
			rows[i].Schema = old.Schema
		}
		if rows[i].Score, err = w.NewScore(old); err != nil {
			g.answer.Overflows, failed = append(g.answer.Overflows, n), true
		}
		if !w.Matches(old.Rev) {
			g.answer.Conflicts, failed = append(g.answer.Conflicts, n), true
		}
		g.answer.Scores = append(g.answer.Scores, rows[i].Score)
	}
	for i := 0; i < len(batch) && !failed; i++ {
		if err := g.store(&batch[i], rows[i]); err != nil {
			return err
		}
	}
	return nil
}

func (g *group) store(w *backend.Write, row backend.Row) (err error) {
	key, rev := []byte(w.Key), int64(row.Rev)
	switch w.Op {
	case backend.OpCheck:
		return nil
	case backend.OpDelete:
		_, err = g.statements[remove].Exec(g.args(w.Space, key)...)
	default:
		_, err = g.statements[put].Exec(g.args(w.Space, key, rev, row.Score, row.Schema, catalog.Microseconds(w.TTL), w.Value)...)
	}
	if err == nil && w.Kind.Scored() {
		_, err = g.statements[logScore].Exec(g.args(w.Space, key, rev)...)
	}
	return err
}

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
			err := d.write(ctx, nil, func(tx *sql.Tx, _ []*sql.Stmt) error {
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
