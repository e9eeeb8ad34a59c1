//go:build linux

package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"moudserver/clients/bots"
	"moudserver/internal/testkit/harness"
	"moudserver/runtime/wire"
)

// A pace says how fast the players and the reloads go.
type pace struct {
	pause           time.Duration // between one player's turns
	answersPerRound int           // on average
}

// A plan says how one world is treated.
type plan struct {
	world    string
	rounds   int           // each ends in a reload or a kill
	duration time.Duration // more rounds follow until this has passed
	pace
	killOdds int // one round in this many ends in a kill; 0 is never, and checks flatness
	// If set, these damage the server, to show that the checks notice.
	afterKill, afterReload func(*run)
}

// A run is one copy of a world, and its servers one after another.
type run struct {
	plan
	t       *testing.T
	rng     *rand.Rand
	dir     string
	server  *harness.Process
	players []*player
	levels  map[string][]float64

	answered        chan struct{}
	answers, visits atomic.Int64
	reloads, kills  int

	mu     sync.Mutex
	faults []string
}

// fault notes a broken promise. Any goroutine may call it.
func (r *run) fault(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults = append(r.faults, fmt.Sprintf(format, args...))
}

func (r *run) read(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		r.t.Fatal(err)
	}
	return string(text)
}

// soak carries out a plan, and returns the faults that it found, a line each.
func soak(t *testing.T, p plan) string {
	r := &run{plan: p, t: t, rng: rand.New(rand.NewPCG(*seed, 0)), dir: t.TempDir()}
	r.levels, r.answered = map[string][]float64{}, make(chan struct{})
	if err := os.CopyFS(r.dir, os.DirFS(harness.Path("worlds", p.world))); err != nil {
		t.Fatal(err)
	}
	saves, _ := filepath.Glob(filepath.Join(r.dir, "world.*")) // of someone who has played it
	for _, file := range saves {
		if err := os.Remove(file); err != nil {
			t.Fatal(err)
		}
	}
	harness.Save(t, r.dir, "server/ledger.server.luau", r.read("testdata/ledger.server.luau"))
	harness.Save(t, r.dir, "server/progress.luau", r.read("testdata/"+p.world+".luau"))
	for n := range uint64(4) {
		hello := wire.Greeting{Name: fmt.Sprint("Player ", n)}
		r.players = append(r.players, &player{run: r, rng: rand.New(rand.NewPCG(*seed, n+1)), hello: hello})
	}

	harness.Binary(t)
	for end := time.Now().Add(p.duration); r.runServer(end); {
	}
	r.audit()
	if p.killOdds == 0 {
		r.checkFlat()
	}
	t.Logf("%d reloads, %d kills, %d visits, %d answers checked; a player ended at %+v",
		r.reloads, r.kills, r.visits.Load(), r.answers.Load(), r.players[0].promised)
	return strings.Join(r.faults, "\n")
}

// runServer runs one server, under load, until it is killed or the plan is over.
func (r *run) runServer(end time.Time) (killed bool) {
	r.server = harness.Serve(r.t, r.dir)
	url := r.server.URL()
	ctx, cancel := context.WithCancel(r.t.Context())
	var ending atomic.Bool
	var load sync.WaitGroup
	defer load.Wait()
	defer cancel()
	start := func(who string, play func() error) {
		load.Go(func() {
			if err := play(); !ending.Load() {
				r.fault("%s dropped out: %v", who, err)
			}
		})
	}
	for _, p := range r.players {
		start(p.hello.Name, func() error { return p.play(ctx, url) })
	}
	start("the bots", func() error {
		_, err := bots.Run(ctx, url, bots.Options{Connections: 2, Duration: r.duration + time.Hour, Rate: 4})
		return err
	})

	for r.reloads+r.kills < r.rounds || time.Now().Before(end) {
		r.await(r.answersPerRound/2 + r.rng.IntN(r.answersPerRound))
		r.save()
		if killed = r.killOdds > 0 && r.rng.IntN(r.killOdds) == 0; killed {
			r.await(r.rng.IntN(12)) // before, inside or after the reload
			break
		}
		r.server.Stderr.Await(`reloaded`)
		r.reloads++
		if r.killOdds == 0 {
			r.sample()
		}
		if r.afterReload != nil {
			r.afterReload(r)
		}
	}
	ending.Store(true)
	stop := r.server.Stop
	if killed {
		stop = r.server.Kill
	}
	result := stop()
	cancel()
	load.Wait()
	r.recordExit(result, killed)
	return killed
}

// await lets the players get n more answers.
func (r *run) await(n int) {
	for range n {
		select {
		case <-r.answered:
		case <-time.After(harness.Timeout):
			r.t.Fatalf("the server stopped answering\n%q\n%s", r.faults, r.server.Stderr)
		}
	}
}

// save changes one of the world's scripts, as an editor would.
func (r *run) save() {
	scripts, _ := filepath.Glob(filepath.Join(r.dir, "server", "*.luau"))
	file := scripts[r.rng.IntN(len(scripts))]
	source, _, _ := strings.Cut(r.read(file), "-- saved ")
	harness.Save(r.t, filepath.Dir(file), filepath.Base(file), fmt.Sprintln(source+"-- saved", r.reloads+r.kills))
}

var (
	wroteLine   = regexp.MustCompile(`wrote\t(\S+)\t(\d+)\n`)
	troubleLine = regexp.MustCompile(`(?im)^.*\b(error|warn|warning|panic)\b.*$`)
)

// recordExit checks the log of a server that has ended, and counts the writes that it printed as acknowledged.
func (r *run) recordExit(result harness.Result, killed bool) {
	for _, line := range troubleLine.FindAllString(result.Stderr, 5) {
		r.fault("the server logged: %s", line)
	}
	printed := map[string]int{}
	for _, match := range wroteLine.FindAllStringSubmatch(result.Stdout, -1) {
		printed[match[1]], _ = strconv.Atoi(match[2])
	}
	for _, p := range r.players {
		p.promised.Count = max(p.promised.Count, printed[p.id])
		if killed {
			p.promised.Unsaved = 0
		}
	}
	if killed {
		if r.kills++; r.afterKill != nil {
			r.afterKill(r)
		}
	}
}

// audit checks the last promises, on one more server.
func (r *run) audit() {
	server := harness.Serve(r.t, r.dir)
	for _, p := range r.players {
		if err := p.visit(harness.Context(r.t), server.URL(), 1); err != nil {
			r.t.Fatal(err)
		}
	}
	r.recordExit(server.Stop(), false)
}
