package sqlite

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"modernc.org/sqlite"

	"moudserver/persist/backend"
)

const (
	// copyStep is how many pages Copy takes between one flush and the next. Small
	// flushes keep a server's own from queuing behind a large one.
	copyStep = 1024

	// largeLog is the size of write-ahead log that a writer keeps by itself.
	largeLog = 16 << 20

	shrinkTimeout = 10 * time.Second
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

// Copy writes the pages of the world.sqlite in dir, as they are at one moment, to
// the empty file to. It reports the pages done, and how many there are.
func Copy(ctx context.Context, dir string, to *os.File, progress func(done, total int64)) error {
	dsn, err := DSN(to.Name(), "mode=rw&_pragma=journal_mode(OFF)&_synchronous=OFF")
	if err != nil {
		return err
	}
	return snapshot(dir, func(v *View, _ backend.Rev) error {
		return v.tables.reader.conn.Raw(func(conn any) error {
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
	db, err := OpenPool(path, "mode=rw&_busy_timeout=100&_synchronous=FULL&_pragma=checkpoint_fullfsync(1)", 1)
	if err != nil {
		return
	}
	defer db.Close()
	// A passive checkpoint blocks no writer, and leaves little for the truncating one, which does.
	for began := time.Now(); large() && time.Since(began) < shrinkTimeout; time.Sleep(10 * time.Millisecond) {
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
