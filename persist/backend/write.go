package backend

import (
	"math"
	"time"
)

// An Op is what a Write does to its row.
type Op uint8

// The operations. The last three read and write a score in one step, so they
// never conflict, and store the given score in a missing row.
const (
	OpPut    Op = iota
	OpDelete    // a missing row is no error
	OpCheck     // only compares the revision, which then holds until the batch is applied
	OpAdd
	OpMax
	OpMin
)

// KeepSchema, as Write.Schema, keeps the row's schema version: 0 for a new row.
const KeepSchema = -1

// A Write is one row of a batch.
type Write struct {
	Ref
	Op     Op
	Expect Rev // the revision that the row must have, Absent or AnyRev
	Value  []byte
	Score  float64
	Schema int
	TTL    time.Duration // volatile kinds only: if set, the row expires after this long on the backend's clock
}

// Matches reports whether a row at rev is what the write expects.
func (w *Write) Matches(rev Rev) bool { return w.Expect == AnyRev || w.Expect == rev }

// NewScore returns the score that the write leaves in the row old, or
// ErrNotFinite. Negative zero becomes zero.
func (w *Write) NewScore(old Row) (float64, error) {
	score := w.Score
	if old.Exists() {
		switch w.Op {
		case OpAdd:
			score += old.Score
		case OpMax:
			score = max(score, old.Score)
		case OpMin:
			score = min(score, old.Score)
		}
	}
	if math.IsInf(score, 0) || math.IsNaN(score) {
		return 0, ErrNotFinite
	}
	return score + 0, nil
}
