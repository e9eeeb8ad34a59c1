//go:build unix

package fleet

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
)

var (
	rounds = flag.Int("rounds", 1, "rounds of TestAllAtOnce, each of about 15 seconds")
	seed   = flag.Uint64("seed", 1, "chooses the requests and faults of TestAllAtOnce")
)

const (
	roundLength = 12 * time.Second
	pastLease   = 5 * time.Second
	callers     = 16 // on each server
)

// mix has each request as often as it is made.
var mix = []string{
	"load", "rush", "rush", "rush", "session", "release", "save", "save", "save", "save", "save", "play", "play",
	"trade", "trade", "trade", "trade", "grant", "grant", "edit", "mail", "swap", "swap", "read", "increment",
}

// An event is a fault beginning or ending.
type event struct {
	at time.Duration
	do func()
}

// schedule returns a round's events. Every kind of fault is in every round, and they overlap.
func (r *rig) schedule(random *rand.Rand, cluster *pgtest.Cluster) (events []event) {
	servers := r.servers()
	random.Shuffle(len(servers), func(i, j int) { servers[i], servers[j] = servers[j], servers[i] })
	paused, killed, cutOff := servers[0], servers[1], servers[2]
	within := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
	fault := func(lasts time.Duration, begin, end func()) {
		at := within(roundLength - lasts)
		events = append(events, event{at, begin}, event{at + lasts, end})
	}
	instant := func(times int, do func(*server)) {
		for range times {
			s := servers[random.IntN(len(servers))]
			events = append(events, event{within(roundLength), func() { do(s) }})
		}
	}

	fault(pastLease, paused.pause, paused.resume)
	fault(within(pastLease), cutOff.proxy.Freeze, cutOff.proxy.Thaw)
	unnotified := servers[random.IntN(len(servers))].proxy
	fault(pastLease, func() { unnotified.BlockListen(true) }, func() { unnotified.BlockListen(false) })
	instant(1, func(*server) {
		killed.Kill()
		killed.proxy.BlockListen(false) // a server does not start without notices
		killed.start()
	})
	instant(1, func(*server) { cluster.Restart(r) })
	instant(1, func(s *server) { s.Signal(syscall.SIGHUP) })
	instant(4, func(s *server) { s.proxy.Cut() })
	instant(40, func(s *server) { s.proxy.LoseAnswer("key") })
	slices.SortFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	return events
}

func (c *caller) work(ctx context.Context, random *rand.Rand, round int) {
	defer c.disconnect()
	key := func(n int) string { return fmt.Sprintf("key%d-%d", round, n%12) }
	for ctx.Err() == nil {
		n := random.IntN(12)
		q := request{op: mix[random.IntN(len(mix))], key: key(n), other: key(n + 1 + random.IntN(11))}
		switch q.op {
		case "grant": // a shop sends the same purchase again and again
			q.id = fmt.Sprint("grant", random.IntN(20))
		case "swap", "read", "increment": // few keys, for many conflicts
			q.key = key(n % 2)
		}
		c.ask(q)
		time.Sleep(time.Duration(random.IntN(8)) * time.Millisecond) // leaves the processors to the servers
	}
}

// awaitProgress waits until each kind of request has succeeded in this round, which
// on a busy machine can take longer than the faults. It gives up after harness.Timeout.
func (l *ledger) awaitProgress() {
	for began := time.Now(); time.Since(began) < harness.Timeout; time.Sleep(50 * time.Millisecond) {
		if !slices.ContainsFunc(mix, func(op string) bool { return op != "rush" && !l.succeeded(op) }) {
			return
		}
	}
}

func TestAllAtOnce(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	r := newRig(t, cluster.URL)
	acknowledged, asked := map[string]int{}, 0
	for round := 0; round < *rounds && !t.Failed(); round++ {
		random := rand.New(rand.NewPCG(*seed, uint64(round)))
		ctx, finish := context.WithCancel(t.Context())
		var working sync.WaitGroup
		for i := range 3 * callers {
			c, own := &caller{server: r.servers()[i%3]}, rand.New(rand.NewPCG(random.Uint64(), 0))
			working.Go(func() { c.work(ctx, own, round) })
		}
		began := time.Now()
		for _, e := range r.schedule(random, cluster) {
			time.Sleep(e.at - time.Since(began))
			e.do()
		}
		r.awaitProgress()
		finish()
		working.Wait()

		for _, c := range r.calls {
			if asked++; c.OK {
				acknowledged[c.op]++
			}
		}
		for _, s := range r.servers() {
			s.own.disconnect() // it has been idle, and the scripts may have been reloaded
		}
		r.audit()
	}
	t.Logf("seed %d, %d rounds, %d requests; acknowledged: %v", *seed, *rounds, asked, acknowledged)
	for _, op := range mix {
		if acknowledged[op] == 0 && op != "rush" { // which is there to give up
			t.Errorf("no %s succeeded, so the run shows nothing about it", op)
		}
	}
}
