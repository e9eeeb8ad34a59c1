package boards

import (
	"context"
	"errors"
	"math"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// MaxSorted is the most rows that OrderedStore.Sorted returns.
const MaxSorted = 1000

// An OrderedStore keeps one number for each key, in order.
type OrderedStore struct {
	db    *persist.DB
	space backend.Space
}

// NewOrderedStore returns the ordered store with this name, and starts to load its ranks.
func NewOrderedStore(db *persist.DB, name string) (*OrderedStore, error) {
	if err := persist.CheckStoreName(name); err != nil {
		return nil, err
	}
	s := &OrderedStore{db, backend.KindOrdered.Space(name)}
	warm(db, s.space)
	return s, nil
}

// Name returns the store's name.
func (s *OrderedStore) Name() string { return s.space.Name }

// Get returns a key's score, and whether it has one.
func (s *OrderedStore) Get(ctx context.Context, key string) (float64, bool, error) {
	return readScore(ctx, s.db, s.space.Ref(key))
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
	if err := admitScore(s.db, key, score, 1); err != nil {
		return 0, err
	}
	writes := []backend.Write{scoreWrite(s.space.Ref(key), op, score)}
	_, err := s.db.Backend().Commit(ctx, writes)
	return writes[0].Score, err
}

// Sorted returns the first rows, up to limit and MaxSorted, whose scores are from
// low to high. Equal scores are in ascending key order in both directions.
func (s *OrderedStore) Sorted(ctx context.Context, ascending bool, limit int, low, high float64) ([]backend.Ranked, error) {
	if math.IsNaN(low) || math.IsNaN(high) {
		return nil, errors.New("a bound must be a number, not NaN")
	}
	return persist.ReadUnlessSlow(ctx, func(ctx context.Context) ([]backend.Ranked, error) {
		return rank(ctx, s.db, s.space, backend.RankQuery{Ascending: ascending, Limit: min(limit, MaxSorted), Min: low, Max: high}, 1)
	})
}
