//go:build unix

package fleet

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"moudserver/internal/testkit/faultproxy"
	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
	"moudserver/runtime/wire"
)

// Each benchmark takes a fixed number of samples, so run them with -benchtime 1x.

type samples []time.Duration

func (s samples) report(b *testing.B, name string, percentiles ...int) {
	slices.Sort(s)
	for _, p := range percentiles {
		b.ReportMetric(s[(len(s)-1)*p/100].Seconds()*1000, fmt.Sprintf("%s-p%d-ms", name, p))
	}
	b.ReportMetric(0, "ns/op")
}

// The holder has unsaved changes. The time is a client's, from asking to the loaded save.
func BenchmarkHandOver(b *testing.B) {
	r := newRig(b, pgtest.Shared(b))
	var took samples
	for i := range 500 {
		key := fmt.Sprint("key", i/20)
		from, to := r.servers()[i%3], r.servers()[(i+1)%3]
		from.try("load", key)
		from.must(key, "play")
		loaded := to.must(key, "load")
		took = append(took, time.Duration(loaded.answered-loaded.sent))
	}
	took.report(b, "hand-over", 50, 99)
}

// The holder changes the save every 10 ms, and is killed at a different point of each second.
func BenchmarkTakeover(b *testing.B) {
	r := newRig(b, pgtest.Shared(b))
	var took, lost samples
	for i := range 10 {
		key := fmt.Sprint("key", i)
		r.a.must(key, "load")
		var played []call
		for until := time.Now().Add(2*time.Second + time.Duration(i)*105*time.Millisecond); time.Now().Before(until); {
			played = append(played, r.a.must(key, "play"))
			time.Sleep(10 * time.Millisecond)
		}
		crash := r.now()
		r.a.Kill()
		loaded := r.b.must(key, "load")
		took = append(took, time.Duration(loaded.answered-crash))
		if kept := len(loaded.Log); kept < len(played) {
			lost = append(lost, time.Duration(crash-played[kept].answered))
		} else {
			lost = append(lost, 0)
		}
		r.a.start()
	}
	took.report(b, "takeover", 50, 100)
	lost.report(b, "play-lost", 50, 100)
}

// The time is from asking one server to write until another has printed the new value.
func BenchmarkSharedChange(b *testing.B) {
	r := rigOf(b, harness.World(b, harness.Files{"main.luau": `
		local guilds = require("@moud/shared").store({ name = "guilds", template = { bank = 0 } })
		guilds:observe("red", "bank", function(bank) print("bank", bank) end)
		game.world:add("RemoteFunction", { name = "deposit" }).onServerInvoke = function()
			assert(guilds:increment("red", "bank", 1).ok)
		end
		print("ready")`}), pgtest.Shared(b))
	writer, ctx := harness.Join(b, *r.a.url.Load(), wire.Greeting{}), harness.Context(b)
	var took samples
	for bank := 1; bank <= 500; bank++ {
		began := time.Now()
		if _, err := writer.Invoke(ctx, "deposit", "[]"); err != nil {
			b.Fatal(err)
		}
		r.b.Stdout.Await(fmt.Sprintf("^bank\t%d$", bank))
		took = append(took, time.Since(began))
		time.Sleep(10 * time.Millisecond) // as a player may, within the rate limit
	}
	took.report(b, "seen", 50, 99)
}

// BenchmarkServerLoad measures what one server asks of PostgreSQL each second,
// with 50 sessions of 1 KB of which some change each second.
func BenchmarkServerLoad(b *testing.B) {
	const window = 10 * time.Second
	cluster := pgtest.Start(b)
	parsed, _ := url.Parse(cluster.URL)
	for _, changing := range []int{0, 10, 50} {
		b.Run(fmt.Sprint("changing=", changing), func(b *testing.B) {
			library, err := os.ReadFile(harness.Path("bench", "worlds", "remotes", "workloads.lua"))
			if err != nil {
				b.Fatal(err)
			}
			proxy := faultproxy.Start(b, parsed.Host)
			p := harness.Serve(b, harness.World(b, harness.Files{"workloads.lua": string(library), "main.luau": fmt.Sprintf(`
				local players, sessions = store("players", { template = require("./workloads").profile(1) }), {}
				for i = 1, 50 do sessions[i] = players:session(i) end
				task.every(0.25, function() for i = 1, %d do sessions[i].data.coins += 1 end end)
				task.wait(3)
				print("ready")`, changing)}), "--catalog", proxy.URL(cluster.URL))
			p.Stdout.Await("ready")
			before := usage(b, cluster.URL, proxy)
			time.Sleep(window)
			for unit, after := range usage(b, cluster.URL, proxy) {
				if unit != "connections" {
					after = (after - before[unit]) / window.Seconds()
				}
				b.ReportMetric(after, unit)
			}
			b.ReportMetric(0, "ns/op")
			p.Stop()
		})
	}
}

// usage returns running totals, under the units of their rates.
func usage(b *testing.B, database string, proxy *faultproxy.Proxy) map[string]float64 {
	var wal float64
	var pids []int
	pgtest.Exec(b, database, `SELECT (pg_current_wal_lsn() - '0/0')::float8,
		ARRAY(SELECT pid FROM pg_stat_activity WHERE application_name = 'moudserver')`, &wal, &pids)
	totals := map[string]float64{
		"connections": float64(len(pids)), "WAL-KB/s": wal / 1000,
		"requests/s": float64(proxy.Requests.Load()), "commits/s": float64(proxy.Commits.Load()),
	}
	for _, pid := range pids {
		if text, err := os.ReadFile(fmt.Sprintf("/proc/%d/schedstat", pid)); err == nil {
			nanoseconds, _ := strconv.ParseFloat(strings.Fields(string(text))[0], 64)
			totals["database-CPU-ms/s"] += nanoseconds / 1e6
		}
	}
	return totals
}
