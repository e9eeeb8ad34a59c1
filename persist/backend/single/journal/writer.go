package journal

import (
	"fmt"
	"math/bits"
	"time"

	"moudserver/persist/backend"
)

// A Disk is a Source with a journal. A group of changes is durable once it is in
// the journal, and the Source shows it once it has been folded. One goroutine at a
// time calls the methods below; each that writes does all of its work or none.
type Disk interface {
	Source
	Sizer

	// Replay calls fn with each group in the journal, oldest first, and returns
	// the highest revision that the disk has ever held.
	Replay(fn func(last backend.Rev, changes []Change)) (backend.Rev, error)

	// Append adds a group to the journal, and returns once it would survive a
	// power cut. last is the revision of the group's last commit. After an error,
	// the same group is offered again.
	Append(last backend.Rev, changes []Change) error

	// Fold applies changes from the journal to the rows of the Source. They are in
	// the order of backend.Ref.Compare.
	Fold(changes []Change) error

	// Trim drops the groups up to and including the one that ends at last.
	Trim(last backend.Rev) error
}

// A Sizer tells how large a space of a Source is. It is safe for concurrent use.
type Sizer interface {
	// Exceeds reports whether a space has more than so many rows, much sooner than Scan would.
	Exceeds(space backend.Space, rows int) (bool, error)
}

// A group is a run of commits that reach the journal together.
type group struct {
	last  backend.Rev
	bytes int
}

// writer carries changes to the disk. Backend.mu guards its fields.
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
	folder

	failure  error
	failures uint // steps that have failed in a row
	finished bool
	wake     chan struct{}
	progress chan struct{} // closed after the next step, if anyone waits for that
}

// Open returns a backend that saves to disk, and closes it when it is closed
// itself. What the journal holds is in force at once, and is folded later.
func Open(disk Disk, options backend.Options) (*Backend, error) {
	return open(disk, options, defaultBounds)
}

func open(disk Disk, options backend.Options, bounds bounds) (*Backend, error) {
	b := newBackend(disk, options, bounds)
	w := &writer{Backend: b, disk: disk, wake: make(chan struct{}, 1), folder: folder{number: 1}}
	b.writer = w
	rev, err := disk.Replay(func(last backend.Rev, changes []Change) {
		b.Restore(changes)
		w.take(last)
		w.appended()
	})
	if err != nil {
		b.stop()
		return nil, err
	}
	b.rev = rev
	b.accepted.Store(b.durable.Load())
	b.background.Go(w.run)
	return b, nil
}

// enqueue notes that an entry is about to take a value of this size.
func (w *writer) enqueue(e *entry, size int) {
	if !e.queued {
		if len(w.queue) == 0 {
			w.queuedAt = time.Now()
			w.nudge()
		}
		e.queued = true
		w.queue = append(w.queue, e)
		w.queueBytes += e.bytes()
	}
	w.queueBytes += size - len(e.Value)
	w.list(e, size)
}

func (w *writer) nudge() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// run alternates between groups and small steps of folding until Close begins.
func (w *writer) run() {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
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

// never is the wait for work that only a nudge can bring.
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

// flush makes every commit so far durable. It lets go of b.mu while it writes.
func (w *writer) flush() (err error) {
	for mark := w.accepted.Load(); !w.Durable(mark); {
		if len(w.changes) == 0 {
			w.take(backend.Rev(w.accepted.Load()))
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
		w.appended()
	}
	return nil
}

// take turns the queue into the next group.
func (w *writer) take(last backend.Rev) {
	for _, e := range w.queue {
		e.queued = false
		w.changes = append(w.changes, e.change())
	}
	w.group = group{last, w.queueBytes}
	clear(w.queue)
	w.queue, w.queueBytes = w.queue[:0], 0
}

// appended records that the group is durable.
func (w *writer) appended() {
	w.appendedAt = time.Now()
	w.journal = append(w.journal, w.group)
	w.journalBytes += w.group.bytes
	w.durable.Store(uint64(w.group.last))
	clear(w.changes)
	w.group, w.changes = group{}, w.changes[:0]
	w.announce()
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
	w.announce()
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

// finish writes what is left, once run has returned.
func (w *writer) finish() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.announce()
	w.failure = w.flush()
	w.finished = true
	if w.failure != nil {
		return w.lost()
	}
	if err := w.foldAll(); err != nil {
		w.unlocked(func() {
			w.options.Log.Warn("every write is saved, but some stay in the journal until the next start", "error", err)
		})
	}
	return nil
}

func (w *writer) lost() error {
	return fmt.Errorf("the last writes were not saved: %w", w.failure)
}
