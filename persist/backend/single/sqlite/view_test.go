package sqlite

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"moudserver/persist/backend"
	"moudserver/persist/backend/conformance"
	"moudserver/persist/backend/single/journal"
)

func viewOf(t *testing.T, dir string) (*View, *journal.Backend) {
	view, err := OpenView(dir)
	check(t, err)
	server := journal.Scratch(view, backend.Options{})
	t.Cleanup(func() { check(t, server.Close()) })
	return view, server
}

// writeDurably makes random commits, and returns a walk that expects what they left on disk.
func writeDurably(t *testing.T, walk *conformance.Walk, server *journal.Backend) *conformance.Walk {
	for range 40 {
		walk.Write(server)
	}
	check(t, server.Wait(t.Context(), server.Mark()))
	onDisk := conformance.NewWalk(t, 0)
	onDisk.Model = maps.Clone(walk.Model)
	onDisk.DropVolatile()
	return onDisk
}

func TestAViewFollowsARunningServerExceptWithinATransaction(t *testing.T) {
	dir, walk := t.TempDir(), conformance.NewWalk(t, 3)
	server := openBackend(t, dir, backend.Options{})
	first := writeDurably(t, walk, server)
	_, live := viewOf(t, dir)
	view, _ := viewOf(t, dir)
	check(t, view.begin())
	defer view.end()
	frozen := view.rows

	for round := range 9 {
		latest := writeDurably(t, walk, server)
		if round%3 == 2 { // a stop folds and trims groups that the view has not seen
			check(t, server.Close())
			server = openBackend(t, dir, backend.Options{})
			walk.DropVolatile()
		}
		latest.ReadAll(live)
		first.ReadAll(frozen)
	}
}

func TestAViewLeavesTheFolderAsItWas(t *testing.T) {
	stopped, crashed, walk := t.TempDir(), t.TempDir(), conformance.NewWalk(t, 4)
	server := openBackend(t, stopped, backend.Options{})
	onDisk := writeDurably(t, walk, server)
	for name, data := range contents(t, stopped) {
		check(t, os.WriteFile(filepath.Join(crashed, name), data, 0o600))
	}
	check(t, server.Close())

	for _, dir := range []string{stopped, crashed} {
		before := contents(t, dir)
		_, scratch := viewOf(t, dir)
		onDisk.ReadAll(scratch)
		commit(t, scratch, backend.Write{Ref: saves.Ref("scratch"), Value: []byte("1")})
		check(t, scratch.Close())
		after := contents(t, dir)
		if dir == crashed { // SQLite rebuilds its shared-memory index of the log
			after[FileName+"-shm"] = before[FileName+"-shm"]
		}
		if !maps.EqualFunc(before, after, bytes.Equal) {
			t.Errorf("the files of %s were changed", dir)
		}
	}
}
