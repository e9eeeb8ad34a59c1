// Package postgres is the catalog.Driver for PostgreSQL, on which a fleet can span
// machines. Every call is one round trip and leaves nothing behind in its session,
// so that a pooler in transaction mode can carry it.
package postgres

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"moudserver/persist/backend/fleet/catalog"
)

// formatVersion is the layout in schema.sql.
const formatVersion = 1

//go:embed schema.sql
var schema string

// A Driver implements catalog.Driver for one game.
type Driver struct {
	pool     *pgxpool.Pool
	listener *pgx.ConnConfig
	game     string
}

// Open connects to the database at url, and creates the catalog's tables if
// they are missing. If readOnly is set it returns catalog.ErrEmpty instead.
// No error holds the password.
func Open(ctx context.Context, url, game string, readOnly bool) (*Driver, error) {
	config, listener, err := parse(url)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	d := &Driver{pool: pool, listener: listener, game: game}
	if err := d.setUp(ctx, readOnly); err != nil {
		pool.Close()
		return nil, fmt.Errorf("open the catalog: %w", err)
	}
	return d, nil
}

func (d *Driver) setUp(ctx context.Context, readOnly bool) error {
	tx, err := d.pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx) //nolint:errcheck // undoes nothing that matters
	if err := checkFormat(ctx, tx); readOnly || !errors.Is(err, catalog.ErrEmpty) {
		return err
	}
	// Servers that start together take turns, and all but the first find the work done.
	if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", lockID("schema")); err != nil {
		return err
	}
	if err := checkFormat(ctx, tx); !errors.Is(err, catalog.ErrEmpty) {
		return err
	}
	if _, err := tx.Exec(ctx, schema); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

func checkFormat(ctx context.Context, tx pgx.Tx) error {
	var exists bool
	err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'moud' AND tablename = 'format')").Scan(&exists)
	if err != nil {
		return err
	}
	if !exists {
		return catalog.ErrEmpty
	}
	var version int
	if err := tx.QueryRow(ctx, "SELECT version FROM moud.format").Scan(&version); err != nil {
		return err
	}
	return catalog.CheckFormat(version, formatVersion)
}

// Close implements catalog.Driver.
func (d *Driver) Close() error {
	d.pool.Close()
	return nil
}

// withConn runs fn on a connection, and wraps its error in catalog.ErrUnavailable or
// catalog.ErrNoAnswer if it is transient.
func (d *Driver) withConn(ctx context.Context, fn func(*pgx.Conn) error) error {
	conn, err := d.pool.Acquire(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", catalog.ErrUnavailable, err)
	}
	defer conn.Release()
	err = fn(conn.Conn())
	var pgErr *pgconn.PgError
	switch {
	case err == nil:
		return nil
	case conn.Conn().IsClosed() || ctx.Err() != nil:
		d.pool.Reset() // what broke one connection has probably broken the others
		return fmt.Errorf("%w: %w", catalog.ErrNoAnswer, err)
	case errors.As(err, &pgErr) && retryable(pgErr.Code):
		if pgErr.Code == readOnlyTransaction {
			d.pool.Reset() // a failover has left us on the old primary
		}
		return fmt.Errorf("%w: %w", catalog.ErrUnavailable, err)
	}
	return fmt.Errorf("the catalog refused: %w", err)
}

const (
	readOnlyTransaction = "25006"
	lockNotAvailable    = "55P03"
)

// retryable reports whether an SQLSTATE names a transient condition. The classes are
// rolled-back transactions, exhausted resources and an operator's intervention.
func retryable(code string) bool {
	return code == lockNotAvailable || code == readOnlyTransaction ||
		strings.HasPrefix(code, "40") || strings.HasPrefix(code, "53") || strings.HasPrefix(code, "57")
}
