package transfer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"moudserver/internal/jsontext"
	"moudserver/persist/backend/single/sqlite"
)

const sqliteMagic = "SQLite format 3\x00"

// Moud keeps ordered stores and leaderboards among its stores, under these prefixes.
const (
	moudOrdered  = "ordered:"
	moudReserved = "moud:"
)

// readMoud reads a copy of the database in, and of the log beside path, since
// SQLite changes a database's files even when it only reads them.
func (r *reader) readMoud(ctx context.Context, in io.Reader, path string) error {
	work, err := os.MkdirTemp("", "moudserver-import-")
	if err != nil {
		return spillError(err)
	}
	defer os.RemoveAll(work)
	copied := filepath.Join(work, "moud.db")
	if err := copyTo(copied, in); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if log, err := os.Open(path + "-wal"); err == nil {
		if err := errors.Join(copyTo(copied+"-wal", log), log.Close()); err != nil {
			return err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	dsn, err := sqlite.DSN(copied, "mode=rw")
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := checkMoud(ctx, db); err != nil {
		return err
	}
	return r.readEntries(ctx, db)
}

func copyTo(path string, in io.Reader) error {
	file, err := createPrivate(path)
	if err != nil {
		return spillError(err)
	}
	_, err = io.Copy(file, in)
	return errors.Join(err, file.Close())
}

func checkMoud(ctx context.Context, db *sql.DB) error {
	var ours, entries, leases bool
	err := db.QueryRowContext(ctx, `SELECT
		EXISTS (SELECT 1 FROM sqlite_schema WHERE name IN ('folded', 'revisions')),
		EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'entries'),
		EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'leases')`).Scan(&ours, &entries, &leases)
	switch {
	case err != nil:
		return err
	case ours:
		return errors.New("it is a world.sqlite, a backup or a catalog; run `moudserver data export` on it, and import that")
	case !entries:
		return errors.New("it is a SQLite database with no table of entries, so it is not a moud.db; if it is, put its -wal file beside it")
	case !leases:
		return nil
	}
	var store, key string
	err = db.QueryRowContext(ctx, "SELECT store, key FROM leases WHERE expires > ?", time.Now().UnixMilli()).Scan(&store, &key)
	if err == nil {
		return fmt.Errorf("key %q of store %q has a session open in Moud; stop Moud, or wait a minute if it has crashed", key, store)
	} else if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

func (r *reader) readEntries(ctx context.Context, db *sql.DB) error {
	rows, err := db.QueryContext(ctx, "SELECT store, key, value FROM entries")
	if err != nil {
		return err
	}
	defer rows.Close()
	reserved := map[string]bool{}
	for rows.Next() {
		var store, key string
		var text []byte
		if err := rows.Scan(&store, &key, &text); err != nil {
			return err
		}
		r.Progress("reading", r.batch.Count, 0)
		if err := r.addEntry(store, key, text); err != nil {
			return fmt.Errorf("in the entry %q of %q: %w", key, store, err)
		}
		if strings.HasPrefix(store, moudReserved) {
			reserved[store] = true
		}
	}
	if len(reserved) > 0 {
		r.note("Moud's leaderboards are kept as ordered stores, for a script to copy into boards: %q", slices.Sorted(maps.Keys(reserved)))
	}
	return rows.Err()
}

func (r *reader) addEntry(store, key string, text []byte) error {
	in := jsontext.NewScanner(text)
	score := in.Number()
	isScore := in.End() == nil
	name, ordered := strings.CutPrefix(store, moudOrdered)
	rest, reserved := strings.CutPrefix(store, moudReserved)
	switch {
	case isScore && (ordered || reserved):
		return r.addScore(Address{Role: RoleOrdered, Store: name, Key: key}, score)
	case ordered:
		return errors.New("an ordered store holds only finite numbers")
	case reserved:
		name = "moud-" + rest
	}
	return r.addForeign(Address{Role: RoleSave, Store: name, Key: key}, 0, text)
}
