package open

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"moudserver/persist/boards"
)

// increment opens the data, adds 1 to a score, closes it, and returns the sum.
func increment(t *testing.T, options Options) float64 {
	t.Helper()
	db, err := DB(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if db.Fleet() != (options.Catalog != "" && !options.Scratch) {
		t.Errorf("Fleet is %v for %+v", db.Fleet(), options)
	}
	store, _ := boards.NewOrderedStore(db, "runs")
	sum, err := store.Increment(t.Context(), "all", 1)
	if err != nil {
		t.Fatal(err)
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	return sum
}

func TestScratchReadsSavesAndWritesNone(t *testing.T) {
	for _, real := range []Options{{Dir: t.TempDir()}, {Catalog: filepath.Join(t.TempDir(), "catalog.sqlite"), Game: "g"}} {
		scratch := real
		scratch.Scratch = true
		got := [...]float64{increment(t, real), increment(t, scratch), increment(t, scratch), increment(t, real)}
		if got != [...]float64{1, 2, 2, 2} {
			t.Errorf("%+v gave the sums %v", real, got)
		}
	}
}

func TestMemoryAndScratchMakeNoFile(t *testing.T) {
	dir := t.TempDir()
	sums := increment(t, Options{Dir: dir, Memory: true}) + increment(t, Options{Dir: dir, Scratch: true})
	if files, _ := os.ReadDir(dir); len(files) > 0 || sums != 2 {
		t.Errorf("the folder holds %v, and the sums add up to %v", files, sums)
	}
}

func TestMemoryExcludesOtherSources(t *testing.T) {
	for _, options := range []Options{{Memory: true, Scratch: true}, {Memory: true, Catalog: "c"}} {
		if _, err := DB(t.Context(), options); err == nil || !strings.Contains(err.Error(), "--memory") {
			t.Errorf("%+v gave %v", options, err)
		}
	}
}
