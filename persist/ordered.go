package persist

import (
	"context"
	"errors"
	"math"

	"moudserver/persist/backend"
)

// MaxSorted is the most rows that OrderedStore.Sorted returns.
const MaxSorted = 1000

// An OrderedStore keeps one number for each key, in order.
type OrderedStore struct {
	db    *DB
	space backend.Space
}

// OrderedStore returns the ordered store with this name, and starts to load its ranks.
func (db *DB) OrderedStore(name string) (*OrderedStore, error) {
	if err := CheckStoreName(name); err != nil {
		return nil, err
	}
	s := &OrderedStore{db, backend.KindOrdered.Space(name)}
	db.warm(s.space)
	return s, nil
}

// Name returns the store's name.
func (s *OrderedStore) Name() string { return s.space.Name }

// Get returns a key's score, and whether it has one.
func (s *OrderedStore) Get(ctx context.Context, key string) (float64, bool, error) {
	return s.db.score(ctx, s.space.Ref(key))
}

// Set replaces a key's score.
func (s *OrderedStore) Set(ctx context.Context, key string, score float64) error {
	_, err := s.write(ctx, key, backend.OpPut, score)
	return err
}

// Increment adds to a key's score, which starts at 0, and returns the sum.
func (s *OrderedStore) Increment(ctx context.Context, key string, by float64) (float64, error) {
	return s.write(ctx, key, backend.OpAdd, by)
}

// Remove deletes a key's score, if it has one.
func (s *OrderedStore) Remove(ctx context.Context, key string) error {
	_, err := s.write(ctx, key, backend.OpDelete, 0)
	return err
}

func (s *OrderedStore) write(ctx context.Context, key string, op backend.Op, score float64) (float64, error) {
	if err := s.db.admitScore(key, score, 1); err != nil {
		return 0, err
	}
	writes := []backend.Write{scoreWrite(s.space.Ref(key), op, score)}
	_, err := s.db.backend.Commit(ctx, writes)
	return writes[0].Score, err
}

// Sorted returns the first rows, up to limit and MaxSorted, whose scores are from
// low to high. Equal scores are in ascending key order in both directions.
func (s *OrderedStore) Sorted(ctx context.Context, ascending bool, limit int, low, high float64) ([]backend.Ranked, error) {
	if math.IsNaN(low) || math.IsNaN(high) {
		return nil, errors.New("a bound must be a number, not NaN")
	}
	return s.db.first(ctx, s.space, backend.RankQuery{Ascending: ascending, Limit: min(limit, MaxSorted), Min: low, Max: high}, 1)
}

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
func (db *DB) admitScore(key string, score float64, cost int) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	if err := CheckScore(score); err != nil {
		return err
	}
	return db.Spend(cost)
}

func (db *DB) score(ctx context.Context, ref backend.Ref) (float64, bool, error) {
	if err := db.admitScore(ref.Key, 0, 1); err != nil {
		return 0, false, err
	}
	row, err := db.backend.Read(ctx, ref)
	return row.Score, row.Exists(), err
}

func (db *DB) first(ctx context.Context, space backend.Space, query backend.RankQuery, cost int) ([]backend.Ranked, error) {
	if query.Limit < 1 {
		return nil, nil
	}
	if err := db.Spend(cost); err != nil {
		return nil, err
	}
	return db.backend.Rank(ctx, space, query)
}

func (db *DB) warm(space backend.Space) {
	if warmer, ok := db.backend.(backend.Warmer); ok {
		warmer.Warm(space)
	}
}
