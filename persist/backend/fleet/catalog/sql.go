package catalog

import (
	"cmp"
	"strings"
	"time"

	"moudserver/persist/backend"
)

// beyondKeys sorts after every key.
var beyondKeys = strings.Repeat("\xff", MaxRef+1)

// AllKeys, in a Driver's log of scores, says that a bulk write has changed the
// space. No row has so long a key.
var AllKeys = beyondKeys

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

// Each scans each result into the same variables, and then calls fn.
func Each(results Results, into []any, fn func() error) error {
	for results.Next() {
		if err := results.Scan(into...); err != nil {
			return err
		}
		if err := fn(); err != nil {
			return err
		}
	}
	return results.Err()
}

// EachRow calls fn with each result of a query for key, value, score, schema and rev.
func EachRow(results Results, fn func(backend.Row)) error {
	var key []byte
	var row backend.Row
	return Each(results, []any{&key, &row.Value, &row.Score, &row.Schema, (*int64)(&row.Rev)}, func() error {
		row.Key = string(key)
		fn(row)
		return nil
	})
}

// Names returns the results of a query for one column of bytes.
func Names(results Results) (names []string, err error) {
	var name []byte
	err = Each(results, []any{&name}, func() error {
		names = append(names, string(name))
		return nil
	})
	return names, err
}

// DumpColumns are what VisitRows takes from a table of rows.
const DumpColumns = "kind, space, key, value, score, schema, rev"

// VisitRows visits the results of a query for DumpColumns.
func VisitRows(results Results, visit backend.Visitor) error {
	var kind int16
	var name, key []byte
	var row backend.Row
	return Each(results, []any{&kind, &name, &key, &row.Value, &row.Score, &row.Schema, (*int64)(&row.Rev)}, func() error {
		row.Key = string(key)
		return visit(backend.Kind(kind).Space(string(name)), row)
	})
}

// WriteChunks calls write with each chunk of a bulk write, and returns the scored
// spaces among them, for which the Driver must log AllKeys.
func WriteChunks(chunks backend.Chunks, write func(backend.Chunk) error) (map[backend.Space]bool, error) {
	scored := map[backend.Space]bool{}
	for chunk, err := range chunks {
		if err != nil {
			return nil, err
		}
		if err := write(chunk); err != nil {
			return nil, err
		}
		if chunk.Space.Kind.Scored() {
			scored[chunk.Space] = true
		}
	}
	return scored, nil
}

// Microseconds rounds a row's lifetime up, so that a short one is never taken for none.
func Microseconds(ttl time.Duration) int64 { return (ttl + time.Microsecond - 1).Microseconds() }
