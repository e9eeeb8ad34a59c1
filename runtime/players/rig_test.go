package players_test

import (
	"bytes"
	"context"
	"log/slog"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
	"moudserver/runtime"
	"moudserver/runtime/place"
	"moudserver/runtime/players"
	"moudserver/runtime/script"
	"moudserver/runtime/wire"
)

// A rig is a world on a virtual clock, whose script thread is the test's goroutine.
type rig struct {
	testing.TB
	*runtime.World
	program *runtime.Program
	printed *transcript
}

// A transcript is text that several goroutines write.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (w *transcript) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.Write(p)
}

// take returns what has been written since the last call.
func (w *transcript) take() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.text.Reset()
	return strings.TrimSpace(w.text.String())
}

func newRig(t testing.TB, source string) *rig {
	return newRigOn(t, journal.Memory(backend.Options{}), false, script.NewVirtualLoop(time.Now()), source)
}

func newRigOn(t testing.TB, rows backend.Backend, fleet bool, loop *script.Loop, source string) *rig {
	t.Helper()
	program, err := runtime.Compile(place.Folder{"main.luau": []byte(source), "place.toml": []byte("maxPlayers = 10000")}, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{TB: t, program: program, printed: &transcript{}}
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	db := persist.New(rows, persist.Options{Fleet: fleet, Log: log})
	t.Cleanup(func() { _ = db.Close() })
	r.World = runtime.New(runtime.Options{Loop: loop, DB: db, Stdout: r.printed, Log: log})
	if err := r.Start(program); err != nil {
		t.Fatal(err)
	}
	return r
}

// run handles all that is ready, without letting a tick come.
func (r *rig) run() { r.Host().Loop.Advance(0) }

func (r *rig) tick() { r.Host().Loop.Advance(r.program.Config.Tick()) }

// spin gives the loop many turns without waiting for calls that are in flight.
func (r *rig) spin() {
	for range 200 {
		done := false
		r.Host().Loop.Post(func() { done = true })
		r.Host().Loop.RunUntil(func() bool { return done })
	}
}

func (r *rig) expect(w *transcript, lines ...string) {
	r.Helper()
	if got, want := w.take(), strings.Join(lines, "\n"); got != want {
		r.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}

// A client writes down what it is sent, a line for each call.
type client struct {
	transcript
	*players.Seat
	ids map[string]uint64
}

func (c *client) Send(frame []byte) { _, _ = c.Write(append(bytes.Clone(frame), '\n')) }
func (c *client) Close(reason string) {
	_, _ = c.Write([]byte("close " + strconv.Quote(reason) + "\n"))
}
func (c *client) Ping() time.Duration { return 0 }

func (r *rig) admit(name string) *client {
	r.Helper()
	c := &client{ids: map[string]uint64{}}
	seat, err := r.Players().Admit(players.Identity{ID: name, Name: name}, c)
	if err != nil {
		r.Fatal(err)
	}
	c.Seat = seat
	return c
}

// join admits a client, and has it learn the ids in its snapshot.
func (r *rig) join(name string) *client {
	c := r.admit(name)
	r.tick()
	c.learn()
	return c
}

var namedOp = regexp.MustCompile(`\["add",(\d+),\d+,"\w+",\{"name":"(\w+)"`)

func (c *client) learn() {
	for _, match := range namedOp.FindAllStringSubmatch(c.take(), -1) {
		c.ids[match[2]], _ = strconv.ParseUint(match[1], 10, 64)
	}
}

func (c *client) fire(name, args string) {
	c.Deliver(wire.Message{Kind: wire.Fire, ID: c.ids[name], Args: []byte(args)})
}

func (c *client) invoke(name string, call uint64, args string) {
	c.Deliver(wire.Message{Kind: wire.Invoke, ID: c.ids[name], Call: call, Args: []byte(args)})
}

// A slowBackend holds back the reading of saves, and the output gate, on demand.
type slowBackend struct {
	backend.Backend
	reads sync.RWMutex // locked while reads of saves must wait
	disk  sync.RWMutex // locked while writes are not durable
}

func newSlowBackend() *slowBackend { return &slowBackend{Backend: journal.Memory(backend.Options{})} }

func (b *slowBackend) Read(ctx context.Context, ref backend.Ref) (backend.Row, error) {
	if ref.Kind == backend.KindSave {
		b.reads.RLock()
		defer b.reads.RUnlock()
	}
	return b.Backend.Read(ctx, ref)
}

func (b *slowBackend) Mark() uint64 { return 0 }

func (b *slowBackend) Durable(uint64) bool {
	free := b.disk.TryRLock()
	if free {
		b.disk.RUnlock()
	}
	return free
}

func (b *slowBackend) Wait(context.Context, uint64) error {
	b.disk.RLock()
	defer b.disk.RUnlock()
	return nil
}
