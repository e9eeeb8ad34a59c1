package boards

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// directions holds, under each board's name, the order in which it was last
// written, for readers that have no script to ask.
var directions = backend.KindSystem.Space("boards")

var directionValues = map[bool]string{true: `"ascending"`, false: `"descending"`}

// dbState is what a DB's leaderboards have in common.
type dbState struct {
	pruned  atomic.Int64 // the last day, in Unix seconds, for which old windows were deleted
	pruning sync.Mutex

	mu        sync.Mutex
	ascending map[string]bool // the directions that this server has stored
}

func newDBState(*persist.DB) *dbState { return &dbState{ascending: map[string]bool{}} }

func (s *dbState) direction(name string) (ascending, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ascending, known = s.ascending[name]
	return ascending, known
}

func (s *dbState) setDirection(name string, ascending bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ascending[name] = ascending
}

// commitWithDirection commits writes together with the board's direction, and
// returns the batch with its resulting scores.
func (b *Leaderboard) commitWithDirection(ctx context.Context, writes []backend.Write) ([]backend.Write, error) {
	writes = append(writes, backend.Write{Ref: directions.Ref(b.name), Expect: backend.AnyRev, Value: []byte(directionValues[b.ascending])})
	_, err := b.db.Backend().Commit(ctx, writes)
	if err == nil {
		b.state.setDirection(b.name, b.ascending)
	}
	return writes, err
}

// ensureDirection stores the direction of an ascending board that this server only
// reads, as it does one that is written with saves.
func (b *Leaderboard) ensureDirection(ctx context.Context) {
	if !b.ascending || b.unbudgeted {
		return
	}
	if _, known := b.state.direction(b.name); !known {
		_, _ = b.commitWithDirection(ctx, nil) // the read need not fail with it, and the next one tries again
	}
}

// List returns every board that holds a score, in the byte order of their
// names, each in its stored direction.
func List(ctx context.Context, db *persist.DB) ([]*Leaderboard, error) {
	spaces, err := db.Backend().Spaces(ctx, backend.KindBoard)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, space := range spaces {
		if name, _, ok := SplitSpace(space); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var boards []*Leaderboard
	for _, name := range slices.Compact(names) {
		board, err := Stored(ctx, db, name)
		if err != nil {
			return nil, err
		}
		boards = append(boards, board)
	}
	return boards, nil
}

// Stored returns a board in its stored direction, for a reader such as
// a page or a tool. Its ranks spend none of the scripts' budget.
func Stored(ctx context.Context, db *persist.DB, name string) (*Leaderboard, error) {
	board, err := NewLeaderboard(db, name, false)
	if err != nil {
		return nil, err
	}
	row, err := db.Backend().Read(ctx, directions.Ref(name))
	if err != nil {
		return nil, err
	}
	board.ascending, board.unbudgeted = string(row.Value) == directionValues[true], true
	return board, nil
}
