package catalog

import (
	"context"
	"maps"
	"sync/atomic"
	"time"

	"moudserver/persist/backend"
	"moudserver/persist/backend/rank"
)

// staleAfter is how old a cursor may be. The rest of LogLifetime allows for
// transactions that were still running when it was taken.
const staleAfter = LogLifetime / 2

type rankCall = call[backend.RankQuery, []backend.Ranked]

// A board is this server's copy of the scores of one space. Before it answers a
// group of queries it catches up with the catalog, so the answers are current.
type board struct {
	lane[backend.RankQuery, []backend.Ranked]
	backend *Backend
	space   backend.Space
	asked   time.Time    // guarded by Backend.mu
	bytes   atomic.Int64 // what the index takes, or its loading

	index  *rank.Index // nil until it is loaded
	cursor Cursor
}

// Rank implements backend.Backend. The first call on a space loads its scores,
// and each later one reads only those that have changed.
func (b *Backend) Rank(ctx context.Context, space backend.Space, query backend.RankQuery) ([]backend.Ranked, error) {
	b.mu.Lock()
	found := b.boards[space]
	if found == nil {
		found = &board{backend: b, space: space}
		found.life, found.serve = &b.life, found.answer
		b.boards[space] = found
	}
	found.asked = time.Now()
	b.mu.Unlock()
	return found.do(ctx, query)
}

// HeapBytes estimates the memory that the copies of scores take.
func (b *Backend) HeapBytes() (total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, board := range b.boards {
		total += int(board.bytes.Load())
	}
	return total
}

func (b *Backend) dropIdleBoards() {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.boards, func(_ backend.Space, board *board) bool { return time.Since(board.asked) > staleAfter })
}

func (b *board) answer(group []*rankCall) error {
	if b.index != nil {
		if err := b.backend.bulk.query(b.life.ctx, bulkPatience, b.catchUp); err != nil {
			return err
		}
	}
	if b.index == nil {
		if err := b.backend.bulk.query(b.life.ctx, loadPatience, b.load); err != nil {
			return err
		}
	}
	b.bytes.Store(int64(b.index.Bytes()))
	for _, c := range group {
		c.answer = b.index.Query(c.ask)
	}
	return nil
}

// catchUp keeps the old cursor if it fails part way, since applying a change twice is harmless.
func (b *board) catchUp(ctx context.Context) error {
	rewritten := false
	next, err := b.backend.driver.Scores(ctx, b.space, &b.cursor, func(row backend.Row) {
		rewritten = rewritten || row.Key == AllKeys
		b.index.Put(row)
	})
	if err != nil {
		return err
	}
	if rewritten || next.Time.Sub(b.cursor.Time) > staleAfter {
		b.index = nil
	}
	b.cursor = next
	return nil
}

func (b *board) load(ctx context.Context) error {
	builder := rank.NewBuilder()
	cursor, err := b.backend.driver.Scores(ctx, b.space, nil, func(row backend.Row) {
		builder.Add(row)
		b.bytes.Store(int64(builder.Bytes()))
	})
	if err == nil {
		b.index, b.cursor = builder.Index(), cursor
	}
	return err
}
