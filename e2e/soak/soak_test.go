//go:build linux

// Package soak plays the example worlds through reloads and crashes, and checks that
// nothing acknowledged is lost and that nothing grows.
package soak

import (
	"database/sql"
	"encoding/base64"
	"flag"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"moudserver/internal/testkit/harness"
	"moudserver/persist/backend/single/sqlite"
)

var (
	duration = flag.Duration("soak", 0, "how long to play, at a human pace; by default a few quick rounds")
	seed     = flag.Uint64("seed", 1, "seeds the players, the saves and the kills")
)

var (
	quick = pace{12 * time.Millisecond, 24} // just under the limit on messages
	human = pace{200 * time.Millisecond, 60}
)

func TestMain(m *testing.M) { harness.Main(m) }

// TestSoak runs each world twice at once: one copy is killed, and one lives long enough to leak.
func TestSoak(t *testing.T) {
	harness.Slow(t, "plays through rounds of reloads and kills")
	var all sync.WaitGroup // t.Parallel would run only as many at once as there are cores
	for _, world := range []string{"coins", "race", "guild"} {
		for name, odds := range map[string]int{"killed": 3, "steady": 0} {
			p := plan{world: world, rounds: 8, duration: *duration, pace: quick, killOdds: odds}
			if *duration > 0 {
				p.pace = human
			}
			all.Go(func() {
				t.Run(world+"/"+name, func(t *testing.T) {
					if faults := soak(t, p); faults != "" {
						t.Error(faults)
					}
				})
			})
		}
	}
	all.Wait()
}

func requireFaults(t *testing.T, faults string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(faults, want) {
			t.Errorf("no fault says %q:\n%s", want, faults)
		}
	}
}

func TestTheLedgerNoticesLostWrites(t *testing.T) {
	harness.Slow(t, "plays through rounds of reloads and kills")
	t.Parallel()
	dropLog := func(r *run) {
		if r.kills == 1 {
			harness.Exec(t, "", "--world", r.dir) // a clean stop puts the players' identities in the file itself
		} else if err := os.Remove(filepath.Join(r.dir, "world.sqlite-wal")); err != nil {
			t.Fatal(err)
		}
	}
	faults := soak(t, plan{world: "coins", rounds: 2, pace: quick, killOdds: 1, afterKill: dropLog})
	requireFaults(t, faults, "lost from the store", "lost from the session", "lost from the orderedStore",
		"lost from the leaderboard", "lost from the shared")
}

// leakyScript keeps 6 MB at each load, and writes 2 MB that hardly compress.
func leakyScript() string {
	noise := make([]byte, 1_500_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return `
		table.insert(game.persist, string.rep(tostring(#game.persist % 10), 6e6))
		store("noise"):set("noise", #game.persist .. "` + base64.StdEncoding.EncodeToString(noise) + `")`
}

func TestTheGaugesNoticeLeaks(t *testing.T) {
	harness.Slow(t, "plays through rounds of reloads and kills")
	t.Parallel()
	var held []*http.Transport
	leak := func(r *run) {
		if r.reloads == 1 {
			harness.Save(t, r.dir, "server/leak.server.luau", leakyScript())
			r.server.Stderr.Await(`reloaded`)
			pinLog(r)
		}
		for range 5 {
			held = append(held, &http.Transport{})
			t.Cleanup(held[len(held)-1].CloseIdleConnections)
		}
		for _, idle := range held { // each is used again, or the server would time it out
			response, err := (&http.Client{Transport: idle}).Head(r.server.URL())
			if err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
		}
	}
	faults := soak(t, plan{world: "race", rounds: 16, pace: quick, afterReload: leak})
	for _, g := range gauges {
		requireFaults(t, faults, g.name+" grew")
	}
}

// pinLog keeps a transaction open, so that the write-ahead log cannot start over.
func pinLog(r *run) {
	dsn, err := sqlite.DSN(filepath.Join(r.dir, "world.sqlite"), "mode=ro")
	if err != nil {
		r.t.Fatal(err)
	}
	db, err := sql.Open("sqlite", dsn)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { db.Close() })
	db.SetMaxOpenConns(1)
	if _, err := db.Exec("BEGIN; SELECT count(*) FROM folded"); err != nil {
		r.t.Fatal(err)
	}
}
