package journal

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"moudserver/persist/backend"
	"moudserver/persist/backend/conformance"
)

var (
	saves  = backend.Space{Kind: backend.KindSave, Name: "saves"}
	scores = backend.Space{Kind: backend.KindOrdered, Name: "scores"}
	leases = backend.Space{Kind: backend.KindLease, Name: "saves"}
	quiet  = backend.Options{Log: slog.New(slog.DiscardHandler)}
)

// tiny bounds have a few calls reach eviction, back-pressure and every stage of a fold.
var tiny = bounds{cache: 1000, queue: 2000, dirty: 6000, journal: 12000, step: 400, retry: time.Millisecond, idle: time.Millisecond, stale: time.Millisecond}

// lazy bounds have the writer do nothing that nobody waits for.
var lazy = bounds{cache: 1 << 20, queue: 1 << 20, dirty: 1 << 20, journal: 1 << 20, step: 400, retry: time.Millisecond, linger: time.Hour, idle: time.Hour, stale: time.Hour}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t testing.TB, disk Disk, options backend.Options, bounds bounds) *Backend {
	t.Helper()
	b, err := open(disk, options, bounds)
	check(t, err)
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func put(ref backend.Ref, value string) []backend.Write {
	return []backend.Write{{Ref: ref, Expect: backend.AnyRev, Value: []byte(value), Schema: backend.KeepSchema}}
}

func add(key string, by float64) []backend.Write {
	return []backend.Write{{Ref: scores.Ref(key), Op: backend.OpAdd, Expect: backend.AnyRev, Score: by}}
}

func commit(t testing.TB, b *Backend, writes []backend.Write) backend.Rev {
	t.Helper()
	rev, err := b.Commit(context.Background(), writes)
	check(t, err)
	return rev
}

func read(t testing.TB, b *Backend, ref backend.Ref) backend.Row {
	t.Helper()
	row, err := b.Read(context.Background(), ref)
	check(t, err)
	return row
}

// until waits for the writer to bring about a condition, which is tested under the lock.
func until(t testing.TB, b *Backend, condition func(w *writer) bool) {
	t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	for !condition(b.writer) {
		check(t, b.writer.await(t.Context()))
	}
}

func folded(w *writer) bool { return w.dirtyBytes == 0 && len(w.journal) == 0 }

func TestSuite(t *testing.T) {
	type opener func(testing.TB, *fakeDisk, backend.Options) *Backend
	for name, c := range map[string]struct {
		durable bool
		open    opener
	}{
		"memory":  {false, func(_ testing.TB, _ *fakeDisk, o backend.Options) *Backend { return Memory(o) }},
		"scratch": {false, func(_ testing.TB, d *fakeDisk, o backend.Options) *Backend { return Scratch(d, o) }},
		"tiny":    {true, func(t testing.TB, d *fakeDisk, o backend.Options) *Backend { return start(t, d, o, tiny) }},
	} {
		t.Run(name, func(t *testing.T) {
			conformance.Run(t, func(testing.TB) conformance.Subject {
				clock, disk := new(conformance.Clock), newDisk()
				open := func(t testing.TB) backend.Backend { return c.open(t, disk, backend.Options{Now: clock.Now}) }
				return conformance.Subject{Open: open, Durable: c.durable, Advance: clock.Advance}
			})
		})
	}
}

func TestScratchChangesNothingBeneathIt(t *testing.T) {
	disk, walk := newDisk(), conformance.NewWalk(t, 2)
	real := start(t, disk, quiet, tiny)
	for range 200 {
		walk.Write(real)
	}
	check(t, real.Close())
	walk.DropVolatile()
	before := fmt.Sprint(disk.crash().rows)

	scratch := Scratch(disk, quiet)
	for range 1000 {
		walk.Read(scratch)
		walk.Write(scratch)
	}
	check(t, scratch.Close())
	if after := fmt.Sprint(disk.rows); after != before || len(disk.journal) > 0 {
		t.Fatalf("the source changed from %s to %s", before, after)
	}
}

func TestBlindWritesReadNothing(t *testing.T) {
	disk := newDisk()
	disk.rows[saves.Ref("a")] = backend.Row{Key: "a", Value: []byte("1"), Schema: 3, Rev: 1}
	disk.rev = 1
	b := start(t, disk, quiet, lazy)
	commit(t, b, append(put(saves.Ref("a"), "2"), backend.Write{Ref: leases.Ref("a"), Op: backend.OpCheck}))
	if reads := disk.reads; reads != 0 {
		t.Fatalf("the write made %d reads", reads)
	}
	if row := read(t, b, saves.Ref("a")); row.Schema != 3 || string(row.Value) != "2" {
		t.Fatalf("got %+v, want the new value with the old schema", row)
	}
}

func TestVolatileRowsStayInMemoryAndAreSwept(t *testing.T) {
	clock, disk := new(conformance.Clock), newDisk()
	b := start(t, disk, backend.Options{Now: clock.Now}, tiny)
	for i := range 1000 {
		commit(t, b, []backend.Write{{Ref: leases.Ref(fmt.Sprint(i)), Value: []byte("1"), TTL: time.Minute}})
	}
	if b.Mark() != 0 || len(disk.crash().journal) > 0 {
		t.Fatal("a volatile row was queued for the disk")
	}
	clock.Advance(time.Minute)
	for b.sweep() {
	}
	if len(b.spaces) > 0 || b.expiring.Len() > 0 {
		t.Fatalf("%d spaces and %d lifetimes are left", len(b.spaces), b.expiring.Len())
	}
}

func TestASlowReadDoesNotUndoANewerWrite(t *testing.T) {
	disk := newDisk()
	b := start(t, disk, quiet, tiny)
	disk.intercept(func(call string) error {
		if call == "read done" {
			disk.intercept(nil)
			commit(t, b, put(saves.Ref("a"), "new"))
			for i := range 20 {
				commit(t, b, put(saves.Ref(fmt.Sprint(i)), "1"))
			}
			until(t, b, folded)
		}
		return nil
	})
	read(t, b, saves.Ref("a"))
	if got := read(t, b, saves.Ref("a")); string(got.Value) != "new" {
		t.Fatalf("got %+v", got)
	}
}

func TestRanksIncludeWritesMadeWhileTheyLoad(t *testing.T) {
	disk, loaded, resume := newDisk(), make(chan struct{}), make(chan struct{})
	disk.rows[scores.Ref("old")] = backend.Row{Key: "old", Score: 5, Rev: 1}
	disk.rev = 1
	disk.intercept(func(call string) error {
		if call == "scan done" {
			close(loaded)
			<-resume
		}
		return nil
	})
	b := start(t, disk, quiet, tiny)
	b.Warm(scores)
	<-loaded
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := b.Rank(ended, scores, backend.RankQuery{Key: "old"}); err != context.Canceled {
		t.Fatalf("a query that could not wait returned %v", err)
	}
	for i := range 1500 {
		commit(t, b, add(fmt.Sprint(i%3), 1))
	}
	commit(t, b, add("old", 1000))
	until(t, b, folded)
	close(resume)

	want := "[{1 old 1005} {2 0 500} {3 1 500} {4 2 500}]"
	for range 2 {
		got, err := b.Rank(t.Context(), scores, backend.RankQuery{Key: "1", Around: 5})
		if check(t, err); fmt.Sprint(got) != want {
			t.Fatalf("got %v, want %s", got, want)
		}
		if stats := b.Stats(); stats.HeapBytes <= stats.CacheBytes {
			t.Fatalf("the ranks are not counted in %+v", stats)
		}
		disk.intercept(nil)
		b.evictIndexes()
		b.evictIndexes()
		if s := b.spaces[scores]; s != nil && s.index != nil {
			t.Fatal("an unused index was kept")
		}
	}
}

func TestWritesLoadRanksOnlyOnceThatPays(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: the fake disk sorts 32,768 rows for each page that is loaded")
	}
	synctest.Test(t, func(t *testing.T) {
		disk := newDisk()
		for i := range 2 * rowsPerRead * freeWrites {
			disk.rows[scores.Ref(fmt.Sprint(i))] = backend.Row{Key: fmt.Sprint(i), Score: 1, Rev: 1}
		}
		disk.rev = 1
		b := start(t, disk, quiet, lazy)
		for i := range freeWrites {
			commit(t, b, add(fmt.Sprint(i), 1))
		}
		if synctest.Wait(); disk.scanned > 0 {
			t.Fatalf("a few writes loaded %d rows", disk.scanned)
		}
		commit(t, b, add("0", 1))
		synctest.Wait()
		reads := disk.reads
		if commit(t, b, add("5000", 1)); disk.reads > reads {
			t.Fatal("many writes did not load the rows")
		}
		if first, other := read(t, b, scores.Ref("0")), read(t, b, scores.Ref("5000")); first.Score != 3 || other.Score != 2 {
			t.Fatalf("got %+v and %+v", first, other)
		}
	})
}
