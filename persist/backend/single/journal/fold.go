package journal

import (
	"slices"
	"strings"
	"time"

	"moudserver/persist/backend"
)

// foldState is the part of the writer that empties the journal. A fold lists every
// dirty entry, writes them to the tables in key order a few at a time, and then
// trims the groups that were in the journal when it began. However often a row
// changes, it is written once in each fold.
type foldState struct {
	number     uint32   // of the next fold
	unfolded   []*entry // what the next fold will list
	listedAt   time.Time
	dirtyBytes int

	sorting bool     // the plan is being sorted in the background
	plan    []*entry // what the present fold has yet to write
	groups  int      // how many groups it has yet to trim
}

// addUnfolded lists an entry for the next fold, before it takes a value of this size.
func (f *foldState) addUnfolded(e *entry, size int) {
	if !e.dirty {
		f.dirtyBytes += e.bytes()
	}
	f.dirtyBytes += size - len(e.Value)
	if e.fold != f.number {
		if len(f.unfolded) == 0 {
			f.listedAt = time.Now()
		}
		e.fold = f.number
		f.unfolded = append(f.unfolded, e)
	}
}

// foldSoon has the next fold begin as soon as it can.
func (w *writer) foldSoon() {
	w.listedAt = time.Time{}
	w.wakeUp()
}

func (w *writer) untilFold() time.Duration {
	switch {
	case w.sorting:
		return never
	case w.groups > 0:
		return 0
	case len(w.journal) == 0:
		return never
	case w.bulk != nil || w.dirtyBytes >= w.bounds.dirty/2 || w.journalBytes >= w.bounds.journal/3:
		return 0
	}
	return min(w.bounds.idle-time.Since(w.appendedAt), w.bounds.stale-time.Since(w.listedAt))
}

// foldStep does one short piece of a fold. It releases b.mu while it writes.
func (w *writer) foldStep() error {
	defer w.broadcast()
	switch {
	case w.groups == 0:
		w.beginFold()
		return nil
	case len(w.plan) > 0:
		return w.foldRows()
	}
	return w.trim()
}

func (w *writer) beginFold() {
	plan := w.unfolded
	w.number++
	w.unfolded, w.groups = nil, len(w.journal)
	if w.finished {
		w.plan = sortEntries(plan)
		return
	}
	w.sorting = true
	w.background.Go(func() {
		plan = sortEntries(plan)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.plan, w.sorting = plan, false
		w.wakeUp()
	})
}

// sortEntries needs no lock, since an entry's space and key never change.
func sortEntries(entries []*entry) []*entry {
	type sortKey struct { // spares each comparison a load of the entry
		space *space
		key   string
		entry *entry
	}
	keys := make([]sortKey, len(entries))
	for i, e := range entries {
		keys[i] = sortKey{e.space, e.Key, e}
	}
	slices.SortFunc(keys, func(a, b sortKey) int {
		if a.space == b.space {
			return strings.Compare(a.key, b.key)
		}
		return a.space.Ref(a.key).Compare(b.space.Ref(b.key))
	})
	for i, key := range keys {
		entries[i] = key.entry
	}
	return entries
}

// foldRows writes the next rows of the plan. A row that is queued is not durable
// yet, so it is skipped and left to the next fold.
func (w *writer) foldRows() (err error) {
	var entries []*entry
	var changes []Change
	taken := 0
	for bytes := 0; taken < len(w.plan) && bytes < w.bounds.step; taken++ {
		if e := w.plan[taken]; e.queued {
			w.addUnfolded(e, len(e.Value))
		} else if e.dirty {
			entries, changes = append(entries, e), append(changes, e.change())
			bytes += e.bytes()
		}
	}
	if len(changes) > 0 {
		if w.unlocked(func() { err = w.disk.Fold(changes) }); err != nil {
			return err
		}
	}
	for _, e := range entries {
		if !e.queued {
			w.dirtyBytes -= e.bytes()
			e.setDirty(false)
			e.known = e.Exists() || e.pins > 0 // a removed row, such as an old version, is not worth caching
			w.release(e)
		}
	}
	clear(w.plan[:taken])
	if w.plan = w.plan[taken:]; len(w.plan) == 0 {
		w.plan = nil
	}
	return nil
}

// trim drops the oldest folded groups, once the rows that were skipped are in newer ones.
func (w *writer) trim() (err error) {
	if err := w.flush(); err != nil {
		return err
	}
	count, bytes := 0, 0
	var last backend.Rev
	for ; count < w.groups && bytes < 64*w.bounds.step; count++ {
		last = w.journal[count].last
		bytes += w.journal[count].bytes
	}
	if w.unlocked(func() { err = w.disk.Trim(last) }); err != nil {
		return err
	}
	w.journal = w.journal[count:]
	w.groups -= count
	w.journalBytes -= bytes
	return nil
}

// foldAll empties the journal. Nobody waits at the gate by now, so steps are long.
func (w *writer) foldAll() error {
	w.bounds.step *= 32
	for len(w.journal) > 0 {
		if err := w.foldStep(); err != nil {
			return err
		}
	}
	return nil
}
