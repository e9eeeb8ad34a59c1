package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"moudserver/persist/backend"
	"moudserver/persist/boards"
)

// A Kind says which script call opens a store.
type Kind string

// The kinds of stores.
const (
	Saves       Kind = "store"
	Ordered     Kind = "ordered"
	Leaderboard Kind = "leaderboard"
	Shared      Kind = "shared"
)

var rowKinds = map[Kind]backend.Kind{
	Saves: backend.KindSave, Ordered: backend.KindOrdered, Leaderboard: backend.KindBoard, Shared: backend.KindShared,
}

// MaxKeys is the most keys in one reply.
const MaxKeys = 10_000

// A StoreName is a store that holds something.
type StoreName struct {
	Name Text `json:"name"`
	Kind Kind `json:"kind"`
}

func (s *Service) stores(ctx context.Context, _ Request) ([]StoreName, error) {
	found := []StoreName{}
	for _, kind := range []Kind{Saves, Ordered, Shared} {
		names, err := s.db.Backend().Spaces(ctx, rowKinds[kind])
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			found = append(found, StoreName{Text(name), kind})
		}
	}
	boards, err := boards.List(ctx, s.db)
	for _, board := range boards {
		found = append(found, StoreName{Text(board.Name()), Leaderboard})
	}
	return found, err
}

// space returns the rows of a store; for a leaderboard, those for all time.
func (k Kind) space(name Text) backend.Space {
	if k == Leaderboard {
		return boards.AllTimeSpace(string(name))
	}
	return backend.Space{Kind: rowKinds[k], Name: string(name)}
}

// kind returns the kind that a request gives, or else the first of among that has a
// store of its name. It is empty if none has.
func (s *Service) kind(ctx context.Context, r Request, among ...Kind) (Kind, error) {
	if r.Kind != "" && !slices.Contains(among, r.Kind) {
		return "", fmt.Errorf("the kind must be one of %v, not %q", among, r.Kind)
	} else if r.Kind != "" {
		return r.Kind, nil
	}
	for _, kind := range among {
		rows, err := s.db.Backend().Scan(ctx, kind.space(r.Store), backend.Span{Limit: 1, KeysOnly: true})
		if err != nil || len(rows) > 0 {
			return kind, err
		}
	}
	return "", nil
}

func (s *Service) anyKind(ctx context.Context, r Request) (Kind, error) {
	kind, err := s.kind(ctx, r, Saves, Ordered, Leaderboard, Shared)
	return cmp.Or(kind, Saves), err
}

func (s *Service) keys(ctx context.Context, r Request) ([]Text, error) {
	kind, err := s.anyKind(ctx, r)
	limit, bad := r.limit(MaxKeys, MaxKeys)
	if err := cmp.Or(err, bad); err != nil {
		return nil, err
	}
	span := backend.Span{Prefix: string(r.Prefix), After: string(r.After), Limit: limit, KeysOnly: true}
	rows, err := s.db.Backend().Scan(ctx, kind.space(r.Store), span)
	keys := make([]Text, len(rows))
	for i, row := range rows {
		keys[i] = Text(row.Key)
	}
	return keys, err
}

// A Score is a row of an ordered store or a leaderboard.
type Score struct {
	Rank  int     `json:"rank"`
	Key   Text    `json:"key"`
	Value float64 `json:"value"`
	Name  string  `json:"name,omitempty"` // if the key is a player's
}

func (s *Service) top(ctx context.Context, r Request) ([]Score, error) {
	rows, err := s.ranked(ctx, r)
	scores := make([]Score, len(rows))
	for i, row := range rows {
		scores[i] = Score{row.Rank, Text(row.Key), row.Score, s.ownerName(ctx, row.Key)}
	}
	return scores, err
}

func (s *Service) ranked(ctx context.Context, r Request) ([]backend.Ranked, error) {
	among := []Kind{Ordered, Leaderboard}
	if r.Window != "" {
		slices.Reverse(among)
	}
	kind, err := s.kind(ctx, r, among...)
	switch {
	case err != nil:
		return nil, err
	case kind == "":
		return nil, fmt.Errorf("no ordered store or leaderboard is named %q", r.Store)
	case kind == Ordered && r.Window != "":
		return nil, errors.New("only a leaderboard has windows")
	case kind == Ordered:
		limit, bad := r.limit(10, boards.MaxSorted)
		store, err := boards.NewOrderedStore(s.db, string(r.Store))
		if err := cmp.Or(bad, err); err != nil {
			return nil, err
		}
		return store.Sorted(ctx, r.Ascending, limit, math.Inf(-1), math.Inf(1))
	case r.Ascending:
		return nil, errors.New("a leaderboard is always listed best first")
	}
	limit, bad := r.limit(10, boards.MaxTop)
	window, unknown := r.window()
	board, err := boards.Stored(ctx, s.db, string(r.Store))
	if err := cmp.Or(bad, unknown, err); err != nil {
		return nil, err
	}
	return board.Top(ctx, limit, window)
}

func (r Request) window() (boards.Window, error) {
	return boards.ParseWindow(cmp.Or(r.Window, boards.AllTime.String()))
}

// scores is what ordered stores and leaderboards have in common.
type scores interface {
	Set(ctx context.Context, key string, score float64) error
	Remove(ctx context.Context, key string) error
}

var errShared = errors.New("a shared store is changed only by scripts, which hold its guards; use `moudserver exec`")

func (s *Service) scores(ctx context.Context, kind Kind, name Text) (scores, error) {
	switch kind {
	case Ordered:
		return boards.NewOrderedStore(s.db, string(name))
	case Leaderboard:
		return boards.Stored(ctx, s.db, string(name))
	}
	return nil, errShared
}
