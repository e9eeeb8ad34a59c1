package hotreload

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"
)

// A driver runs a watcher on the test's goroutine, and is its clock.
type driver struct {
	folder
	watcher      *Watcher
	present, due time.Time // due is zero while the timer is stopped
	marks        int
	reported     []Change
}

func drive(t *testing.T, options Options) *driver {
	d := &driver{folder: newFolder(t), present: time.Now()}
	var err error
	d.watcher, err = newWatcher(d.dir, options, d)
	d.must(err)
	if !options.Poll {
		t.Cleanup(func() { _ = d.watcher.folders.source.Close() })
	}
	d.must(d.next(d.watcher).Err)
	return d
}

func (d *driver) now() time.Time                 { return d.present }
func (d *driver) resetTimer(delay time.Duration) { d.due = d.present.Add(delay) }

// pass gives the watcher the events so far, and then lets time go by.
func (d *driver) pass(span time.Duration) {
	if d.watcher.folders != nil {
		d.deliverEvents()
	}
	end := d.present.Add(span)
	for !d.due.IsZero() && !d.due.After(end) {
		d.present, d.due = d.due, time.Time{}
		if d.watcher.check(); len(d.watcher.Changes()) > 0 {
			d.reported = append(d.reported, d.next(d.watcher))
		}
	}
	d.present = end
}

// deliverEvents makes a file that nothing matches, whose event follows all the others.
func (d *driver) deliverEvents() {
	d.marks++
	mark := fmt.Sprint("mark", d.marks)
	d.write(mark, "")
	for event := range d.watcher.folders.source.Events {
		if d.watcher.handle(event); filepath.Base(event.Name) == mark {
			return
		}
	}
}

func TestEditorsSaveOnce(t *testing.T) {
	slowDisk := func(d *driver) { d.pass(grace / 2) }
	for name, save := range map[string]func(*driver){
		"truncate": func(d *driver) { d.write("main.luau", ""); slowDisk(d); d.write("main.luau", "new") },
		"in parts": func(d *driver) { d.write("main.luau", "n"); d.pass(debounceGap * 2 / 3); d.write("main.luau", "new") },
		"rename":   func(d *driver) { d.write("tmp", "new"); d.move("tmp", "main.luau") },
		"vim": func(d *driver) {
			d.write("4913", "")
			d.remove("4913")
			d.move("main.luau", "main.luau~")
			slowDisk(d)
			d.write("main.luau", "new")
			d.remove("main.luau~")
		},
		"jetbrains": func(d *driver) {
			d.write("main.luau___jb_tmp___", "new")
			d.move("main.luau", "main.luau___jb_old___")
			slowDisk(d)
			d.move("main.luau___jb_tmp___", "main.luau")
			d.remove("main.luau___jb_old___")
		},
		"unchanged first": func(d *driver) {
			d.write("main.luau", "old")
			d.write("._main.luau", "attributes")
			slowDisk(d)
			d.write("main.luau", "new")
		},
	} {
		for _, poll := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/poll=", poll), func(t *testing.T) {
				d := drive(t, Options{Match: isLuau, Poll: poll})
				d.pass(pollEvery - debounceGap/2) // so that a poll falls inside the save
				save(d)
				d.pass(time.Minute)
				if len(d.reported) != 1 || !d.reported[0].same(Change{Snapshot: Snapshot{"main.luau": []byte("new")}}) {
					t.Fatalf("reported %q", d.reported)
				}
			})
		}
	}
}

func TestUnmatchedFilesCauseNoScan(t *testing.T) {
	scans := 0
	d := drive(t, Options{Match: func(rel string) bool {
		if rel == "main.luau" {
			scans++
		}
		return isLuau(rel)
	}})
	d.write("world.sqlite-wal", "page")
	d.pass(time.Minute)
	d.remove("world.sqlite-wal")
	d.pass(time.Minute)
	if scans != 1 {
		t.Fatalf("%d scans, want only the first", scans)
	}
}
