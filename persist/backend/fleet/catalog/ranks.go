package catalog

import (
	"context"
	"maps"
	"sync/atomic"
	"time"

	"moudserver/persist/backend"
	"moudserver/persist/backend/rank"
)

// maxCursorAge is how old a cursor may be. The rest of LogLifetime allows for
// transactions that were still running when it was taken.
const maxCursorAge = LogLifetime / 2

// A ranking is this server's copy of the scores of one space. Before it answers a
// group of queries it catches up with the catalog, so the answers are current.
type ranking struct {
	batcher[backend.RankQuery, []backend.Ranked]
	backend *Backend
	space   backend.Space
	usedAt  time.Time    // guarded by Backend.mu
	bytes   atomic.Int64 // what the index takes, also while it loads

	index  *rank.Index // nil until it is loaded
	cursor Cursor
}

// Rank implements backend.Backend. The first call on a space loads its scores,
// and each later one reads only those that have changed.
func (b *Backend) Rank(ctx context.Context, space backend.Space, query backend.RankQuery) ([]backend.Ranked, error) {
	b.mu.Lock()
	found := b.rankings[space]
	if found == nil {
		found = &ranking{backend: b, space: space}
		found.workers, found.serve = &b.workers, found.answer
		b.rankings[space] = found
	}
	found.usedAt = time.Now()
	b.mu.Unlock()
	return found.do(ctx, query)
}

// HeapBytes estimates the memory that the copies of scores take.
func (b *Backend) HeapBytes() (total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, ranking := range b.rankings {
		total += int(ranking.bytes.Load())
	}
	return total
}

func (b *Backend) evictIdleRankings() {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.rankings, func(_ backend.Space, ranking *ranking) bool { return time.Since(ranking.usedAt) > maxCursorAge })
}

func (r *ranking) answer(queries []backend.RankQuery) ([][]backend.Ranked, error) {
	if r.index != nil {
		if err := r.backend.normal.query(r.workers.ctx, normalTimeout, r.catchUp); err != nil {
			return nil, err
		}
	}
	if r.index == nil {
		if err := r.backend.normal.query(r.workers.ctx, loadTimeout, r.load); err != nil {
			return nil, err
		}
	}
	r.bytes.Store(int64(r.index.Bytes()))
	answers := make([][]backend.Ranked, len(queries))
	for i, query := range queries {
		answers[i] = r.index.Query(query)
	}
	return answers, nil
}

// catchUp keeps the old cursor if it fails part way, since applying a change twice is harmless.
func (r *ranking) catchUp(ctx context.Context) error {
	rewritten := false
	next, err := r.backend.driver.Scores(ctx, r.space, &r.cursor, func(row backend.Row) {
		rewritten = rewritten || row.Key == AllKeys
		r.index.Put(row)
	})
	if err != nil {
		return err
	}
	if rewritten || next.Time.Sub(r.cursor.Time) > maxCursorAge {
		r.index = nil
	}
	r.cursor = next
	return nil
}

func (r *ranking) load(ctx context.Context) error {
	builder := rank.NewBuilder()
	cursor, err := r.backend.driver.Scores(ctx, r.space, nil, func(row backend.Row) {
		builder.Add(row)
		r.bytes.Store(int64(builder.Bytes()))
	})
	if err == nil {
		r.index, r.cursor = builder.Index(), cursor
	}
	return err
}
