package journal

import (
	"context"
)

// Mark implements backend.Gate.
func (b *Backend) Mark() uint64 { return b.accepted.Load() }

// Durable implements backend.Gate.
func (b *Backend) Durable(mark uint64) bool { return b.durable.Load() >= mark }

// Wait implements backend.Gate. The group that it waits for is flushed without lingering.
func (b *Backend) Wait(ctx context.Context, mark uint64) error {
	if b.Durable(mark) {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	w := b.writer
	for !b.Durable(mark) {
		if w.finished {
			return w.unsavedError()
		}
		w.wanted = max(w.wanted, mark)
		if err := w.await(ctx); err != nil {
			return err
		}
	}
	return nil
}
