//go:build unix

// Package fleet tests several real servers on one real PostgreSQL, each behind a
// proxy that can break its connections.
package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"moudserver/clients/goclient"
	"moudserver/internal/testkit/faultproxy"
	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
	"moudserver/runtime/wire"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// skews are how wrong each server's clock is, in every test.
var skews = []string{"0s", "26h", "-26h"}

// A rig is three servers of the ledger world, and the record of all they have answered.
type rig struct {
	testing.TB
	ledger
	world   string
	a, b, c *server
	ids     atomic.Int64
}

type server struct {
	*harness.Process
	rig     *rig
	name    string
	catalog string
	skew    string
	proxy   *faultproxy.Proxy
	url     atomic.Pointer[string]
	own     *caller // for the test's goroutine
}

func newRig(t testing.TB, database string) *rig { return rigOf(t, "testdata/ledger", database) }

// rigOf starts three servers of a world that prints "ready".
func rigOf(t testing.TB, world, database string) *rig {
	r := &rig{TB: t, world: world, ledger: ledger{began: time.Now()}}
	parsed, _ := url.Parse(database)
	for i, s := range []**server{&r.a, &r.b, &r.c} {
		proxy := faultproxy.Start(t, parsed.Host)
		*s = &server{rig: r, name: string(rune('A' + i)), catalog: proxy.URL(database), skew: skews[i], proxy: proxy}
		(*s).start()
	}
	return r
}

func (r *rig) servers() []*server { return []*server{r.a, r.b, r.c} }

func (s *server) start() {
	s.Process = harness.Serve(s.rig, s.rig.world, "--no-watch", "--catalog", s.catalog, "--clock-offset="+s.skew)
	s.url.Store(new(s.URL()))
	s.Stdout.Await("ready")
	s.own = &caller{server: s}
}

// pause returns once the process has stopped.
func (s *server) pause() {
	s.Signal(syscall.SIGSTOP)
	if _, err := syscall.Wait4(s.PID(), nil, syscall.WUNTRACED, nil); err != nil {
		s.rig.Fatal(err)
	}
}

func (s *server) resume() { s.Signal(syscall.SIGCONT) }

// A caller is one client of a server. It connects again when it has to.
type caller struct {
	*server
	conn *goclient.Client
}

// ask makes a request, and records it with its answer or the lack of one.
func (c *caller) ask(q request) call {
	if q.id == "" {
		q.id = fmt.Sprint(q.op, c.rig.ids.Add(1))
	}
	ctx, cancel := context.WithTimeout(c.rig.Context(), harness.Timeout)
	defer cancel()
	made := call{request: q, server: c.name, sent: c.rig.now()}
	var err error
	if c.conn == nil {
		if c.conn, err = goclient.Dial(ctx, *c.url.Load(), wire.Greeting{}); err != nil {
			c.conn, made.Reason = nil, err.Error()
			return made
		}
	}
	text, err := c.conn.Invoke(ctx, "ask", fmt.Sprintf("[%q,%q,%q,%q]", q.op, q.key, q.id, q.other))
	if err != nil {
		c.disconnect()
		made.Reason = err.Error()
	} else if err := json.Unmarshal([]byte(text), &[]*answer{&made.answer}); err != nil {
		c.rig.Errorf("%s answered %s: %v", q.op, text, err)
	}
	made.answered = c.rig.now()
	c.rig.record(made)
	return made
}

func (c *caller) disconnect() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

func (s *server) try(op, key string) call { return s.own.ask(request{op: op, key: key}) }

// must makes each request on one key, and requires that it succeeds. It returns the last.
func (s *server) must(key string, ops ...string) (last call) {
	s.rig.Helper()
	for _, op := range ops {
		if last = s.try(op, key); !last.OK {
			s.rig.Fatalf("%s on %s: %s %s\n%s", op, s.name, last.Reason, last.Message, s.Stderr)
		}
	}
	return last
}

// audit releases every key that was used, and compares the ledger with
// what is stored. It then starts a new ledger.
func (r *rig) audit() {
	r.Helper()
	stored := map[string]answer{}
	for _, key := range r.keys("load", "rush", "session", "edit", "mail") {
		if loaded := r.c.try("load", key); !loaded.OK && loaded.Reason != "open" {
			r.Fatalf("%s cannot be loaded at the end: %s", key, loaded.Reason)
		}
		// Loading again delivers whatever mail is left.
		r.c.must(key, "release", "load", "release")
		stored[key] = r.a.must(key, "stored").answer
	}
	for _, key := range r.keys("swap") {
		r.b.must(key, "read")
	}
	for _, key := range r.keys("increment") {
		r.b.must(key, "increment")
	}
	for _, violation := range r.violations(stored) {
		r.Error(violation)
	}
	r.calls = nil
}
