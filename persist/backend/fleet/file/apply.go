package file

import (
	"context"
	"database/sql"

	"moudserver/persist/backend"
	"moudserver/persist/backend/fleet/catalog"
)

// The statements of a group.
const (
	takeRevisions = "UPDATE revisions SET next = next + ?1 RETURNING next - ?1"
	selectOld     = "SELECT NULL, score, schema, rev FROM rows WHERE " + inSpace + " AND " + live + " AND key = ?5"
	addRow        = "INSERT INTO rows VALUES (?1, ?2, ?3, ?5, ?6, ?7, ?8, ?4 + nullif(?9, 0), ?10)"
	putRow        = addRow + ` ON CONFLICT (game, kind, space, key) DO UPDATE
		SET rev = ?6, score = ?7, schema = ?8, expires = excluded.expires, value = ?10`
	deleteRow = "DELETE FROM rows WHERE " + inSpace + " AND key = ?5"
	logScore  = "INSERT INTO score_log VALUES (?1, ?2, ?3, ?6, ?5, ?4)"
)

// A group is one call of Apply.
type group struct {
	*Driver
	prepared statements
	answer   catalog.Answer
}

// Apply implements catalog.Driver. A file never loses an answer, so it has no
// use for the operation's id.
func (d *Driver) Apply(ctx context.Context, _ catalog.OperationID, batches [][]backend.Write) (catalog.Answer, error) {
	g := group{Driver: d}
	err := d.write(ctx, []string{takeRevisions, selectOld, putRow, deleteRow, logScore}, func(_ *sql.Tx, prepared statements) error {
		g.prepared = prepared
		err := prepared[takeRevisions].QueryRow(len(batches)).Scan((*int64)(&g.answer.Rev))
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
		old, err := g.readRow(g.prepared[selectOld], w.Ref)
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
		_, err = g.prepared[deleteRow].Exec(g.args(w.Space, key)...)
	default:
		_, err = g.prepared[putRow].Exec(g.args(w.Space, key, rev, row.Score, row.Schema, catalog.Microseconds(w.TTL), w.Value)...)
	}
	if err == nil && w.Kind.Scored() {
		_, err = g.prepared[logScore].Exec(g.args(w.Space, key, rev)...)
	}
	return err
}
