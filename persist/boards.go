package persist

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"moudserver/persist/backend"
)

// directions holds, under each board's name, the order in which it was last
// written, for readers that have no script to ask.
var directions = backend.KindSystem.Space("boards")

var directionValues = map[bool]string{true: `"ascending"`, false: `"descending"`}

// boards is what a DB's leaderboards share.
type boards struct {
	pruned  atomic.Int64 // the last day, in Unix seconds, for which old windows were deleted
	pruning sync.Mutex

	mu        sync.Mutex
	ascending map[string]bool // the directions that this server has stored
}

func (s *boards) direction(name string) (ascending, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ascending, known = s.ascending[name]
	return ascending, known
}

func (s *boards) setDirection(name string, ascending bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ascending == nil {
		s.ascending = make(map[string]bool)
	}
	s.ascending[name] = ascending
}

// commitWithDirection commits writes together with the board's direction, and
// returns the batch with its resulting scores.
func (b *Leaderboard) commitWithDirection(ctx context.Context, writes []backend.Write) ([]backend.Write, error) {
	writes = append(writes, backend.Write{Ref: directions.Ref(b.name), Expect: backend.AnyRev, Value: []byte(directionValues[b.ascending])})
	_, err := b.db.backend.Commit(ctx, writes)
	if err == nil {
		b.db.boards.setDirection(b.name, b.ascending)
	}
	return writes, err
}

// offerDirection stores the direction of an ascending board that this server only
// reads, as it does one that is written with saves.
func (b *Leaderboard) offerDirection(ctx context.Context) {
	if !b.ascending || b.outside {
		return
	}
	if _, known := b.db.boards.direction(b.name); !known {
		_, _ = b.commitWithDirection(ctx, nil) // the read need not fail with it, and the next one tries again
	}
}

// Leaderboards returns every board that holds a score, in the byte order of their
// names, each in its stored direction.
func (db *DB) Leaderboards(ctx context.Context) ([]*Leaderboard, error) {
	spaces, err := db.backend.Spaces(ctx, backend.KindBoard)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, space := range spaces {
		if at := strings.LastIndexByte(space, '@'); at > 0 {
			names = append(names, space[:at])
		}
	}
	slices.Sort(names)
	var boards []*Leaderboard
	for _, name := range slices.Compact(names) {
		board, err := db.StoredLeaderboard(ctx, name)
		if err != nil {
			return nil, err
		}
		boards = append(boards, board)
	}
	return boards, nil
}

// StoredLeaderboard returns a board in its stored direction, for a reader such as
// a page or a tool. Its ranks spend none of the scripts' budget.
func (db *DB) StoredLeaderboard(ctx context.Context, name string) (*Leaderboard, error) {
	board, err := db.Leaderboard(name, false)
	if err != nil {
		return nil, err
	}
	row, err := db.backend.Read(ctx, directions.Ref(name))
	if err != nil {
		return nil, err
	}
	board.ascending, board.outside = string(row.Value) == directionValues[true], true
	return board, nil
}
