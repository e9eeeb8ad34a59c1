package hotreload

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	debounceGap    = 12 * time.Millisecond  // a gap this long ends a burst of saves
	maxBurst       = time.Second            // a burst that never ends is reported this often
	grace          = 300 * time.Millisecond // how long a file may be missing or empty in the middle of a save
	pollEvery      = 250 * time.Millisecond
	coarseTimeStep = 2 * time.Second // the step of file times on FAT and some network shares
)

// Options say what to watch, and how.
type Options struct {
	// Match selects files by their slash-separated path from the folder.
	Match func(rel string) bool
	// Poll looks at the folder four times a second, for file systems that send
	// no events: network shares, and some container mounts.
	Poll bool
}

// A Change is the folder's new contents, or why they could not be read.
type Change struct {
	Snapshot Snapshot
	Err      error
}

func (c Change) same(other Change) bool {
	if c.Err != nil && other.Err != nil {
		return c.Err.Error() == other.Err.Error()
	}
	return c.Err == nil && other.Err == nil && c.Snapshot.Equal(other.Snapshot)
}

// A Watcher follows a folder. Its methods are safe for concurrent use.
type Watcher struct {
	changes chan Change
	rescan  chan struct{}
	stop    chan struct{}
	stopped sync.Once
	running sync.WaitGroup

	// The rest belongs to the goroutine in run.
	scanner     scanner
	folders     *folders // nil when polling
	last        Change
	clock       clock
	burst       time.Time // when the events since the last check began
	halfSavedAt time.Time // since when the folder has looked half saved
	polled      Change    // what the previous poll found
}

// A clock tells the time, and has one timer.
type clock interface {
	now() time.Time
	// resetTimer restarts the timer.
	resetTimer(time.Duration)
}

type realClock struct{ timer *time.Timer }

func (realClock) now() time.Time               { return time.Now() }
func (c realClock) resetTimer(d time.Duration) { c.timer.Reset(d) }

// Watch starts to follow the files that Scan would read.
func Watch(dir string, options Options) (*Watcher, error) {
	timer := time.NewTimer(pollEvery)
	timer.Stop()
	w, err := newWatcher(dir, options, realClock{timer})
	if err == nil {
		w.running.Go(func() { w.run(timer.C) })
	}
	return w, err
}

// newWatcher reads the folder. Its caller passes events to handle, and calls check when the timer fires.
func newWatcher(dir string, options Options, clock clock) (*Watcher, error) {
	w := &Watcher{
		changes: make(chan Change, 1),
		rescan:  make(chan struct{}, 1),
		stop:    make(chan struct{}),
		scanner: scanner{dir: dir, match: options.Match},
		clock:   clock,
	}
	if options.Poll {
		w.scanner.timeStep = coarseTimeStep
	} else {
		source, err := fsnotify.NewWatcher()
		if err != nil {
			return nil, fmt.Errorf("watch %s: %w; polling needs no watches", dir, err)
		}
		w.folders = &folders{source: source, scanner: &w.scanner, watched: map[string]bool{}}
		w.scanner.enter = w.folders.watch
	}
	w.publish(w.read())
	return w, nil
}

// Changes holds the folder's first contents when Watch returns, and after that
// a value each time that they differ. A slow reader gets only the newest.
// Close closes the channel.
func (w *Watcher) Changes() <-chan Change { return w.changes }

// Rescan reads every file again, and sends the result even if it is the same.
func (w *Watcher) Rescan() {
	select {
	case w.rescan <- struct{}{}:
	default:
	}
}

// Close stops watching. On macOS and the BSDs a watch holds a descriptor of
// each file in the folder, and closing one drops the process's POSIX locks on
// it: close any database there first.
func (w *Watcher) Close() {
	w.stopped.Do(func() { close(w.stop) })
	w.running.Wait()
}

func (w *Watcher) run(timer <-chan time.Time) {
	defer close(w.changes)
	var events <-chan fsnotify.Event
	var failures <-chan error
	if w.folders != nil {
		defer w.folders.source.Close()
		events, failures = w.folders.source.Events, w.folders.source.Errors
	}
	for {
		select {
		case event := <-events:
			w.handle(event)
		case <-failures: //nolint:errcheck // whatever it was, events may have been lost
			w.invalidate()
			w.debounce()
		case <-timer:
			w.check()
		case <-w.rescan:
			w.invalidate()
			w.publish(w.read())
		case <-w.stop:
			return
		}
	}
}

func (w *Watcher) handle(event fsnotify.Event) {
	if w.folders.needsScan(event) {
		w.debounce()
	}
}

// invalidate has the next scan read every file and renew every watch.
func (w *Watcher) invalidate() {
	clear(w.scanner.files)
	if w.folders != nil {
		w.folders.moved = true
	}
}

func (w *Watcher) debounce() {
	if w.burst.IsZero() {
		w.burst = w.clock.now()
	}
	w.clock.resetTimer(min(debounceGap, maxBurst-w.clock.now().Sub(w.burst)))
}

// read scans the folder, and arranges the next check if no event will.
func (w *Watcher) read() Change {
	if w.folders != nil {
		w.folders.dropIfMoved()
	}
	snapshot, err := w.scanner.scan()
	if w.folders == nil || errors.Is(err, fs.ErrNotExist) {
		w.clock.resetTimer(pollEvery)
	}
	return Change{snapshot, err}
}

// check scans the folder, and publishes a change unless a save seems to be in progress.
func (w *Watcher) check() {
	w.burst = time.Time{}
	now := w.read()
	before := w.polled
	w.polled = now
	switch {
	case now.same(w.last):
		w.halfSavedAt = time.Time{}
	case w.folders == nil && !now.same(before): // a poll may fall inside a burst, so wait for two that agree
		w.clock.resetTimer(debounceGap)
	case halfSaved(w.last, now) && w.graceLeft() > 0:
		w.clock.resetTimer(w.graceLeft())
	default:
		w.publish(now)
	}
}

func (w *Watcher) graceLeft() time.Duration {
	if w.halfSavedAt.IsZero() {
		w.halfSavedAt = w.clock.now()
	}
	return grace - w.clock.now().Sub(w.halfSavedAt)
}

// halfSaved reports whether a file has gone or turned up empty, as it does for
// a moment when an editor saves it.
func halfSaved(before, now Change) bool {
	for rel, contents := range now.Snapshot {
		if old, was := before.Snapshot[rel]; len(contents) == 0 && (!was || len(old) > 0) {
			return true
		}
	}
	for rel := range before.Snapshot {
		if _, is := now.Snapshot[rel]; !is {
			return true
		}
	}
	return false
}

func (w *Watcher) publish(change Change) {
	w.last, w.halfSavedAt = change, time.Time{}
	select {
	case <-w.changes:
	default:
	}
	w.changes <- change
}
