package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"modernc.org/sqlite"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
)

const (
	// copyStep is how many pages Copy takes between one flush and the next. Small
	// flushes keep a server's own from queuing behind a large one.
	copyStep = 1024

	// largeLog is the size of write-ahead log that a writer keeps by itself.
	largeLog = 16 << 20

	shrinkPatience = 10 * time.Second
)

// snapshot calls fn with a view of dir whose connection sees one moment throughout.
func snapshot(dir string, fn func(v *View, folded backend.Rev) error) error {
	v, err := OpenView(dir)
	if err != nil {
		return err
	}
	defer ShrinkLog(v.tables.path)
	defer v.Close() //nolint:errcheck // it wrote nothing
	if err := v.tables.reader.exec("BEGIN"); err != nil {
		return explain(v.tables.path, err)
	}
	defer v.end()
	folded, err := v.tables.folded()
	if err != nil {
		return explain(v.tables.path, err)
	}
	return fn(v, folded)
}

// ShrinkLog empties the write-ahead log that a long read or write has let a database grow.
// If it cannot, the writer will after its next few commits.
func ShrinkLog(path string) {
	large := func() bool {
		info, err := os.Stat(path + "-wal")
		return err == nil && info.Size() > largeLog
	}
	if !large() {
		return
	}
	db, err := openDB(path, "mode=rw&_busy_timeout=100&_synchronous=FULL&_pragma=checkpoint_fullfsync(1)")
	if err != nil {
		return
	}
	defer db.Close()
	// A passive checkpoint holds up no writer, and leaves little for the last, which does.
	for began := time.Now(); large() && time.Since(began) < shrinkPatience; time.Sleep(10 * time.Millisecond) {
		var busy bool // the writer is making a checkpoint of its own
		var pages, merged int
		err := db.QueryRow("PRAGMA wal_checkpoint(PASSIVE)").Scan(&busy, &pages, &merged)
		if err != nil || pages-merged > copyStep {
			return // another long read is under way
		}
		if !busy {
			_, _ = db.Exec("PRAGMA wal_checkpoint(TRUNCATE)") // the size tells whether it worked
		}
	}
}

// Dump visits every row of the world.sqlite in dir as it is at one moment, journal
// included, whether or not a server runs on it.
func Dump(dir string, visit backend.Visitor) error {
	return snapshot(dir, func(v *View, folded backend.Rev) error {
		newer, err := v.tables.journalRows(folded)
		if err != nil {
			return explain(v.tables.path, err)
		}
		m := merger{newer: newer, visit: visit}
		for kind := backend.KindSave; kind <= backend.KindSystem && err == nil; kind++ {
			err = v.tables.eachOfKind(kind, m.stored)
		}
		if code(err) != 0 {
			return explain(v.tables.path, err)
		}
		for err == nil && len(m.newer) > 0 {
			err = m.next(0)
		}
		return err
	})
}

// journalRows returns the last change to each row since a revision, in order.
func (t *tables) journalRows(since backend.Rev) ([]journal.Change, error) {
	rows := map[backend.Ref]journal.Change{}
	_, err := t.replay(since, func(_ backend.Rev, changes []journal.Change) {
		for _, change := range changes {
			ref := change.Space.Ref(change.Key)
			if earlier, ok := rows[ref]; ok && change.Schema == backend.KeepSchema {
				change.Schema = earlier.Schema
			}
			rows[ref] = change
		}
	})
	return slices.SortedFunc(maps.Values(rows), func(a, b journal.Change) int {
		return a.Space.Ref(a.Key).Compare(b.Space.Ref(b.Key))
	}), err
}

func (t *tables) eachOfKind(kind backend.Kind, visit backend.Visitor) error {
	space := backend.Space{Kind: kind}
	var row backend.Row
	var name sql.RawBytes
	columns, dest := "schema, CAST(value AS BLOB)", []any{&name, &row.Key, (*int64)(&row.Rev), &row.Schema, &row.Value}
	if kind.Scored() {
		columns, dest = "score", append(dest[:3], &row.Score)
	}
	query := "SELECT store, key, rev, " + columns + " FROM " + tableOf(kind) + " WHERE kind = ? ORDER BY store, key"
	return t.reader.each(query, []any{int64(kind)}, dest, func() error {
		if string(name) != space.Name {
			space.Name = string(name)
		}
		return visit(space, row)
	})
}

// A merger lays the journal's rows over those of the tables.
type merger struct {
	newer []journal.Change
	visit backend.Visitor
}

func (m *merger) stored(space backend.Space, row backend.Row) error {
	for len(m.newer) > 0 {
		order := m.newer[0].Space.Ref(m.newer[0].Key).Compare(space.Ref(row.Key))
		if order == 0 {
			return m.next(row.Schema)
		} else if order > 0 {
			break
		}
		if err := m.next(0); err != nil {
			return err
		}
	}
	return m.visit(space, row)
}

// next visits the first of the journal's rows, unless that is a removal.
func (m *merger) next(storedSchema int) error {
	change := m.newer[0]
	m.newer = m.newer[1:]
	if !change.Exists() {
		return nil
	}
	if change.Schema == backend.KeepSchema {
		change.Schema = storedSchema
	}
	return m.visit(change.Space, change.Row)
}

// Copy writes the pages of the world.sqlite in dir, as they are at one moment, to
// the empty file to. It reports the pages done, and how many there are.
func Copy(ctx context.Context, dir string, to *os.File, progress func(done, total int64)) error {
	dsn, err := DSN(to.Name(), "mode=rw&_pragma=journal_mode(OFF)&_synchronous=OFF")
	if err != nil {
		return err
	}
	return snapshot(dir, func(v *View, _ backend.Rev) error {
		return v.conn.Raw(func(conn any) error {
			backup, err := conn.(interface {
				NewBackup(string) (*sqlite.Backup, error)
			}).NewBackup(dsn)
			if err != nil {
				return err
			}
			for more := true; more && err == nil; {
				more, err = backup.Step(copyStep)
				progress(int64(backup.PageCount()-backup.Remaining()), int64(backup.PageCount()))
				err = errors.Join(err, to.Sync(), context.Cause(ctx))
			}
			return explain(to.Name(), cmp.Or(err, backup.Finish()))
		})
	})
}
