package journal

import (
	"context"
	"fmt"
)

// Mark implements backend.Gate.
func (b *Backend) Mark() uint64 { return b.accepted.Load() }

// Durable implements backend.Gate.
func (b *Backend) Durable(mark uint64) bool { return b.durable.Load() >= mark }

// Wait implements backend.Gate. A waiter hurries the group that it waits for.
func (b *Backend) Wait(ctx context.Context, mark uint64) error {
	if b.Durable(mark) {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	w := b.writer
	for !b.Durable(mark) {
		if w.finished {
			return w.lost()
		}
		w.wanted = max(w.wanted, mark)
		if err := w.await(ctx); err != nil {
			return err
		}
	}
	return nil
}

// admit waits until there is room for a commit, or says why it cannot be saved.
// It needs b.mu.
func (w *writer) admit(ctx context.Context) error {
	for {
		if err := w.refusal(); err != nil {
			return err
		}
		if w.bulk == nil && w.queueBytes < w.bounds.queue && w.dirtyBytes < w.bounds.dirty && w.journalBytes < w.bounds.journal {
			return nil
		}
		if err := w.await(ctx); err != nil {
			return err
		}
	}
}

// refusal says why nothing can be saved, if that is so. It needs b.mu.
func (w *writer) refusal() error {
	switch {
	case w.closed:
		return ErrClosed
	case w.failure != nil:
		return fmt.Errorf("nothing can be saved at present: %w", w.failure)
	}
	return nil
}

// await wakes the writer and waits for its next step. It lets go of b.mu meanwhile.
func (w *writer) await(ctx context.Context) (err error) {
	if w.progress == nil {
		w.progress = make(chan struct{})
	}
	progress := w.progress
	w.nudge()
	w.unlocked(func() {
		select {
		case <-progress:
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	})
	return err
}

// announce wakes the callers of await. It needs b.mu.
func (w *writer) announce() {
	if w.progress != nil {
		close(w.progress)
		w.progress = nil
	}
}
