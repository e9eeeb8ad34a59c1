package journal

import (
	"context"
	"slices"

	"moudserver/persist/backend"
)

// A bulk is a write that goes straight to the disk's tables. Commits that must
// be saved wait while there is one, and reads go on.
type bulk struct {
	done    chan struct{}
	touched map[backend.Space][]backend.Row // with the new scores, if the space has an index
}

// Bulk implements backend.Bulker.
func (b *Backend) Bulk(ctx context.Context, chunks backend.Chunks, verify func() error) error {
	if b.writer == nil {
		return backend.ErrNoBulk
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.writer.admit(ctx); err != nil {
		return err
	}
	b.background.Add(1)
	defer b.background.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(b.life, func() { cancel(ErrClosed) })()
	b.bulk = &bulk{done: make(chan struct{}), touched: map[backend.Space][]backend.Row{}}
	defer func() {
		close(b.bulk.done)
		b.bulk = nil
		b.writer.broadcast()
	}()
	err := b.writer.drain(ctx)
	if err != nil {
		return err
	}
	b.rev++
	rev := b.rev
	b.unlocked(func() { err = b.writer.disk.Bulk(rev, b.tracking(rev, chunks), verify) })
	if err == nil {
		b.refresh(b.bulk.touched)
	}
	return err
}

// drain waits until every admitted commit is in the tables, which leaves the
// writer idle. It needs b.mu.
func (w *writer) drain(ctx context.Context) error {
	for w.admitted > 0 || len(w.journal) > 0 || !w.Durable(w.Mark()) {
		if err := w.writeError(); err != nil {
			return err
		}
		w.wanted = w.Mark()
		if err := w.await(ctx); err != nil {
			return err
		}
	}
	return nil
}

// tracking passes chunks on, and records what they make stale in memory.
func (b *Backend) tracking(rev backend.Rev, chunks backend.Chunks) backend.Chunks {
	return func(yield func(backend.Chunk, error) bool) {
		for chunk, err := range chunks {
			if err == nil {
				err = b.track(rev, chunk)
			}
			if !yield(chunk, err) {
				return
			}
		}
	}
}

func (b *Backend) track(rev backend.Rev, chunk backend.Chunk) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return ErrClosed
	}
	for _, prefix := range chunk.Clear {
		b.bulk.touched[prefix.Space] = nil
	}
	scores := b.bulk.touched[chunk.Space]
	// An index that is first wanted from now on is not read until the write is over.
	if s := b.spaces[chunk.Space]; s != nil && (s.index != nil || s.load != nil) {
		for _, row := range chunk.Rows {
			row.Rev = rev
			scores = append(scores, row)
		}
	}
	b.bulk.touched[chunk.Space] = scores
	return nil
}

// refresh updates the indexes and invalidates the cached rows of the spaces that a
// bulk write touched. It needs b.mu, and releases it between steps.
func (b *Backend) refresh(touched map[backend.Space][]backend.Row) {
	b.bulks++
	for name, scores := range touched {
		for step := range slices.Chunk(scores, 1000) {
			if s := b.spaces[name]; s != nil {
				for _, row := range step {
					s.rank(row)
				}
			}
			b.unlocked(func() {})
		}
		if s := b.spaces[name]; s != nil {
			for _, e := range s.entries {
				e.known = false
				b.release(e)
			}
		}
	}
}
