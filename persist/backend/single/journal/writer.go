package journal

import (
	"context"
	"fmt"
	"math/bits"
	"time"

	"moudserver/persist/backend"
)

// A group is a run of commits that reach the journal together.
type group struct {
	last  backend.Rev
	bytes int
}

// A writer queues changed rows, and appends them to the journal in groups.
// Its fields and its methods, but for run and close, need Backend.mu.
type writer struct {
	*Backend
	disk Disk

	queue      []*entry // changed since the last group was taken
	queueBytes int
	queuedAt   time.Time // when the first of them was
	admitted   int       // commits that are past admit, and have yet to return
	wanted     uint64    // the highest mark that someone has waited for

	group   group    // taken from the queue and not yet durable
	changes []Change // its rows

	journal      []group
	journalBytes int
	appendedAt   time.Time
	foldState

	failure  error // of the last step
	failures uint  // steps that have failed in a row
	finished bool  // close has made its last flush
	wake     chan struct{}
	progress chan struct{} // closed after the next step, if anyone waits for that
}

// admit waits until there is room for a commit, or says why it cannot be saved.
func (w *writer) admit(ctx context.Context) error {
	for {
		if err := w.writeError(); err != nil {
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

// writeError says why nothing can be saved, if that is so.
func (w *writer) writeError() error {
	switch {
	case w.closed:
		return ErrClosed
	case w.failure != nil:
		return fmt.Errorf("nothing can be saved at present: %w", w.failure)
	}
	return nil
}

// endCommit undoes the count of an admitted commit.
func (w *writer) endCommit() {
	if w.admitted--; w.bulk != nil {
		w.broadcast()
	}
}

// enqueue adds an entry to the next group, before it takes a value of this size.
func (w *writer) enqueue(e *entry, size int) {
	if !e.queued {
		if len(w.queue) == 0 {
			w.queuedAt = time.Now()
			w.wakeUp()
		}
		e.queued = true
		w.queue = append(w.queue, e)
		w.queueBytes += e.bytes()
	}
	w.queueBytes += size - len(e.Value)
	w.addUnfolded(e, size)
}

// run alternates between groups and small steps of folding until Close begins.
func (w *writer) run() {
	timer := time.NewTimer(never)
	for w.life.Err() == nil {
		w.mu.Lock()
		pause, err := w.step()
		w.report(err)
		w.mu.Unlock()

		wake := w.wake
		if err != nil {
			pause, wake = w.bounds.retry, nil
		}
		if pause > 0 {
			timer.Reset(pause)
			select {
			case <-timer.C:
			case <-wake:
			case <-w.life.Done():
			}
		}
	}
}

// step does the work that is due, and returns how long it is until there is more.
func (w *writer) step() (time.Duration, error) {
	if w.untilFlush() <= 0 || w.failure != nil {
		if err := w.flush(); err != nil {
			return 0, err
		}
	}
	if w.untilFold() <= 0 {
		if err := w.foldStep(); err != nil {
			return 0, err
		}
	}
	return min(w.untilFlush(), w.untilFold()), nil
}

// never is the wait for work that does not come with time, but only with wakeUp.
const never = 24 * time.Hour

func (w *writer) untilFlush() time.Duration {
	switch {
	case len(w.queue) == 0:
		return never
	case w.wanted > w.durable.Load() || w.queueBytes >= w.bounds.queue/4:
		return 0
	}
	return w.bounds.linger - time.Since(w.queuedAt)
}

// flush makes every commit so far durable. It releases b.mu while it writes.
func (w *writer) flush() (err error) {
	for mark := w.accepted.Load(); !w.Durable(mark); {
		if len(w.changes) == 0 {
			w.takeGroup(backend.Rev(w.accepted.Load()))
		}
		last, changes := w.group.last, w.changes
		w.unlocked(func() {
			start := time.Now()
			if err = w.disk.Append(last, changes); err == nil {
				w.Committed(start)
			}
		})
		if err != nil {
			return err
		}
		w.markDurable()
	}
	return nil
}

// takeGroup turns the queue into the next group.
func (w *writer) takeGroup(last backend.Rev) {
	for _, e := range w.queue {
		e.queued = false
		w.changes = append(w.changes, e.change())
	}
	w.group = group{last, w.queueBytes}
	clear(w.queue)
	w.queue, w.queueBytes = w.queue[:0], 0
}

// markDurable records that the group is in the journal, which opens the gate.
func (w *writer) markDurable() {
	w.appendedAt = time.Now()
	w.journal = append(w.journal, w.group)
	w.journalBytes += w.group.bytes
	w.durable.Store(uint64(w.group.last))
	clear(w.changes)
	w.group, w.changes = group{}, w.changes[:0]
	w.broadcast()
}

// report records the outcome of a step. It logs when writing stops and resumes,
// and in between at every doubling of the number of tries.
func (w *writer) report(err error) {
	if err == nil && w.failure == nil {
		return
	}
	w.failure = err
	if w.failures++; err == nil {
		w.failures = 0
	}
	w.broadcast()
	log, tries := w.options.Log, w.failures
	w.unlocked(func() {
		switch {
		case tries == 0:
			log.Info("saving works again")
		case tries == 1:
			log.Error("cannot save: accepted writes are kept and retried, new writes raise, and output waits", "error", err)
		case tries >= 4 && bits.OnesCount(tries) == 1:
			log.Error("still cannot save", "tries", tries, "error", err)
		}
	})
}

// close writes what is left, once run has returned.
func (w *writer) close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.broadcast()
	w.failure = w.flush()
	w.finished = true
	if w.failure != nil {
		return w.unsavedError()
	}
	if err := w.foldAll(); err != nil {
		w.unlocked(func() {
			w.options.Log.Warn("every write is saved, but some stay in the journal until the next start", "error", err)
		})
	}
	return nil
}

func (w *writer) unsavedError() error {
	return fmt.Errorf("the last writes were not saved: %w", w.failure)
}

// wakeUp has run look for work.
func (w *writer) wakeUp() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// await wakes the writer and waits for its next step. It releases b.mu meanwhile.
func (w *writer) await(ctx context.Context) (err error) {
	if w.progress == nil {
		w.progress = make(chan struct{})
	}
	progress := w.progress
	w.wakeUp()
	w.unlocked(func() {
		select {
		case <-progress:
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	})
	return err
}

// broadcast wakes the callers of await.
func (w *writer) broadcast() {
	if w.progress != nil {
		close(w.progress)
		w.progress = nil
	}
}
