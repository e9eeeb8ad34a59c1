package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// statements prepares each query once, when it is first used. Queries run without
// a context: they are short, and the driver starts a goroutine for each that has one.
type statements struct {
	on interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}

	mu       sync.Mutex
	prepared map[string]*sql.Stmt
}

func (s *statements) prepare(query string) (*sql.Stmt, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stmt, ok := s.prepared[query]; ok {
		return stmt, nil
	}
	stmt, err := s.on.PrepareContext(context.Background(), query)
	if err != nil {
		return nil, err
	}
	if s.prepared == nil {
		s.prepared = make(map[string]*sql.Stmt)
	}
	s.prepared[query] = stmt
	return stmt, nil
}

func (s *statements) exec(query string, args ...any) error {
	stmt, err := s.prepare(query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

// each runs a query, and calls fn after it has scanned each row into dest.
func (s *statements) each(query string, args, dest []any, fn func() error) error {
	stmt, err := s.prepare(query)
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
func (s *statements) get(query string, args []any, dest ...any) error {
	return s.each(query, args, dest, func() error { return nil })
}

// exactly scans a number without reflection, if the column has that type.
type exactly[T int64 | float64] struct{ to *T }

func (e exactly[T]) Scan(column any) error {
	var ok bool
	if *e.to, ok = column.(T); ok {
		return nil
	}
	var other sql.Null[T] // as in a row that was edited by hand
	if err := other.Scan(column); err != nil {
		return err
	}
	if *e.to = other.V; !other.Valid {
		return errors.New("it is NULL")
	}
	return nil
}

func (s *statements) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []error
	for _, stmt := range s.prepared {
		errs = append(errs, stmt.Close())
	}
	s.prepared = nil
	return errors.Join(errs...)
}
