package stores_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
	"moudserver/persist/sessions"
	"moudserver/runtime"
	"moudserver/runtime/place"
	"moudserver/runtime/script"
)

// A world runs one script on a virtual clock, and collects its output and its log.
type world struct {
	*runtime.World
	t       testing.TB
	db      *persist.DB
	loop    *script.Loop
	program *runtime.Program

	mu     sync.Mutex
	output bytes.Buffer
}

func startWorld(t testing.TB, db *persist.DB, config *place.Config, source string) *world {
	t.Helper()
	w := &world{t: t, db: db, loop: script.NewVirtualLoop(time.Now())}
	w.World = runtime.New(runtime.Options{Loop: w.loop, DB: db, Stdout: w, Log: slog.New(slog.NewTextHandler(w, nil))})
	var err error
	if w.program, err = runtime.CompileScript(place.Folder{}, "main.luau", []byte(source), config); err == nil {
		err = w.Start(w.program)
	}
	if err != nil {
		t.Fatal(err, w.text())
	}
	return w
}

// run starts a world whose data is in a backend that the test can break.
func run(t *testing.T, options persist.Options, source string) (*world, *faultyBackend) {
	t.Helper()
	b := &faultyBackend{Backend: journal.Memory(options.Backend())}
	db := persist.New(b, options)
	t.Cleanup(func() { _ = db.Close() })
	config := place.Default()
	config.Limits.ScriptSeconds = 1
	return startWorld(t, db, config, source), b
}

func (w *world) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.output.Write(text)
}

func (w *world) text() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.output.String()
}

func (w *world) expectText(part string, times int) {
	w.t.Helper()
	if text := w.text(); strings.Count(text, part) != times {
		w.t.Fatalf("want %q %d times in:\n%s", part, times, text)
	}
}

func (w *world) expectStored(key, want string) {
	w.t.Helper()
	saves, _ := sessions.Of(w.db).Store("p")
	if got, err := saves.Get(context.Background(), key); string(got) != want || err != nil {
		w.t.Fatalf("%s holds %s (%v), want %s\n%s", key, got, err, want, w.text())
	}
}

// A faultyBackend counts the commits that reach saves and leases, and can fail or hold them.
type faultyBackend struct {
	backend.Backend
	commits atomic.Int64
	before  atomic.Pointer[func() error]
}

var errDisk = errors.New("the disk is full")

func (b *faultyBackend) intercept(fn func() error) { b.before.Store(&fn) }
func (b *faultyBackend) repair()                   { b.before.Store(nil) }

func (b *faultyBackend) Commit(ctx context.Context, writes []backend.Write) (backend.Rev, error) {
	if writes[0].Kind != backend.KindServer {
		if before := b.before.Load(); before != nil {
			if err := (*before)(); err != nil {
				return 0, err
			}
		}
		b.commits.Add(1)
	}
	return b.Backend.Commit(ctx, writes)
}
