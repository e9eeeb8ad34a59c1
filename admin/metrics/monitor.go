// Package metrics measures a running world, for health checks, Prometheus and the
// console's charts. It runs no goroutine, so an idle server stays idle.
package metrics

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"moudserver/runtime"
)

// A Monitor measures one world. It is safe for concurrent use.
type Monitor struct {
	// Ticks and Commits hold the recent durations of each.
	Ticks, Commits Series

	world   *runtime.World
	serving context.Context
	timings timings
}

// Watch starts to measure a world that runs nothing yet. It counts as stopping once serving ends.
func Watch(serving context.Context, world *runtime.World) *Monitor {
	m := &Monitor{world: world, serving: serving, timings: newTimings()}
	host := world.Host()
	host.Ticked = func(late, took time.Duration) {
		m.timings.lateness.Observe(late.Seconds())
		m.timings.tick.Observe(took.Seconds())
		m.Ticks.Add(time.Now(), took)
	}
	host.DB.ObserveCommits(func(took time.Duration) {
		m.timings.commit.Observe(took.Seconds())
		m.Commits.Add(time.Now(), took)
	})
	host.Out.Waited = func(held time.Duration) { m.timings.gate.Observe(held.Seconds()) }
	return m
}

// Ready returns why the server should get no new players, or nil. Anyone may
// read the reason, so it names no file, address or script.
func (m *Monitor) Ready() error {
	switch {
	case m.serving.Err() != nil:
		return errors.New("the server is stopping")
	case !m.world.Status().Running:
		return errors.New("no scripts are running")
	case m.world.Host().DB.Stats().Failure != nil:
		return errors.New("writes are failing")
	}
	return nil
}

// Probes returns the handlers of /healthz and /readyz, by pattern.
func (m *Monitor) Probes() map[string]http.Handler {
	return map[string]http.Handler{"GET /healthz": probe(func() error { return nil }), "GET /readyz": probe(m.Ready)}
}

func probe(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if err := check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}
