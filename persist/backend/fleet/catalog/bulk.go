package catalog

import (
	"context"

	"moudserver/persist"
)

// AllKeys, in a Driver's log of scores, says that a bulk write has changed the
// space. No row has so long a key.
var AllKeys = beyondKeys

// Bulk implements persist.Bulker. It makes one attempt, with no deadline of its own.
func (b *Backend) Bulk(ctx context.Context, chunks persist.Chunks, verify func() error) error {
	return b.driver.Bulk(ctx, chunks, verify)
}

// DumpColumns are what VisitRows takes from a table of rows.
const DumpColumns = "kind, space, key, value, score, schema, rev"

// VisitRows visits the results of a query for DumpColumns.
func VisitRows(results Results, visit persist.Visitor) error {
	var kind int16
	var name, key []byte
	var row persist.Row
	into := []any{&kind, &name, &key, &row.Value, &row.Score, &row.Schema, (*int64)(&row.Rev)}
	for results.Next() {
		if err := results.Scan(into...); err != nil {
			return err
		}
		row.Key = string(key)
		if err := visit(persist.Space{Kind: persist.Kind(kind), Name: string(name)}, row); err != nil {
			return err
		}
	}
	return results.Err()
}
