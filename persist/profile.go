package persist

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"moudserver/persist/backend"
)

// PlayerNames holds the names that players chose, as JSON strings by id.
var PlayerNames = backend.KindSystem.Space("names")

// A profile is what is known about a save beside its value. While a session holds
// the key, only that session changes it.
type profile struct {
	LoadCount   int            `json:"loadCount"`
	CreatedAt   int64          `json:"createdAt,omitempty"` // Unix seconds
	Purchases   int            `json:"purchases,omitempty"` // how many have been granted
	LastVersion int64          `json:"lastVersion,omitempty"`
	Versions    []versionEntry `json:"versions,omitempty"`   // oldest first
	ReleasedBy  string         `json:"releasedBy,omitempty"` // the last session whose release was stored
}

// family returns the start of the key of every profile, purchase, mail and version
// row of a save. The length keeps one save's family apart from another's.
func family(key string) string { return strconv.Itoa(len(key)) + ":" + key }

// member returns the key of a numbered row in a family. Such keys sort by number.
func member(key string, n int64) string { return fmt.Sprintf("%s/%012d", family(key), n) }

func (s Store) profileRef(key string) backend.Ref { return s.ref(backend.KindProfile, family(key)) }

// purchaseRef names the row that holds a purchase's place among those granted, from 1.
func (s Store) purchaseRef(key, id string) backend.Ref {
	return s.ref(backend.KindProfile, family(key)+"/"+id)
}

// readRecord reads one of the server's own rows. A missing one is the zero T.
func readRecord[T any](ctx context.Context, db *DB, ref backend.Ref) (record T, rev backend.Rev, err error) {
	row, err := db.backend.Read(ctx, ref)
	if err != nil || !row.Exists() {
		return record, backend.Absent, err
	}
	record, err = parseRecord[T](row)
	return record, row.Rev, err
}

func parseRecord[T any](row backend.Row) (record T, err error) {
	if err := json.Unmarshal(row.Value, &record); err != nil {
		return record, fmt.Errorf("the record %q is damaged: %w", row.Key, err)
	}
	return record, nil
}

// putRecord returns the write that stores a record, which holds only text and numbers.
func putRecord[T any](ref backend.Ref, expect backend.Rev, record T) backend.Write {
	text, _ := json.Marshal(record)
	return backend.Write{Ref: ref, Expect: expect, Value: text}
}
