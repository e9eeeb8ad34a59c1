// Package console serves a running server's operators: a page, the API
// behind it, and a client of that API. It listens only on loopback.
package console

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"moudserver/admin/operator"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// maxRequest has room for the largest value and its base, each escaped twice.
const maxRequest = 256 << 20

// A Server is a console that is listening. Its handlers are added before Serve.
type Server struct {
	Client // that reaches it

	listener net.Listener
	mux      *http.ServeMux
	http     *http.Server
	cancel   context.CancelFunc
}

// Listen takes a loopback address. With orAny, it takes a free port if it cannot have that one.
func Listen(address string, orAny bool) (*Server, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("--console: %w", err)
	}
	if !isLoopback(address) {
		return nil, fmt.Errorf("--console %s is refused: the console can change every save, so it listens only on 127.0.0.1, "+
			"[::1] or localhost; reach it from elsewhere through a tunnel, such as ssh -L", address)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil && orAny {
		listener, err = net.Listen("tcp", net.JoinHostPort(host, "0"))
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --console", err)
	}
	return &Server{Client: Client{"http://" + listener.Addr().String(), rand.Text()}, listener: listener, mux: http.NewServeMux()}, nil
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

// Link returns the URL that opens the page. A browser sends its fragment nowhere.
func (s *Server) Link() string { return s.URL + "/#token=" + s.Token }

// HandleOpen adds a handler that needs no token.
func (s *Server) HandleOpen(pattern string, handler http.Handler) { s.mux.Handle(pattern, handler) }

// Handle adds a handler behind the token. Its request's context ends at Close.
func (s *Server) Handle(pattern string, handler http.HandlerFunc) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.Token)) != 1 {
			writeError(w, http.StatusUnauthorized, "the token is wrong; a server prints a new console URL each time it starts")
			return
		}
		handler(w, r)
	})
}

// Serve starts answering, and returns.
func (s *Server) Serve(service operator.Doer, log *slog.Logger) {
	s.Handle("POST /api/do", func(w http.ResponseWriter, r *http.Request) { do(w, r, service) })
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(context.Background())
	s.http = &http.Server{
		Handler:           http.HandlerFunc(s.guard),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	go func() {
		if err := s.http.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("the console has stopped", "error", err)
		}
	}()
}

// guard keeps other sites out: one that points its own name at this machine, and one
// that calls from its own page. Any port will do, since a tunnel changes it.
func (s *Server) guard(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	switch origin := r.Header.Get("Origin"); {
	case !isLoopback(r.Host):
		writeError(w, http.StatusForbidden, "the console answers only to localhost and loopback addresses")
	case origin != "" && origin != "http://"+r.Host:
		writeError(w, http.StatusForbidden, "the console answers only to its own page")
	default:
		s.mux.ServeHTTP(w, r)
	}
}

func do(w http.ResponseWriter, r *http.Request, service operator.Doer) {
	var request operator.Request
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		writeError(w, http.StatusBadRequest, "the request cannot be read: "+err.Error())
		return
	}
	reply, err := service.Do(r.Context(), request)
	if err != nil {
		Fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(reply) // only a client that has gone makes it fail
}

type failure struct {
	Error string `json:"error"`
}

// Fail answers with an error, for Client.Post or the page to show.
func Fail(w http.ResponseWriter, err error) {
	switch {
	case errors.Is(err, operator.ErrStale):
		writeError(w, http.StatusConflict, err.Error())
	case errors.Is(err, context.Canceled):
		writeError(w, http.StatusServiceUnavailable, "the server stopped first; check whether this took effect")
	default:
		writeError(w, http.StatusUnprocessableEntity, err.Error())
	}
}

func writeError(w http.ResponseWriter, status int, why string) { writeJSON(w, status, failure{why}) }

func writeJSON[T any](w http.ResponseWriter, status int, reply T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // only a client that has gone makes it fail
}

// Close ends the requests under way, and waits a moment for their answers to be sent.
func (s *Server) Close() {
	s.cancel()
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		s.http.Close()
	}
}
