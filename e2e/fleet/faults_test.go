//go:build unix

package fleet

import (
	"strings"
	"sync"
	"testing"

	"moudserver/internal/testkit/pgtest"
)

const ada = "ada"

// requireLogged requires that a log has the change that a call made.
func (r *rig) requireLogged(loaded, change call) {
	r.Helper()
	for _, e := range loaded.Log {
		if e.ID == change.id {
			return
		}
	}
	r.Errorf("%s is missing from %v", change.id, loaded.Log)
}

func (s *server) refuses(key, op, reason string) {
	s.rig.Helper()
	if got := s.try(op, key); got.OK || !strings.Contains(got.Reason, reason) {
		s.rig.Errorf("%s on %s: ok=%v %q, want %q", op, s.name, got.OK, got.Reason, reason)
	}
}

// fenced has A play on while it cannot reach the catalog, and B take the key.
func fenced(r *rig, isolate, rejoin func()) {
	r.a.must(ada, "load", "save", "play")
	isolate()
	var late sync.WaitGroup
	late.Go(func() { r.a.refuses(ada, "save", "") })
	r.b.must(ada, "load", "save")
	rejoin()
	late.Wait()
	r.a.Stdout.Await("ended\tada\tlost")
	r.b.must(ada, "save")
}

var scenarios = map[string]func(*rig){
	"rejoin": func(r *rig) {
		released := r.a.must(ada, "session", "release")
		r.requireLogged(r.a.must(ada, "session"), released)
		released = r.a.must(ada, "release")
		r.requireLogged(r.b.must(ada, "session"), released)
	},
	"hand-over": func(r *rig) {
		unsaved := r.a.must(ada, "load", "play")
		r.b.refuses(ada, "session", "held by another server")
		r.requireLogged(r.b.must(ada, "load"), unsaved)
		r.a.Stdout.Await("ended\tada\thandedOver")
		r.a.refuses(ada, "save", "not held")
	},
	"there and back": func(r *rig) {
		last := r.a.must(ada, "load", "play")
		for range 10 {
			for _, s := range []*server{r.b, r.a} {
				r.requireLogged(s.must(ada, "load"), last)
				last = s.must(ada, "play")
			}
		}
	},
	"three race for a key": func(r *rig) {
		for range 20 {
			var race sync.WaitGroup
			for _, s := range r.servers() {
				race.Go(func() { s.try("load", ada); s.try("save", ada) })
			}
			race.Wait()
			holders := 0
			for _, s := range r.servers() {
				if s.try("release", ada).OK {
					holders++
				}
			}
			if holders != 1 {
				r.Fatalf("%d servers held the key", holders)
			}
		}
	},
	"kill -9": func(r *rig) {
		saved := r.a.must(ada, "load", "save")
		r.a.Kill()
		r.a.start()
		r.requireLogged(r.b.must(ada, "load"), saved)
	},
	"paused past the lease":  func(r *rig) { fenced(r, r.a.pause, r.a.resume) },
	"cut off past the lease": func(r *rig) { fenced(r, r.a.proxy.Freeze, r.a.proxy.Thaw) },
	"lost answers": func(r *rig) {
		r.a.must("bob", "load")
		for _, op := range []string{"edit", "load", "save", "grant", "trade", "mail", "swap", "increment", "release"} {
			lost := r.a.proxy.LoseAnswer(ada)
			if got := r.a.own.ask(request{op: op, key: ada, other: "bob"}); !got.OK {
				r.Errorf("%s: %s", op, got.Reason)
			}
			<-lost
		}
	},
	"no notices": func(r *rig) {
		unsaved := r.a.must(ada, "load", "play")
		r.a.proxy.BlockListen(true)
		r.b.proxy.BlockListen(true)
		r.c.must(ada, "mail")
		r.requireLogged(r.b.must(ada, "load"), unsaved)
		r.a.Stdout.Await("ended\tada\thandedOver")
	},
}

func TestFaults(t *testing.T) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, pgtest.Shared(t))
			scenario(r)
			r.audit()
		})
	}
}

func TestAnOutageEndsNoSession(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	r := newRig(t, cluster.URL)
	r.a.must(ada, "load", "save")
	r.b.must("bob", "load")

	// The outage lasts until every heartbeat has lapsed.
	for _, s := range r.servers() {
		s.proxy.Freeze()
	}
	var saving sync.WaitGroup
	var saved call
	saving.Go(func() { saved = r.a.try("save", ada) })
	cluster.Restart(t)
	for beating := true; beating; {
		pgtest.Exec(t, cluster.URL, "SELECT EXISTS (SELECT FROM moud.rows WHERE space = 'heartbeats' AND expires > now()) FROM pg_sleep(0.1)", &beating)
	}
	r.b.proxy.Thaw()
	r.a.proxy.Thaw()
	r.c.proxy.Thaw()

	r.b.refuses(ada, "session", "held by another server")
	if saving.Wait(); !saved.OK {
		t.Errorf("the save that waited: %s", saved.Reason)
	}
	r.a.must(ada, "save")
	r.b.must("bob", "save")
	r.audit()
	for _, s := range r.servers() {
		if log := s.Stop().Stderr; strings.Contains(log, pgtest.Password) || !strings.Contains(log, "the catalog is back") {
			t.Errorf("the log shows the password, or not the outage:\n%s", log)
		}
	}
}
