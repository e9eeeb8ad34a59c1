package sqlite

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"moudserver/persist/backend"
	"moudserver/persist/backend/conformance"
	"moudserver/persist/backend/single/journal"
)

func TestASnapshotIsOneMomentOfARunningServer(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: writes 48 MB, and copies half of it")
	}
	dir, walk := t.TempDir(), conformance.NewWalk(t, 5)
	server := openBackend(t, dir, backend.Options{})
	writeDurably(t, walk, server)
	check(t, server.Close()) // so that the later writes lie over folded rows
	walk.DropVolatile()
	server = openBackend(t, dir, backend.Options{})

	want, dumped := writeDurably(t, walk, server), journal.Memory(backend.Options{})
	defer dumped.Close()
	var last backend.Ref
	check(t, Dump(dir, func(space backend.Space, row backend.Row) error {
		if ref := space.Ref(row.Key); last.Compare(ref) >= 0 {
			t.Errorf("%q came after %q", ref, last)
		} else if last.Kind == 0 {
			writeDurably(t, walk, server)
		}
		last = space.Ref(row.Key)
		dumped.Restore([]journal.Change{{Space: space, Row: row}})
		return nil
	}))
	want.ReadAll(dumped)

	// Enough for Copy to take several steps, and for the log to grow meanwhile.
	fill := func() {
		for _, key := range []string{"a", "b", "c"} {
			noise := make([]byte, largeLog/2)
			rand.Read(noise)
			commit(t, server, backend.Write{Ref: backend.Space{Kind: backend.KindSystem, Name: "ballast"}.Ref(key), Expect: backend.AnyRev, Value: noise})
		}
		check(t, server.Wait(t.Context(), server.Mark()))
	}
	fill()
	want, copyDir, steps := writeDurably(t, walk, server), t.TempDir(), 0
	file, err := os.Create(filepath.Join(copyDir, FileName))
	check(t, err)
	check(t, Copy(t.Context(), dir, file, func(_, _ int64) {
		if steps++; steps == 1 {
			fill()
			writeDurably(t, walk, server)
		}
	}))
	check(t, file.Close())
	log, err := os.Stat(filepath.Join(dir, FileName+"-wal"))
	check(t, err)
	if steps < 2 || log.Size() > largeLog {
		t.Errorf("the copy took %d steps, and left a log of %d bytes", steps, log.Size())
	}
	want.ReadAll(openBackend(t, copyDir, backend.Options{}))
}
