package catalog

import (
	"context"

	"moudserver/persist/backend"
)

// AllKeys, in a Driver's log of scores, says that a bulk write has changed the
// space. No row has so long a key.
var AllKeys = beyondKeys

// Bulk implements backend.Bulker. It makes one attempt, with no deadline of its own.
func (b *Backend) Bulk(ctx context.Context, chunks backend.Chunks, verify func() error) error {
	return b.driver.Bulk(ctx, chunks, verify)
}

// DumpColumns are what VisitRows takes from a table of rows.
const DumpColumns = "kind, space, key, value, score, schema, rev"

// VisitRows visits the results of a query for DumpColumns.
func VisitRows(results Results, visit backend.Visitor) error {
	var kind int16
	var name, key []byte
	var row backend.Row
	into := []any{&kind, &name, &key, &row.Value, &row.Score, &row.Schema, (*int64)(&row.Rev)}
	for results.Next() {
		if err := results.Scan(into...); err != nil {
			return err
		}
		row.Key = string(key)
		if err := visit(backend.Space{Kind: backend.Kind(kind), Name: string(name)}, row); err != nil {
			return err
		}
	}
	return results.Err()
}
