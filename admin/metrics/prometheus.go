package metrics

import (
	"net/http"
	"regexp"
	"sync"

	"moudserver/persist/sessions"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const namespace = "moudserver"

type timings struct{ tick, lateness, commit, gate prometheus.Histogram }

func newTimings() timings {
	seconds := []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5}
	histogram := func(name, help string) prometheus.Histogram {
		return prometheus.NewHistogram(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: seconds})
	}
	return timings{
		tick:     histogram("tick_seconds", "How long each tick ran."),
		lateness: histogram("tick_lateness_seconds", "How long after its time each tick began."),
		commit:   histogram("commit_seconds", "How long each durable commit took."),
		gate:     histogram("gate_wait_seconds", "How long output waited for earlier writes to reach the disk, when it had to."),
	}
}

// Metrics returns the handler of /metrics, which is built on its first request
// to keep the server's start short.
func (m *Monitor) Metrics() http.Handler {
	handler := sync.OnceValue(func() http.Handler {
		return promhttp.HandlerFor(m.registry(), promhttp.HandlerOpts{DisableCompression: true})
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler().ServeHTTP(w, r) })
}

func (m *Monitor) registry() *prometheus.Registry {
	world, host, db := m.world, m.world.Host(), m.world.Host().DB
	r := prometheus.NewRegistry()
	liveHeap := collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile("^/gc/heap/live:")}
	r.MustRegister(collectors.NewGoCollector(collectors.WithGoCollectorRuntimeMetrics(liveHeap)), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	r.MustRegister(m.timings.tick, m.timings.lateness, m.timings.commit, m.timings.gate)
	gauge := func(name, help string, read func() int) {
		r.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help}, asFloat(read)))
	}
	flag := func(name, help string, read func() bool) {
		gauge(name, help, func() int { return map[bool]int{true: 1}[read()] })
	}
	counter := func(name, help string, read func() int) {
		r.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, asFloat(read)))
	}
	gauge("players", "Connected players.", world.Players().Count)
	gauge("sessions", "Sessions that this server holds.", sessions.Of(db).Count)
	gauge("write_queue_bytes", "Writes that are accepted and not yet on disk.", func() int { return db.Stats().QueueBytes })
	gauge("journal_bytes", "Writes that are on disk and not yet folded into the tables.", func() int { return db.Stats().BacklogBytes })
	gauge("cache_bytes", "Rows kept in memory for reading.", func() int { return db.Stats().CacheBytes })
	flag("ready", "1 while /readyz succeeds.", func() bool { return m.Ready() == nil })
	flag("writes_failing", "1 while commits fail.", func() bool { return db.Stats().Failure != nil })
	flag("reload_failing", "1 while the latest scripts are not the ones that run.", func() bool { return world.Status().Problem != "" })
	counter("reloads_total", "Times that the scripts were replaced.", func() int { return world.Status().Reloads })
	counter("script_errors_total", "Errors that ended a task.", func() int { return int(host.Failures.Load()) })
	return r
}

func asFloat(read func() int) func() float64 { return func() float64 { return float64(read()) } }
