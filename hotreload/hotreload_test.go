package hotreload

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func isLuau(rel string) bool { return strings.HasSuffix(rel, ".luau") }

// A folder is a temporary folder whose operations fail the test.
type folder struct {
	testing.TB
	dir string
}

func newFolder(t testing.TB) folder {
	f := folder{t, filepath.Join(t.TempDir(), "mon métier")}
	f.write("main.luau", "old")
	return f
}

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) at(rel string) string { return filepath.Join(f.dir, rel) }
func (f folder) move(from, to string) { f.must(os.Rename(f.at(from), f.at(to))) }
func (f folder) remove(rel string)    { f.must(os.RemoveAll(f.at(rel))) }

func (f folder) write(rel, text string) {
	f.must(os.MkdirAll(filepath.Dir(f.at(rel)), 0o755))
	f.must(os.WriteFile(f.at(rel), []byte(text), 0o644))
}

func (f folder) watch(options Options) *Watcher {
	w, err := Watch(f.dir, options)
	f.must(err)
	f.Cleanup(w.Close)
	f.must((<-w.Changes()).Err)
	return w
}

func (f folder) next(w *Watcher) Change {
	f.Helper()
	select {
	case change := <-w.Changes():
		return change
	case <-time.After(20 * time.Second):
		f.Fatal("no change was reported")
		return Change{}
	}
}

// expect requires that the very next change holds exactly these files.
func (f folder) expect(w *Watcher, pairs ...string) {
	f.Helper()
	want := Snapshot{}
	for i := 0; i < len(pairs); i += 2 {
		want[pairs[i]] = []byte(pairs[i+1])
	}
	if got := f.next(w); got.Err != nil || !got.Snapshot.Equal(want) {
		f.Fatalf("got %q, %v; want %q", got.Snapshot, got.Err, want)
	}
}

func eachMode(t *testing.T, test func(folder, *Watcher)) {
	t.Parallel()
	for _, poll := range []bool{false, true} {
		t.Run(fmt.Sprint("poll=", poll), func(t *testing.T) {
			t.Parallel()
			f := newFolder(t)
			test(f, f.watch(Options{Match: isLuau, Poll: poll}))
		})
	}
}

func TestFoldersComeMoveAndGo(t *testing.T) {
	eachMode(t, func(f folder, w *Watcher) {
		f.write("../away/b/x.luau", "1")
		f.move("../away", "a")
		f.expect(w, "main.luau", "old", "a/b/x.luau", "1")
		f.move("a", "c")
		f.expect(w, "main.luau", "old", "c/b/x.luau", "1")
		f.write("c/b/x.luau", "2")
		f.expect(w, "main.luau", "old", "c/b/x.luau", "2")
		f.remove("c")
		f.expect(w, "main.luau", "old")
		f.write("c/b/x.luau", "3")
		f.expect(w, "main.luau", "old", "c/b/x.luau", "3")

		f.move(".", "../before")
		if f.next(w).Err == nil {
			f.Fatal("a missing folder is no error")
		}
		f.write("main.luau", "again")
		f.expect(w, "main.luau", "again")
		f.write("main.luau", "")
		f.expect(w, "main.luau", "")
	})
}

func TestTooLargeUntilFixed(t *testing.T) {
	eachMode(t, func(f folder, w *Watcher) {
		f.must(os.Truncate(f.at("main.luau"), MaxFileSize+1))
		if err := f.next(w).Err; err == nil || !strings.Contains(err.Error(), "main.luau holds 16777217 bytes") {
			f.Fatal(err)
		}
		f.write("main.luau", "old")
		f.expect(w, "main.luau", "old")
	})
}

func TestScanStaysInside(t *testing.T) {
	f := newFolder(t)
	for _, rel := range []string{"lib/a.luau", ".git/b.luau", "node_modules/c.luau", "../out/d.luau", "world.sqlite"} {
		f.write(rel, "x")
	}
	for link, to := range map[string]string{"alias": "lib", "lib/up": "..", "out": "../out", "e.luau": "lib/a.luau", "f.luau": "none"} {
		f.must(os.Symlink(to, f.at(link)))
	}
	f.expect(f.rescanned(), "main.luau", "old", "lib/a.luau", "x", "alias/a.luau", "x", "e.luau", "x")
	for to, want := range map[string]string{"../out/d.luau": "outside the folder", "world.sqlite": "not a source file"} {
		f.must(os.Symlink(to, f.at("g.luau")))
		if _, err := Scan(f.dir, isLuau); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("link to %s: %v", to, err)
		}
		f.remove("g.luau")
	}
}

func (f folder) rescanned() *Watcher {
	w := f.watch(Options{Match: isLuau})
	w.Rescan()
	return w
}

func BenchmarkSaveIn500Files(b *testing.B) {
	f := newFolder(b)
	for i := range 500 {
		f.write(fmt.Sprintf("%d/%d.luau", i%25, i), strings.Repeat("-- a line\n", 200))
	}
	w := f.watch(Options{Match: isLuau})
	for i := 0; b.Loop(); i++ {
		f.write("main.luau", fmt.Sprint(i))
		f.next(w)
	}
}
