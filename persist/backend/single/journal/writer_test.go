package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"moudserver/persist/backend"
	"moudserver/persist/backend/conformance"
)

var errFull = errors.New("the disk is full")

// The test takes the writer's steps itself, in random order. Commits arrive between
// them and during them, and after each the disk is copied as a crash would leave it.
func TestACrashLeavesAPrefixOfTheCommits(t *testing.T) {
	bounds := lazy
	bounds.cache = 1000
	seeds := uint64(10)
	if testing.Short() {
		seeds = 2 // each restarts the backend 300 times
	}
	for seed := range seeds {
		disk, walk, rng := newDisk(), conformance.NewWalk(t, seed), rand.New(rand.NewPCG(seed, 1))
		b := start(t, disk, quiet, bounds)
		b.stop()
		states := map[backend.Rev]conformance.Model{0: {}}
		play := func() {
			for range rng.IntN(3) * rng.IntN(4) {
				walk.Write(b)
				walk.Read(b)
				states[backend.Rev(b.Mark())] = maps.Clone(walk.Model)
			}
		}
		disk.intercept(func(call string) error {
			if call == "append" || call == "fold" || call == "trim" {
				play()
			}
			return nil
		})
		for range 300 {
			play()
			b.background.Wait()
			b.mu.Lock()
			step := b.writer.foldStep
			if rng.IntN(6) == 0 || len(b.writer.journal) == 0 {
				step = b.writer.flush
			}
			err := step()
			b.mu.Unlock()
			check(t, err)

			image := disk.crash()
			if b.Durable(uint64(image.rev) + 1) {
				t.Fatalf("seed %d: the gate is ahead of the disk", seed)
			}
			wantRows(t, image, states[image.rev])
		}
		disk.intercept(nil)
		check(t, b.Close())
		if wantRows(t, disk, walk.Model); !folded(b.writer) {
			t.Fatalf("seed %d: Close left %d bytes unfolded", seed, b.writer.dirtyBytes)
		}
	}
}

func wantRows(t *testing.T, disk *fakeDisk, model conformance.Model) {
	walk := conformance.NewWalk(t, 0)
	walk.Model = maps.Clone(model)
	walk.DropVolatile()
	restarted := start(t, disk, quiet, lazy)
	walk.ReadAll(restarted)
	check(t, restarted.Close())
}

func TestTheGateHoldsUntilTheGroupIsOnDisk(t *testing.T) {
	disk, appending, resume := newDisk(), make(chan struct{}), make(chan struct{})
	disk.intercept(func(call string) error {
		if call == "append" {
			close(appending)
			<-resume
		}
		return nil
	})
	b := start(t, disk, quiet, lazy)
	for i := range 100 {
		commit(t, b, put(saves.Ref("a"), fmt.Sprint(i)))
	}
	mark, waited := b.Mark(), make(chan error)
	go func() { waited <- b.Wait(t.Context(), mark) }()
	<-appending
	if b.Durable(mark) {
		t.Fatal("the gate opened before the disk answered")
	}
	close(resume)
	check(t, <-waited)
	if journal := disk.crash().journal; len(journal) != 1 || len(journal[0].changes) != 1 || b.Stats().Commits != 1 {
		t.Fatalf("100 writes of one row made the journal %+v", journal)
	}
}

func failing(calls ...string) func(string) error {
	return func(call string) error {
		if strings.Contains(strings.Join(calls, " "), call) {
			return errFull
		}
		return nil
	}
}

func TestAFailedCommitIsKeptAndRetried(t *testing.T) {
	var log bytes.Buffer
	disk := newDisk()
	disk.intercept(failing("append"))
	b := start(t, disk, backend.Options{Log: slog.New(slog.NewTextHandler(&log, nil))}, tiny)
	commit(t, b, put(saves.Ref("kept"), "1"))
	until(t, b, func(w *writer) bool { return w.failure != nil })

	if _, err := b.Commit(t.Context(), put(saves.Ref("refused"), "1")); !errors.Is(err, errFull) {
		t.Fatalf("a new write returned %v", err)
	}
	commit(t, b, put(leases.Ref("volatile"), "1"))
	if stats := b.Stats(); b.Durable(b.Mark()) || !errors.Is(stats.Failure, errFull) || stats.QueueBytes == 0 {
		t.Fatalf("the gate is open, or the stats hide the failure: %+v", stats)
	}

	disk.intercept(nil)
	check(t, b.Wait(t.Context(), b.Mark()))
	commit(t, b, put(saves.Ref("later"), "1"))
	check(t, b.Close())
	if got := fmt.Sprint(disk.rows.Scan(saves, backend.Span{Limit: 9})); len(disk.rows) != 2 || !strings.Contains(got, "kept") {
		t.Fatalf("the disk holds %s", got)
	}
	if text := log.String(); !strings.Contains(text, errFull.Error()) || !strings.Contains(text, "saving works again") {
		t.Fatalf("the log is:\n%s", text)
	}
}

func TestCloseReportsUnsavedWrites(t *testing.T) {
	disk := newDisk()
	disk.intercept(failing("append"))
	b := start(t, disk, quiet, lazy)
	commit(t, b, put(saves.Ref("a"), "1"))
	waited := make(chan error)
	go func() { waited <- b.Wait(context.Background(), b.Mark()) }()
	if closeErr, waitErr := b.Close(), <-waited; !errors.Is(closeErr, errFull) || !errors.Is(waitErr, errFull) {
		t.Fatalf("Close returned %v, and Wait %v", closeErr, waitErr)
	}
	if _, err := b.Commit(t.Context(), put(saves.Ref("a"), "2")); !errors.Is(err, ErrClosed) {
		t.Fatalf("a write after Close returned %v", err)
	}
}

func TestAFailedFoldLosesNothing(t *testing.T) {
	for _, call := range []string{"fold", "trim"} {
		disk := newDisk()
		disk.intercept(failing(call))
		b := start(t, disk, quiet, tiny)
		commit(t, b, put(saves.Ref("a"), "1"))
		until(t, b, func(w *writer) bool { return w.failure != nil })
		check(t, b.Close())

		b = start(t, disk.crash(), quiet, tiny)
		until(t, b, folded)
		if got := read(t, b, saves.Ref("a")); string(got.Value) != "1" {
			t.Fatalf("after a failed %s the row is %+v", call, got)
		}
	}
}

func TestAStalledDiskStopsWritersAtTheBounds(t *testing.T) {
	for _, stalled := range []string{"append", "fold"} {
		disk, resume := newDisk(), make(chan struct{})
		reached, cancel := context.WithCancel(t.Context())
		disk.intercept(func(call string) error {
			if call == stalled {
				cancel()
				<-resume
			}
			return nil
		})
		b := start(t, disk, quiet, tiny)
		accepted := 0
		for ; accepted < 1000; accepted++ {
			if _, err := b.Commit(reached, put(saves.Ref(fmt.Sprint(accepted)), "1")); err != nil {
				break
			}
		}
		close(resume)
		check(t, b.Close())
		if accepted > tiny.dirty/entryOverhead+1 || len(disk.rows) != accepted {
			t.Fatalf("with %s stalled, %d writes were accepted and %d saved", stalled, accepted, len(disk.rows))
		}
	}
}

func TestMemoryAndJournalStayBounded(t *testing.T) {
	bounds := tiny
	bounds.idle, bounds.stale, bounds.linger = lazy.idle, lazy.stale, lazy.linger
	for _, keys := range []int{5, 5000} {
		b := start(t, newDisk(), quiet, bounds)
		for i := range 5000 {
			commit(t, b, put(saves.Ref(fmt.Sprint(i%keys)), strings.Repeat("1", 100)))
			if i%2 == 0 {
				check(t, b.Wait(t.Context(), b.Mark()))
			}
			stats := b.Stats()
			b.mu.Lock()
			entries := len(b.spaces[saves].entries)
			b.mu.Unlock()
			if stats.CacheBytes > bounds.cache || stats.BacklogBytes > bounds.journal+2*bounds.queue || entries > (bounds.dirty+bounds.cache)/entryOverhead {
				t.Fatalf("after %d writes there are %d entries, and %+v", i, entries, stats)
			}
		}
	}
}
