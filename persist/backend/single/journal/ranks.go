package journal

import (
	"context"
	"math/bits"
	"sync/atomic"

	"moudserver/persist/backend"
	"moudserver/persist/backend/rank"
)

const (
	// loadPage is how many scores are read from the source at a time.
	loadPage = 1024

	// rowsPerRead is about how many scores load in the time that one takes to read by its key.
	rowsPerRead = 16

	// freeWrites is how many writes a space is credited with, so that a small one loads at its first.
	freeWrites = 1024
)

// An indexLoad is a space's index being built in the background.
type indexLoad struct {
	missed [][]backend.Row // changes that the source may not show, oldest first, in pages
	bytes  atomic.Int64    // what the rows so far take
	done   chan struct{}
	err    error // set before done is closed
}

func (l *indexLoad) record(row backend.Row) {
	if len(l.missed) == 0 || len(l.missed[len(l.missed)-1]) == loadPage {
		l.missed = append(l.missed, nil)
	}
	last := &l.missed[len(l.missed)-1]
	*last = append(*last, row)
}

// rankBytes estimates the memory of an index that copies rows of the source. It needs b.mu.
func (s *space) rankBytes() int {
	switch {
	case s.load != nil:
		return int(s.load.bytes.Load())
	case s.index != nil && s.backed:
		return s.index.Bytes()
	}
	return 0
}

// Rank implements backend.Backend. The first call on a space waits for its scores to load.
func (b *Backend) Rank(ctx context.Context, name backend.Space, query backend.RankQuery) ([]backend.Ranked, error) {
	for {
		b.mu.Lock()
		s := b.space(name)
		b.ensureIndex(s)
		if s.index != nil {
			rows := s.index.Query(query)
			b.mu.Unlock()
			return rows, nil
		}
		load := s.load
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

// Warm implements backend.Warmer.
func (b *Backend) Warm(name backend.Space) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ensureIndex(b.space(name))
}

// countScoreWrite decides when writes alone justify an index. One spares each write a
// read of the source, so it is loaded once those reads have cost about as much as the
// load will. It needs b.mu.
func (b *Backend) countScoreWrite(s *space) {
	if s.index != nil || s.load != nil || b.writer == nil {
		b.ensureIndex(s)
		return
	}
	writes := freeWrites + s.unindexed
	if s.unindexed++; bits.OnesCount(uint(writes)) > 1 {
		return // the size is looked at with each doubling
	}
	b.background.Go(func() {
		if large, err := b.writer.disk.Exceeds(s.Space, rowsPerRead*writes); err == nil && !large {
			b.Warm(s.Space)
		}
	})
}

// ensureIndex starts to load a space's index, unless that has begun. It needs b.mu.
func (b *Backend) ensureIndex(s *space) {
	s.ranked = true
	if s.index != nil || s.load != nil || b.closed {
		return
	}
	if !s.backed {
		s.index = rank.New()
		for _, e := range s.entries {
			s.index.Put(e.Row)
		}
		return
	}
	load := &indexLoad{done: make(chan struct{})}
	s.load = load
	bulk, dirty := b.bulk, s.changed
	b.background.Go(func() {
		defer close(load.done)
		if bulk != nil {
			<-bulk.done
		}
		var index *rank.Index
		index, load.err = b.loadIndex(s, dirty, &load.bytes)
		b.mu.Lock()
		defer b.mu.Unlock()
		for index != nil && len(load.missed) > 0 {
			page := load.missed[0]
			if load.missed[0], load.missed = nil, load.missed[1:]; len(load.missed) > 0 {
				b.unlocked(func() { putAll(index, page) })
			} else {
				putAll(index, page)
			}
		}
		s.index, s.load, s.unindexed = index, nil, 0
		b.dropIfEmpty(s)
	})
}

// loadIndex returns an index that lacks only changes made since the load began.
// dirty is how many rows were dirty then.
func (b *Backend) loadIndex(s *space, dirty int, bytes *atomic.Int64) (*rank.Index, error) {
	changed, builder := b.dirtyRows(s, dirty), rank.NewBuilder()
	for span := (backend.Span{Limit: loadPage}); ; {
		page, err := b.source.Scan(b.life, s.Space, span)
		if err != nil {
			return nil, err
		}
		if b.closing() {
			return nil, ErrClosed // or Close would wait for the rest
		}
		for _, row := range page {
			builder.Add(row)
		}
		bytes.Store(int64(builder.Bytes()))
		if len(page) < span.Limit {
			index := builder.Index()
			putAll(index, changed)
			return index, nil
		}
		span.After = page[len(page)-1].Key
	}
}

func putAll(index *rank.Index, rows []backend.Row) {
	for _, row := range rows {
		index.Put(row)
	}
}

// dirtyRows returns the rows that the source does not show yet. It holds b.mu
// for a few at a time, so it may lack those that change meanwhile.
func (b *Backend) dirtyRows(s *space, count int) []backend.Row {
	if count == 0 {
		return nil
	}
	rows, seen := make([]backend.Row, 0, count), 0
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range s.entries {
		if e.dirty {
			rows = append(rows, e.Row)
		}
		if seen++; seen%loadPage == 0 {
			b.unlocked(func() {})
		}
	}
	return rows
}

func (b *Backend) closing() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.closed
}

// evictIndexes drops the indexes that were not used since its last call, and can be loaded again.
func (b *Backend) evictIndexes() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.spaces {
		if s.index != nil && !s.ranked && (s.backed || s.index.Len() == 0) {
			s.index = nil
			b.dropIfEmpty(s)
		}
		s.ranked = false
	}
}
