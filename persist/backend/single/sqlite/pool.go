package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	"modernc.org/sqlite"
)

// A commit need not wait for the file's timestamps. Where there is no fdatasync,
// this fails and fsync stays.
func init() { _, _ = sqlite.Fdatasync(true) }

// DSN returns what sql.Open("sqlite", ...) needs to open the file at path, which
// may hold any character, with the given query, such as "mode=ro".
func DSN(path, query string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	// A Windows path needs a slash before its drive.
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: query}).String(), nil
}

// A Pool is a set of connections to one SQLite file, with a cache of prepared
// statements. It is safe for concurrent use.
type Pool struct {
	*sql.DB
	conn       *sql.Conn // if set, every statement is prepared on this one
	statements sync.Map  // SQL text to *sql.Stmt
}

// OpenPool returns a pool of up to size connections. It takes what DSN does, and
// connects only when it is used.
func OpenPool(path, query string, size int) (*Pool, error) {
	dsn, err := DSN(path, query)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", dsn)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return &Pool{DB: db}, nil
}

// pin keeps the statements of a new pool on one connection, so that they can
// begin and end transactions.
func (p *Pool) pin() (err error) {
	p.conn, err = p.Conn(context.Background())
	return err
}

// Statement prepares a query when it is first used. The pool closes it.
func (p *Pool) Statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if cached, ok := p.statements.Load(query); ok {
		return cached.(*sql.Stmt), nil
	}
	prepare := p.PrepareContext
	if p.conn != nil {
		prepare = p.conn.PrepareContext
	}
	stmt, err := prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	if cached, raced := p.statements.LoadOrStore(query, stmt); raced {
		return cached.(*sql.Stmt), stmt.Close()
	}
	return stmt, nil
}

// Close closes the statements and the connections. p may be nil.
func (p *Pool) Close() (err error) {
	if p == nil {
		return nil
	}
	for _, stmt := range p.statements.Range {
		err = errors.Join(err, stmt.(*sql.Stmt).Close())
	}
	if p.conn != nil {
		err = errors.Join(err, p.conn.Close())
	}
	return errors.Join(err, p.DB.Close())
}

// The queries below run without a context: they are short, and the driver starts
// a goroutine for each that has one.

func (p *Pool) exec(query string, args ...any) error {
	stmt, err := p.Statement(context.Background(), query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

// each runs a query, and calls fn after it has scanned each row into dest.
func (p *Pool) each(query string, args, dest []any, fn func() error) error {
	stmt, err := p.Statement(context.Background(), query)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		if err := fn(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// get scans the row of a query into dest, which it leaves alone if there is none.
func (p *Pool) get(query string, args []any, dest ...any) error {
	return p.each(query, args, dest, func() error { return nil })
}
