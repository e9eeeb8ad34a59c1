// Package file is the catalog.Driver for one SQLite file, which the servers of a
// fleet on one machine have open at once.
package file

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

	"moudserver/persist/backend/fleet/catalog"
	"moudserver/persist/backend/single/sqlite"
)

const (
	applicationID = 0x6d6f6443 // "modC"
	formatVersion = 1

	// SQLite's own wait for the write lock grows to 100 ms between tries, which
	// lets a busy server starve the others' heartbeats.
	maxLockDelay = 500 * time.Microsecond
)

//go:embed schema.sql
var schema string

// A Driver implements catalog.Driver for one game.
type Driver struct {
	game    string
	readers *sqlite.Pool
	writer  *sqlite.Pool
}

// Open opens the catalog at path, and creates it if it is missing. If readOnly
// is set it returns catalog.ErrEmpty instead.
func Open(ctx context.Context, path, game string, readOnly bool) (*Driver, error) {
	_, err := os.Stat(path)
	if readOnly && errors.Is(err, os.ErrNotExist) {
		return nil, catalog.ErrEmpty
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, fmt.Errorf("open the catalog: %w", err)
	}
	if !readOnly {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("create the catalog: %w", err)
		}
	}
	d := &Driver{game: game}
	if d.readers, err = sqlite.OpenPool(path, "mode=ro&_pragma=busy_timeout(5000)", catalog.Connections); err != nil {
		return nil, err
	}
	d.writer, err = sqlite.OpenPool(path, "_txlock=immediate&_pragma=busy_timeout(0)&_pragma=synchronous(full)&_pragma=journal_size_limit(67108864)", 1)
	if err != nil {
		return nil, err
	}
	if readOnly {
		err = checkFormat(ctx, d.readers)
	} else {
		err = d.setUp(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the catalog %s: %w", path, err), d.Close())
	}
	return d, nil
}

// creating keeps connections off a new file until it is closed, which would drop their locks.
var creating sync.Mutex

// create makes the file if it is missing. It is its owner's alone, since it will
// hold the secret that signs players' tokens.
func create(path string) error {
	creating.Lock()
	defer creating.Unlock()
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func (d *Driver) setUp(ctx context.Context) error {
	// The first check keeps a file that is not ours from being touched at all.
	if err := retryWhileBusy(ctx, func() error { return checkFormat(ctx, d.writer) }); !errors.Is(err, catalog.ErrEmpty) {
		return err
	}
	err := retryWhileBusy(ctx, func() error {
		_, err := d.writer.ExecContext(ctx, "PRAGMA journal_mode = wal")
		return err
	})
	if err != nil {
		return err
	}
	return d.write(ctx, nil, func(tx *sql.Tx, _ statements) error {
		if err := checkFormat(ctx, tx); !errors.Is(err, catalog.ErrEmpty) {
			return err
		}
		_, err := tx.Exec(fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d", schema, applicationID, formatVersion))
		return err
	})
}

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func checkFormat(ctx context.Context, db querier) error {
	var id, version, tables int
	err := db.QueryRowContext(ctx, "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version").
		Scan(&id, &version, &tables)
	switch {
	case err != nil:
		return err
	case id == 0 && tables == 0:
		return catalog.ErrEmpty
	case id != applicationID:
		return errors.New("it is not a catalog; give the catalog a file of its own, and move saves into it with `data export` and `data import`")
	}
	return catalog.CheckFormat(version, formatVersion)
}

// Close implements catalog.Driver.
func (d *Driver) Close() error { return errors.Join(d.readers.Close(), d.writer.Close()) }

// statements are prepared in one transaction, and found by their SQL text.
type statements map[string]*sql.Stmt

// write runs fn in a transaction, with a statement for each query. Only the wait
// for the lock can be cancelled, so the outcome is never in doubt.
func (d *Driver) write(ctx context.Context, queries []string, fn func(*sql.Tx, statements) error) error {
	prepared := make(statements, len(queries))
	var tx *sql.Tx
	err := retryWhileBusy(ctx, func() (err error) {
		for _, query := range queries {
			if prepared[query], err = d.writer.Statement(ctx, query); err != nil {
				return err
			}
		}
		tx, err = d.writer.BeginTx(context.Background(), nil)
		return err
	})
	if err != nil {
		return classify(ctx, err)
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	for query, statement := range prepared {
		prepared[query] = tx.Stmt(statement)
	}
	if err := fn(tx, prepared); err != nil {
		return err
	}
	return tx.Commit()
}

// retryWhileBusy calls fn until no other server holds the lock that it needs, or ctx ends.
func retryWhileBusy(ctx context.Context, fn func() error) error {
	for {
		if err := fn(); !busy(err) || ctx.Err() != nil {
			return err
		}
		time.Sleep(rand.N(maxLockDelay))
	}
}

func busy(err error) bool { return sqlite.Code(err) == sqlite3.SQLITE_BUSY }

// classify wraps an error in catalog.ErrUnavailable if it is transient.
func classify(ctx context.Context, err error) error {
	if err != nil && (busy(err) || ctx.Err() != nil) {
		return fmt.Errorf("%w: %w", catalog.ErrUnavailable, err)
	}
	return err
}

func now() int64 { return time.Now().UnixMicro() }
