package local

import (
	"context"
	"sync/atomic"

	"moudserver/persist"
	"moudserver/persist/rank"
)

// loadPage is how many scores are read from the source at a time.
const loadPage = 1024

// A loading is a space's index being built in the background.
type loading struct {
	missed []persist.Row // changes that the source may not show, oldest first
	bytes  atomic.Int64  // what the rows so far take
	done   chan struct{}
	err    error // set before done is closed
}

// rankBytes estimates the memory of an index that copies rows of the source. It needs b.mu.
func (s *space) rankBytes() int {
	switch {
	case s.loading != nil:
		return int(s.loading.bytes.Load())
	case s.index != nil && s.backed:
		return s.index.Bytes()
	}
	return 0
}

// Rank implements persist.Backend. The first call on a space waits for its scores to load.
func (b *Backend) Rank(ctx context.Context, name persist.Space, query persist.RankQuery) ([]persist.Ranked, error) {
	for {
		b.mu.Lock()
		s := b.space(name)
		b.wantIndex(s)
		if s.index != nil {
			rows := s.index.Query(query)
			b.mu.Unlock()
			return rows, nil
		}
		load := s.loading
		b.mu.Unlock()
		if load == nil {
			return nil, ErrClosed
		}
		select {
		case <-load.done:
			if load.err != nil {
				return nil, load.err
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Warm implements persist.Warmer.
func (b *Backend) Warm(name persist.Space) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.wantIndex(b.space(name))
}

// wantIndex starts to load a space's index, unless that has begun. It needs b.mu.
func (b *Backend) wantIndex(s *space) {
	s.ranked = true
	if s.index != nil || s.loading != nil || b.closed {
		return
	}
	var changed []persist.Row
	for _, e := range s.entries {
		if e.dirty {
			changed = append(changed, e.Row)
		}
	}
	if !s.backed {
		s.index = rank.New()
		for _, row := range changed {
			s.index.Put(row)
		}
		return
	}
	load := &loading{missed: changed, done: make(chan struct{})}
	s.loading = load
	bulk := b.bulk
	b.background.Go(func() {
		defer close(load.done)
		if bulk != nil {
			<-bulk.done
		}
		var index *rank.Index
		index, load.err = b.loadIndex(s.Space, &load.bytes)
		b.mu.Lock()
		defer b.mu.Unlock()
		for index != nil && len(load.missed) > 0 {
			missed := load.missed
			load.missed = nil
			catchUp := func() {
				for _, row := range missed {
					index.Put(row)
				}
			}
			if len(missed) > 1000 {
				b.unlocked(catchUp)
			} else {
				catchUp()
			}
		}
		s.index, s.loading = index, nil
		b.dropIfEmpty(s)
	})
}

func (b *Backend) loadIndex(name persist.Space, bytes *atomic.Int64) (*rank.Index, error) {
	builder := rank.NewBuilder()
	for span := (persist.Span{Limit: loadPage}); ; {
		page, err := b.source.Scan(b.life, name, span)
		if err != nil {
			return nil, err
		}
		for _, row := range page {
			builder.Add(row)
		}
		bytes.Store(int64(builder.Bytes()))
		if len(page) < span.Limit {
			return builder.Index(), nil
		}
		span.After = page[len(page)-1].Key
	}
}

// unlocked runs fn without b.mu, which the caller holds.
func (b *Backend) unlocked(fn func()) {
	b.mu.Unlock()
	defer b.mu.Lock()
	fn()
}
