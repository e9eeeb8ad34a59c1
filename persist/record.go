package persist

import (
	"context"
	"encoding/json"
	"fmt"

	"moudserver/persist/backend"
)

// PlayerNames holds the names that players chose, as JSON strings by id.
var PlayerNames = backend.KindSystem.Space("names")

// ReadRecord reads one of the server's own rows. A missing one is the zero T.
func ReadRecord[T any](ctx context.Context, db *DB, ref backend.Ref) (record T, rev backend.Rev, err error) {
	row, err := db.backend.Read(ctx, ref)
	if err != nil || !row.Exists() {
		return record, backend.Absent, err
	}
	record, err = ParseRecord[T](row)
	return record, row.Rev, err
}

// ParseRecord decodes one of the server's own rows.
func ParseRecord[T any](row backend.Row) (record T, err error) {
	if err := json.Unmarshal(row.Value, &record); err != nil {
		return record, fmt.Errorf("the record %q is damaged: %w", row.Key, err)
	}
	return record, nil
}

// PutRecord returns the write that stores a record, which holds only text and numbers.
func PutRecord[T any](ref backend.Ref, expect backend.Rev, record T) backend.Write {
	text, _ := json.Marshal(record)
	return backend.Write{Ref: ref, Expect: expect, Value: text}
}
