package catalog

import (
	"cmp"
	"strings"
	"time"

	"moudserver/persist/backend"
)

// beyondKeys sorts after every key.
var beyondKeys = strings.Repeat("\xff", MaxRef+1)

// Terms are the parts of the SQL query for a span.
type Terms struct {
	Value    string // the expression for the value column
	Order    string // ASC or DESC
	From, To []byte // From <= key < To
}

// ScanTerms returns the terms for a span.
func ScanTerms(span backend.Span) Terms {
	low, high := span.Bounds()
	terms := Terms{"value", "ASC", []byte(low), []byte(cmp.Or(high, beyondKeys))}
	if span.KeysOnly {
		terms.Value = "NULL"
	}
	if span.Reverse {
		terms.Order = "DESC"
	}
	return terms
}

// Results are the rows of a query, from pgx or from database/sql.
type Results interface {
	Next() bool
	Scan(into ...any) error
	Err() error
}

// EachRow calls fn with each result of a query for key, value, score, schema and rev.
func EachRow(results Results, fn func(backend.Row)) error {
	var key []byte
	var row backend.Row
	into := []any{&key, &row.Value, &row.Score, &row.Schema, (*int64)(&row.Rev)}
	for results.Next() {
		if err := results.Scan(into...); err != nil {
			return err
		}
		row.Key = string(key)
		fn(row)
	}
	return results.Err()
}

// Names returns the results of a query for one column of bytes.
func Names(results Results) (names []string, err error) {
	for results.Next() {
		var name []byte
		if err := results.Scan(&name); err != nil {
			return nil, err
		}
		names = append(names, string(name))
	}
	return names, results.Err()
}

// Microseconds rounds a row's lifetime up, so that a short one is never taken for none.
func Microseconds(ttl time.Duration) int64 { return (ttl + time.Microsecond - 1).Microseconds() }
