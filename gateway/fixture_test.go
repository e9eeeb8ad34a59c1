package gateway

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"moudserver/clients/goclient"
	"moudserver/internal/testkit/harness"
	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
	"moudserver/runtime/place"
	"moudserver/runtime/players"
	"moudserver/runtime/wire"
)

// A fixture is a gateway in front of a world that only records what reaches it.
type fixture struct {
	t       *testing.T
	ctx     context.Context
	options Options
	config  *place.Config
	world   World
	refusal error // for Join to return

	server *Server
	seats  chan *fakeSeat
}

type fakeSeat struct {
	players.Identity
	players.Client
	messages chan wire.Message
	left     chan struct{}
}

func (s *fakeSeat) Deliver(m wire.Message) { s.messages <- m }
func (s *fakeSeat) Leave()                 { close(s.left) }

func memoryDB(t *testing.T) *persist.DB {
	db := persist.New(journal.Memory(backend.Options{}), persist.Options{})
	t.Cleanup(func() { db.Close() })
	return db
}

func serve(t *testing.T, change func(*fixture)) *fixture {
	t.Helper()
	f := &fixture{t: t, ctx: harness.Context(t), options: Options{Listen: "127.0.0.1:0"}, config: place.Default(), seats: make(chan *fakeSeat, 100)}
	f.world = World{DB: memoryDB(t), Log: slog.New(slog.DiscardHandler), Config: func() *place.Config { return f.config }, Join: f.seat}
	if change != nil {
		change(f)
	}
	var err error
	if f.server, err = Listen(f.options); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.server.Close)
	if err := f.server.Serve(f.ctx, f.world); err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *fixture) seat(_ context.Context, who players.Identity, c players.Client) (Seat, error) {
	if f.refusal != nil {
		return nil, f.refusal
	}
	seat := &fakeSeat{who, c, make(chan wire.Message, 1000), make(chan struct{})}
	c.Send(wire.SnapshotFrame())
	f.seats <- seat
	return seat, nil
}

func (f *fixture) url() string { return "http://" + f.server.listener.Addr().String() }

// dial connects with the given header names and values.
func (f *fixture) dial(header ...string) (*goclient.Client, error) {
	options := &websocket.DialOptions{HTTPHeader: http.Header{}}
	for i := 0; i < len(header); i += 2 {
		options.HTTPHeader.Add(header[i], header[i+1])
	}
	options.Host = options.HTTPHeader.Get("Host")
	c, err := goclient.Open(f.ctx, f.url(), options)
	if err == nil {
		f.t.Cleanup(c.Close)
	}
	return c, err
}

// try returns why a client could not join, or nil.
func (f *fixture) try(hello wire.Greeting, header ...string) error {
	c, err := f.dial(header...)
	if err != nil {
		return err
	}
	return c.Join(f.ctx, hello)
}

func (f *fixture) join(hello wire.Greeting) (*goclient.Client, *fakeSeat) {
	f.t.Helper()
	return harness.Join(f.t, f.url(), hello), receive(f, f.seats)
}

func receive[T any](f *fixture, from <-chan T) T {
	f.t.Helper()
	select {
	case v := <-from:
		return v
	case <-f.ctx.Done():
		f.t.Fatal("nothing came")
		panic("unreachable")
	}
}

func (f *fixture) get(path string) (*http.Response, string) {
	f.t.Helper()
	response, err := http.Get(f.url() + path)
	if err != nil {
		f.t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response, string(body)
}

// wantError requires an error that holds want, or none if want is empty.
func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v; want %q", err, want)
	}
}

func wantKick(t *testing.T, err error, want string) {
	t.Helper()
	if kick, ok := errors.AsType[*goclient.Kick](err); !ok || !strings.Contains(kick.Reason, want) {
		t.Errorf("got %v; want a kick with %q", err, want)
	}
}
