package sessions

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"moudserver/persist"
	"moudserver/persist/backend"
)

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

// FamilyKey returns the start of the key of every profile, purchase, mail and version
// row of a save. The length keeps one save's family apart from another's.
func FamilyKey(key string) string { return strconv.Itoa(len(key)) + ":" + key }

// NumberedKey returns the key of a numbered row in a family. Such keys sort by number.
func NumberedKey(key string, n int64) string { return fmt.Sprintf("%s/%012d", FamilyKey(key), n) }

func (s Store) profileRef(key string) backend.Ref { return s.Ref(backend.KindProfile, FamilyKey(key)) }

func (s Store) readProfile(ctx context.Context, key string) (profile, backend.Rev, error) {
	return persist.ReadRecord[profile](ctx, s.db, s.profileRef(key))
}

// purchaseRef names the row that holds a purchase's place among those granted, from 1.
func (s Store) purchaseRef(key, id string) backend.Ref {
	return s.Ref(backend.KindProfile, FamilyKey(key)+"/"+id)
}

// NewProfile returns the value of the profile of a key that has no history or purchases.
func NewProfile(loadCount int, createdAt int64) []byte {
	return persist.PutRecord(backend.Ref{}, backend.AnyRev, profile{LoadCount: loadCount, CreatedAt: createdAt}).Value
}

// CheckProfile refuses text that could not be read back as a profile.
func CheckProfile(text []byte) error { return json.Unmarshal(text, new(profile)) }

// remove returns the write that deletes a row, whatever it holds.
func remove(row backend.Ref) backend.Write {
	return backend.Write{Ref: row, Op: backend.OpDelete, Expect: backend.AnyRev}
}
