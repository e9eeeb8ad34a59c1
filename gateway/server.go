// Package gateway connects players to a world over WebSocket, and serves the
// pages that they play on. docs/gateway.md describes it for operators.
package gateway

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"moudserver/gateway/identity"
	"moudserver/gateway/pages"
	"moudserver/persist"
	"moudserver/runtime/place"
	"moudserver/runtime/players"
	"moudserver/runtime/wire"
)

const (
	requestTimeout = 10 * time.Second // for an HTTP request, and for a hello
	answerTimeout  = 30 * time.Second // for a page, and for a welcome
	stopGrace      = 500 * time.Millisecond
)

// A World is what a Server connects players to. Its functions are called from
// many goroutines at once.
type World struct {
	DB  *persist.DB
	Log *slog.Logger
	// Config returns the present settings. A connection keeps the limits that it opened with.
	Config func() *place.Config
	// Join seats a client, as players.Hub does.
	Join func(context.Context, players.Identity, players.Client) (Seat, error)
	// Redeem uses up a teleport ticket, and its error is shown to the player. If it is
	// set, a page of any origin may connect, provided that it presents a ticket.
	Redeem func(ctx context.Context, ticket string) (players.Identity, error)
	// Probes are health checks by pattern. They answer under any host name, as a load balancer needs.
	Probes map[string]http.Handler
}

// A Seat is the world's end of one connection.
type Seat interface {
	Deliver(wire.Message) // may block, which slows only that client
	Leave()
}

// A Server is a gateway that is listening. It is safe for concurrent use.
type Server struct {
	policy   *policy
	listener net.Listener
	world    World
	guests   *identity.Guests
	http     *http.Server

	ctx    context.Context // ends when nobody more is admitted
	cancel context.CancelFunc

	requests addressCounts // connections that are still plain HTTP
	sockets  addressCounts
	logLimit rate.Sometimes // keeps clients from flooding the log

	mu    sync.Mutex
	conns map[*conn]struct{}
	open  sync.WaitGroup // one for each of conns
}

// Listen checks the options and takes the address. Clients wait until Serve.
func Listen(options Options) (*Server, error) {
	policy, err := options.policy()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", options.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	policy.loopback = listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	if policy.tls != nil {
		listener = tls.NewListener(listener, policy.tls)
	}
	s := &Server{
		policy:   policy,
		listener: listener,
		conns:    map[*conn]struct{}{},
		logLimit: rate.Sometimes{First: 20, Interval: 5 * time.Second},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s, nil
}

// URL returns the address of the play page, without a final slash.
func (s *Server) URL() string {
	if s.policy.public != nil {
		return s.policy.public.String()
	}
	addr := s.listener.Addr().(*net.TCPAddr)
	scheme, host := "http", addr.IP.String()
	if s.policy.tls != nil {
		scheme = "https"
	}
	if addr.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(addr.Port))
}

// AllInterfaces reports whether URL is only one of the addresses that the server has.
func (s *Server) AllInterfaces() bool {
	return s.policy.public == nil && s.listener.Addr().(*net.TCPAddr).IP.IsUnspecified()
}

// Serve starts taking clients, and returns. It is called once. When ctx ends it
// admits no more, since a join reads the data, which is closed before the Server is.
func (s *Server) Serve(ctx context.Context, world World) (err error) {
	if s.guests, err = identity.OpenGuests(ctx, world.DB.Backend()); err != nil {
		return err
	}
	s.world = world
	context.AfterFunc(ctx, s.cancel)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /ws", s.connect)
	mux.HandleFunc("GET /info", s.info)
	mux.Handle("/", pages.New(world.DB, func() string { return world.Config().Name }))
	front := http.NewServeMux()
	front.Handle("/", s.policy.guard(mux))
	for pattern, probe := range world.Probes {
		front.Handle(pattern, probe)
	}
	s.http = &http.Server{
		Handler:        front,
		ConnState:      s.countRequests,
		ReadTimeout:    requestTimeout,
		WriteTimeout:   answerTimeout,
		MaxHeaderBytes: 32 << 10,
		ErrorLog:       slog.NewLogLogger(world.Log.Handler(), slog.LevelDebug),
	}
	go func() {
		if err := s.http.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			world.Log.Error("no more players can connect", "error", err)
		}
	}()
	return nil
}

// info tells a page which of its guest tokens belong to this world.
func (s *Server) info(w http.ResponseWriter, r *http.Request) {
	s.guests.Refresh(r.Context())
	if gate := s.world.DB.Gate(); gate.Wait(r.Context(), gate.Mark()) != nil {
		http.Error(w, "the server is stopping", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(struct { // only a client that has gone makes it fail
		Version int    `json:"v"`
		World   string `json:"world"`
		Realm   string `json:"realm"`
	}{wire.Version, s.world.Config().Name, s.guests.Realm()})
}

// Close stops listening, and disconnects every client after what it has been sent.
func (s *Server) Close() {
	s.cancel()
	if s.http != nil {
		s.http.Close()
	}
	s.listener.Close()
	s.each(func(c *conn) { c.Close("") })
	deadline := time.AfterFunc(stopGrace, func() { s.each((*conn).drop) })
	defer deadline.Stop()
	s.open.Wait()
}

func (s *Server) each(fn func(*conn)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.conns {
		fn(c)
	}
}

// register adds a connection to those that Close waits for. It reports false once the server is closing.
func (s *Server) register(c *conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.conns[c] = struct{}{}
	s.open.Add(1)
	return true
}

func (s *Server) unregister(c *conn) {
	s.sockets.add(c.address, -1)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c)
	s.open.Done()
}

// logRefusal logs why a client was refused or dropped, at a limited rate.
func (s *Server) logRefusal(what string, address netip.Addr, reason string) {
	s.logLimit.Do(func() { s.world.Log.Info(what, "address", address, "reason", reason) })
}
