package main

import (
	"cmp"
	"io"
	"log"
	"os/exec"
	"slices"
	"time"

	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
)

// The systems, by their columns.
const (
	ours      = "moudserver"
	tarantool = "Tarantool"
	redis     = "Redis"
	nakama    = "Nakama"
)

// A server is one system, with data of its own that lasts through a stop.
type server interface {
	// start returns once the server has run its first line of script, or else is ready for calls.
	start()
	stop()
	process() *harness.Process
	// fill gives the players 1 to keys their "profiles" or their "scores".
	fill(data string, keys int)
	// rate runs a load, and returns its steps a second, counted until they are on disk.
	rate(load) float64
}

// A load is a step of workloads.lua, repeated for a time. With no time, it runs once.
type load struct {
	work          string
	callers, keys int
	duration      time.Duration
}

// A bench is the comparison, seen from one scope.
type bench struct {
	scope
	options
	postgres *postgres // nil if it is not installed
}

// A result is a row's medians, by system.
type result struct {
	row
	medians map[string]float64
}

func compare(t scope, o options, out io.Writer) {
	began := time.Now()
	suites := o.suites()
	if len(suites) == 0 {
		t.Fatalf("no row matches %q; -list shows their names", o.rows)
	}
	if o.binary == "" {
		o.binary = harness.Binary(t)
	}
	b := bench{scope: t, options: o}
	if pgtest.Binaries() != "" {
		b.postgres = &postgres{scope: t}
	} else if o.nakama != "" {
		t.Fatal("Nakama needs PostgreSQL, which is not installed")
	}
	systems := b.present()
	machine := b.describe(systems)

	var results []result
	for _, s := range suites {
		t.scope(func(t scope) { results = append(results, bench{t, o, b.postgres}.run(s, systems)...) })
		t.exitIfFailed()
	}
	report(out, machine, systems, results)
	log.Printf("\nfinished in %v", time.Since(began).Round(time.Second))
}

func (b bench) present() []string {
	systems := []string{ours}
	for _, peer := range [][2]string{{tarantool, "tarantool"}, {redis, "redis-server"}} {
		if _, err := exec.LookPath(peer[1]); err != nil {
			log.Printf("%s is left out: %v", peer[0], err)
		} else {
			systems = append(systems, peer[0])
		}
	}
	if b.nakama != "" {
		systems = append(systems, nakama)
	}
	return slices.DeleteFunc(systems, func(name string) bool { return name != ours && !b.systems.MatchString(name) })
}

func (b bench) open(system string, s suite) server {
	switch system {
	case tarantool:
		return newTarantool(b)
	case redis:
		return newRedis(b)
	case nakama:
		return newNakama(b)
	}
	return newMoud(b, s.fleet)
}

// run measures a suite's rows on new servers, which take turns.
func (b bench) run(s suite, systems []string) (results []result) {
	if s.fleet && b.postgres == nil {
		log.Print("the fleet is left out: PostgreSQL is not installed")
		return nil
	}
	if s.data != "" {
		log.Printf("filling each system with %d %s", s.keys, s.data)
	}
	servers := map[string]server{}
	for _, r := range s.rows {
		taking := slices.DeleteFunc(slices.Clone(systems), func(name string) bool { return name != ours && !slices.Contains(r.peers, name) })
		var fresh []server
		for _, name := range taking {
			if servers[name] == nil {
				servers[name] = b.open(name, s)
				servers[name].start()
				fresh = append(fresh, servers[name])
			}
		}
		b.each(len(fresh), func(i int) {
			if s.data != "" {
				fresh[i].fill(s.data, s.keys)
			}
			b.awaitIdle(fresh[i])
		})
		figures := map[string][]float64{}
		for range min(b.runs, cmp.Or(r.maxRuns, b.runs)) {
			for _, name := range taking {
				b.exitIfFailed()
				figures[name] = append(figures[name], r.measure(b, servers[name]))
				b.awaitIdle(servers[name])
			}
		}
		medians := map[string]float64{}
		for _, name := range taking {
			log.Printf("%-18s %-10s %.1f", r.name, name, figures[name])
			medians[name] = quantile(figures[name], 0.5)
		}
		results = append(results, result{r, medians})
	}
	return results
}

// awaitIdle waits until a server's background work is over, so that it does not slow the next system's run.
func (b bench) awaitIdle(s server) {
	if m, ok := s.(*moud); ok {
		m.awaitFolded()
	}
	const window = 30 * time.Millisecond
	for range 200 {
		before := s.process().CPU()
		if time.Sleep(window); s.process().CPU() == before {
			return
		}
	}
}

// quantile returns the value that the given share of values is at or below. It sorts them.
func quantile(values []float64, share float64) float64 {
	slices.Sort(values)
	return values[min(int(share*float64(len(values))), len(values)-1)]
}

// inChunks calls fn with ranges that cover 1 to count.
func inChunks(count int, fn func(first, last int)) {
	const chunk = 5000
	for first := 1; first <= count; first += chunk {
		fn(first, min(first+chunk-1, count))
	}
}

// perSecond times work, which returns how many steps it did.
func perSecond(work func() float64) float64 {
	began := time.Now()
	return work() / time.Since(began).Seconds()
}

func millisecondsSince(t time.Time) float64 { return time.Since(t).Seconds() * 1000 }

var workloadsFile = harness.Path("bench", "worlds", "remotes", "workloads.lua")
