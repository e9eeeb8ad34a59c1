// Package file keeps a fleet's catalog in one SQLite file, which several
// servers on one machine have open at once.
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

	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"moudserver/persist/backend/fleet/catalog"
	"moudserver/persist/backend/single/sqlite"
)

const (
	applicationID = 0x6d6f6443 // "modC"
	formatVersion = 1

	// SQLite's own wait for the write lock grows to 100 ms between tries, which
	// lets a busy server starve the others' heartbeats.
	lockPause = 500 * time.Microsecond
)

//go:embed schema.sql
var schema string

// A Driver implements catalog.Driver for one game.
type Driver struct {
	game    string
	readers *pool
	writer  *pool
}

// A pool is a set of connections, with the statements prepared on it.
type pool struct {
	*sql.DB
	statements sync.Map // SQL text to *sql.Stmt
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
	if d.readers, err = openPool(path, "mode=ro&_pragma=busy_timeout(5000)", catalog.Connections); err != nil {
		return nil, err
	}
	d.writer, err = openPool(path, "_txlock=immediate&_pragma=busy_timeout(0)&_pragma=synchronous(full)&_pragma=journal_size_limit(67108864)", 1)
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

func openPool(path, query string, size int) (*pool, error) {
	dsn, err := sqlite.DSN(path, query)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", dsn)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return &pool{DB: db}, nil
}

func (d *Driver) setUp(ctx context.Context) error {
	// The first check keeps a file that is not ours from being touched at all.
	if err := untilFree(ctx, func() error { return checkFormat(ctx, d.writer) }); !errors.Is(err, catalog.ErrEmpty) {
		return err
	}
	err := untilFree(ctx, func() error {
		_, err := d.writer.ExecContext(ctx, "PRAGMA journal_mode = wal")
		return err
	})
	if err != nil {
		return err
	}
	return d.write(ctx, nil, func(tx *sql.Tx, _ []*sql.Stmt) error {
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

func (p *pool) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, ok := p.statements.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	statement, err := p.PrepareContext(ctx, query)
	if err == nil {
		p.statements.Store(query, statement)
	}
	return statement, err
}

// write runs fn in a transaction, with a statement for each query. Only the wait
// for the lock heeds ctx, so the outcome is never in doubt.
func (d *Driver) write(ctx context.Context, queries []string, fn func(*sql.Tx, []*sql.Stmt) error) error {
	statements := make([]*sql.Stmt, len(queries))
	var tx *sql.Tx
	err := untilFree(ctx, func() (err error) {
		for i, query := range queries {
			if statements[i], err = d.writer.prepare(ctx, query); err != nil {
				return err
			}
		}
		tx, err = d.writer.BeginTx(context.Background(), nil)
		return err
	})
	if err != nil {
		return mark(ctx, err)
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	for i, statement := range statements {
		statements[i] = tx.Stmt(statement)
	}
	if err := fn(tx, statements); err != nil {
		return err
	}
	return tx.Commit()
}

// untilFree calls fn until no other server stands in its way, or ctx ends.
func untilFree(ctx context.Context, fn func() error) error {
	for {
		if err := fn(); !busy(err) || ctx.Err() != nil {
			return err
		}
		time.Sleep(rand.N(lockPause))
	}
}

func busy(err error) bool {
	var failure *modernc.Error
	return errors.As(err, &failure) && failure.Code()&0xff == sqlite3.SQLITE_BUSY
}

// mark tells the Backend which errors are worth another attempt.
func mark(ctx context.Context, err error) error {
	if err != nil && (busy(err) || ctx.Err() != nil) {
		return fmt.Errorf("%w: %w", catalog.ErrUnavailable, err)
	}
	return err
}

func now() int64 { return time.Now().UnixMicro() }
