package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	codes "modernc.org/sqlite/lib"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
)

// rebuildAfter is how many changes a View takes from the journal before it drops
// those that have been folded since.
const rebuildAfter = 1 << 18

// A View reads a world.sqlite, journal included, whether or not a server runs on
// it. It writes nothing and takes no lock. It implements journal.Source.
type View struct {
	mu     sync.Mutex
	tables tables // its reader is pinned

	rows    *journal.Backend // the journal's changes over the tables
	from    backend.Rev      // rows holds the groups after this revision...
	through backend.Rev      // ...up to this one
	changes int              // how many rows those groups hold
}

// OpenView opens the file in dir for reading. Each call on the view sees what
// is durable at that moment. The error wraps fs.ErrNotExist if nothing has been saved there.
func OpenView(dir string) (*View, error) {
	v := &View{tables: tables{path: filepath.Join(dir, FileName)}}
	if err := v.open(); err != nil {
		return nil, errors.Join(explain(v.tables.path, err), v.Close())
	}
	return v, nil
}

func (v *View) open() (err error) {
	path := v.tables.path
	if _, err := os.Stat(path); err != nil {
		return err
	}
	if v.tables.reader, err = openReaders(path); err != nil {
		return err
	}
	blank, err := checkFormat(v.tables.reader, path)
	if Code(err) == codes.SQLITE_READONLY {
		// There is no log, so no server is running, and the folder does not let one be made.
		_ = v.tables.reader.Close()
		if v.tables.reader, err = OpenPool(path, withoutLog+readerOptions, 1); err != nil {
			return err
		}
		blank, err = checkFormat(v.tables.reader, path)
	}
	if err != nil {
		return err
	}
	if blank {
		return fmt.Errorf("it is empty: %w", fs.ErrNotExist)
	}
	return v.tables.reader.pin()
}

// begin starts a transaction, and brings v.rows up to it.
func (v *View) begin() error {
	err := v.tables.reader.exec("BEGIN")
	if err == nil {
		if err = v.catchUp(); err != nil {
			v.end()
		}
	}
	return explain(v.tables.path, err)
}

func (v *View) end() {
	_ = v.tables.reader.exec("ROLLBACK") // nothing was written, so nothing can be lost
}

func (v *View) catchUp() error {
	folded, err := v.tables.folded()
	if err != nil {
		return err
	}
	if v.rows == nil || folded > v.through || folded > v.from && v.changes > rebuildAfter {
		if err := v.closeRows(); err != nil {
			return err
		}
		v.rows, v.from, v.through, v.changes = journal.Scratch(&v.tables, backend.Options{}), folded, folded, 0
	}
	_, err = v.tables.replay(v.through, func(last backend.Rev, changes []journal.Change) {
		v.rows.Restore(changes)
		v.through = last
		v.changes += len(changes)
	})
	return err
}

// inTransaction runs read on what is durable at this moment.
func inTransaction[T any](v *View, read func() (T, error)) (result T, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.begin(); err != nil {
		return result, err
	}
	defer v.end()
	return read()
}

// Read implements journal.Source.
func (v *View) Read(ctx context.Context, ref backend.Ref) (backend.Row, error) {
	return inTransaction(v, func() (backend.Row, error) { return v.rows.Read(ctx, ref) })
}

// Scan implements journal.Source.
func (v *View) Scan(ctx context.Context, space backend.Space, span backend.Span) ([]backend.Row, error) {
	return inTransaction(v, func() ([]backend.Row, error) { return v.rows.Scan(ctx, space, span) })
}

// Spaces implements journal.Source.
func (v *View) Spaces(ctx context.Context, kind backend.Kind) ([]string, error) {
	return inTransaction(v, func() ([]string, error) { return v.rows.Spaces(ctx, kind) })
}

func (v *View) closeRows() error {
	if v.rows == nil {
		return nil
	}
	return v.rows.Close()
}

// Close implements journal.Source.
func (v *View) Close() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return explain(v.tables.path, errors.Join(v.closeRows(), v.tables.reader.Close()))
}
