package hotreload

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/fsnotify/fsnotify"
)

// coalesceDelay is how long events are left unread while an unmatched file is being written.
const coalesceDelay = 4 * time.Millisecond

// folders keeps a watch on each folder that the scanner enters, and picks out
// the events that need a scan.
type folders struct {
	source   *fsnotify.Watcher
	scanner  *scanner
	watched  map[string]bool
	moved    bool // some watches may be dead, or go by an old name
	previous fsnotify.Event
}

func (f *folders) watch(dir string) error {
	if f.watched[dir] {
		return nil
	}
	if err := f.source.Add(dir); err != nil {
		return fmt.Errorf("watch %s: %w; polling needs no watches", dir, err)
	}
	f.watched[dir] = true
	return nil
}

// dropIfMoved ends every watch, for the scan that follows to make them again.
func (f *folders) dropIfMoved() {
	if !f.moved {
		return
	}
	for dir := range f.watched {
		_ = f.source.Remove(dir) // the watch of a deleted folder is already gone
	}
	clear(f.watched)
	f.moved = false
}

func (f *folders) needsScan(event fsnotify.Event) bool {
	repeat := event == f.previous
	f.previous = event
	gone := event.Has(fsnotify.Remove | fsnotify.Rename)
	if f.watched[event.Name] {
		f.moved = f.moved || gone || event.Has(fsnotify.Create)
		return event.Op != fsnotify.Write
	}
	if rel, _ := f.scanner.relative(event.Name); f.scanner.wanted(rel) {
		delete(f.scanner.files, event.Name)
		return true
	}
	switch {
	case gone:
		return f.scanner.links[event.Name]
	case event.Has(fsnotify.Create):
		info, err := os.Stat(event.Name)
		return err == nil && info.IsDir() && !skipped(filepath.Base(event.Name))
	case repeat && runtime.GOOS == "linux":
		// Linux merges repeats of an unread event, so a database that writes
		// without pause wakes the watcher once per delay, and not once per write.
		time.Sleep(coalesceDelay)
	}
	return false
}
