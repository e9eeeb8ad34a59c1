package main

import (
	"context"
	"encoding/json"
	"math"
	"os/exec"
	"time"

	"moudserver/clients/goclient"
	"moudserver/internal/testkit/harness"
	"moudserver/runtime/wire"
)

// moud is `moudserver run` on bench/worlds/remotes. A load is one call of a
// RemoteFunction, whose answer passes the output gate.
type moud struct {
	bench
	data    []string // the flags that say where its data is
	running *harness.Process
	stats   *loadStats
}

func newMoud(b bench, fleet bool) *moud {
	if fleet {
		return &moud{bench: b, data: []string{"--catalog", b.postgres.newDatabase(b.scope)}}
	}
	return &moud{bench: b, data: []string{"--data", b.TempDir()}}
}

func (b bench) serve(world string, flags ...string) *harness.Process {
	args := append([]string{"run", world, "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0"}, flags...)
	return harness.StartCommand(b, exec.Command(b.binary, args...))
}

func (m *moud) start() {
	m.running = m.serve(harness.Path("bench", "worlds", "remotes"), m.data...)
	m.running.Stdout.Await("^ready$")
}

func (m *moud) stop()                     { m.running.Stop() }
func (m *moud) process() *harness.Process { return m.running }

func (m *moud) fill(data string, keys int) {
	s := m.dial()
	defer s.close()
	inChunks(keys, func(first, last int) { m.ask(s, "fill", data, first, last) })
}

func (m *moud) rate(l load) float64 {
	s := m.dial()
	defer s.close()
	return perSecond(func() float64 { return m.ask(s, "run", l.work, l.callers, l.keys, l.duration.Seconds()) })
}

type moudSocket struct {
	scope
	*goclient.Client
}

func (m *moud) join() moudSocket {
	c, err := goclient.Dial(m.ctx, m.running.URL(), wire.Greeting{})
	m.check(err)
	return moudSocket{m.scope, c}
}

func (m *moud) dial() socket { return m.join() }

// call passes no context, which would cost the client more than the rest of a message.
func (s moudSocket) call(name, args string) string {
	answer, err := s.Invoke(context.Background(), name, args)
	s.check(err)
	return answer
}

func (s moudSocket) close() { s.Close() }

// backlog returns the bytes that are in the journal and not yet in the tables.
func (m *moud) backlog() float64 {
	size, ok := m.running.Metrics()["moudserver_journal_bytes"]
	if !ok {
		m.Fatal("/metrics has no size of the journal")
	}
	return size
}

func (m *moud) awaitFolded() {
	for m.backlog() > 0 {
		m.exitIfFailed()
		time.Sleep(20 * time.Millisecond)
	}
}

// loadStats are what was observed during one long load.
type loadStats struct {
	rate    float64
	gate    float64 // p99, in ms, from a script's sending a message to its arrival
	backlog float64 // the most seen, in MB
}

// observe runs a load on its first call, and after that returns the cached result.
func (m *moud) observe(l load) loadStats {
	if m.stats != nil {
		return *m.stats
	}
	m.stats = new(loadStats)
	listener := m.join()
	defer listener.close()

	// The quickest of some answers from an idle server relates its clock to ours.
	epoch, offset := time.Now(), math.Inf(1)
	for range 50 {
		stamp := m.ask(listener, "probe")
		offset = min(offset, time.Since(epoch).Seconds()-stamp)
	}

	var waits []float64
	loaded, finish := context.WithCancel(m.ctx)
	jobs := []func(){
		func() {
			defer finish()
			m.stats.rate = m.rate(l)
		},
		func() {
			for frame, err := listener.Await(loaded, "fire"); loaded.Err() == nil; frame, err = listener.Await(loaded, "fire") {
				m.check(err)
				var stamp [1]float64
				m.check(json.Unmarshal(frame.Values, &stamp))
				waits = append(waits, (time.Since(epoch).Seconds()-offset-stamp[0])*1000)
			}
		},
		func() {
			for ; loaded.Err() == nil; time.Sleep(100 * time.Millisecond) {
				m.stats.backlog = max(m.stats.backlog, m.backlog()/1e6)
			}
		},
	}
	m.each(len(jobs), func(i int) { jobs[i]() })
	if len(waits) == 0 {
		m.Fatal("no message passed the output gate during the load")
	}
	m.stats.gate = quantile(waits, 0.99)
	return *m.stats
}
