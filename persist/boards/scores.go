// Package boards keeps scores: ordered stores, and leaderboards with their windows.
// Every call is safe for concurrent use.
package boards

import (
	"context"
	"errors"
	"math"

	"moudserver/persist"
	"moudserver/persist/backend"
)

func scoreWrite(ref backend.Ref, op backend.Op, score float64) backend.Write {
	return backend.Write{Ref: ref, Op: op, Expect: backend.AnyRev, Score: score}
}

// CheckScore refuses NaN and the infinities.
func CheckScore(score float64) error {
	switch {
	case math.IsNaN(score):
		return errors.New("a score must be a finite number, not NaN")
	case math.IsInf(score, 0):
		return errors.New("a score must be a finite number, not infinity")
	}
	return nil
}

// admitScore checks a call on one key, and spends its cost.
func admitScore(db *persist.DB, key string, score float64, cost int) error {
	if err := persist.CheckKey(key); err != nil {
		return err
	}
	if err := CheckScore(score); err != nil {
		return err
	}
	return db.Spend(cost)
}

func readScore(ctx context.Context, db *persist.DB, ref backend.Ref) (float64, bool, error) {
	if err := admitScore(db, ref.Key, 0, 1); err != nil {
		return 0, false, err
	}
	row, err := db.Backend().Read(ctx, ref)
	return row.Score, row.Exists(), err
}

// rank spends cost and reads a page of ranks. That is slow while the space is being loaded.
func rank(ctx context.Context, db *persist.DB, space backend.Space, query backend.RankQuery, cost int) ([]backend.Ranked, error) {
	if query.Key == "" && query.Limit < 1 {
		return nil, nil
	}
	if err := db.Spend(cost); err != nil {
		return nil, err
	}
	return db.Backend().Rank(ctx, space, query)
}

func warm(db *persist.DB, space backend.Space) {
	if warmer, ok := db.Backend().(backend.Warmer); ok {
		warmer.Warm(space)
	}
}
