package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { harness.Main(m) }

// Tarantool and Redis take part if they are installed, and Nakama if $NAKAMA is its path.
func TestEveryRowGivesAFigure(t *testing.T) {
	harness.Slow(t, "runs every benchmark")
	all := regexp.MustCompile("")
	o := options{
		nakama: os.Getenv("NAKAMA"), rows: all, systems: all, runs: 1,
		duration: 10 * time.Millisecond, sustain: 50 * time.Millisecond, profiles: 20, million: 100,
	}
	var out strings.Builder
	c := &command{ctx: t.Context()}
	if c.scope(func(s scope) { compare(s, o, &out) }); c.failed.Load() {
		t.Fatal("the comparison failed")
	}
	for _, s := range o.suites() {
		for _, r := range s.rows {
			figure := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(r.title) + ` \| -?\d`)
			if (!s.fleet || pgtest.Binaries() != "") && !figure.MatchString(out.String()) {
				t.Errorf("no figure for %s in\n%s", r.name, &out)
			}
		}
	}
}

func TestVerdicts(t *testing.T) {
	peers := []string{tarantool, redis}
	for _, c := range []struct {
		row     row
		medians map[string]float64
		want    string
	}{
		{row{target: times(2, tarantool)}, map[string]float64{ours: 200, tarantool: 100, redis: 900}, "2.00× Tarantool, 2× Tarantool, yes"},
		{row{target: times(2, peers...)}, map[string]float64{ours: 1999, tarantool: 1, redis: 1000}, "1.99× Redis, 2× the best, no"},
		{row{target: times(2, peers...)}, map[string]float64{ours: 300, tarantool: 100}, "3.00× Tarantool, 2× the best, "},
		{row{target: times(5, redis), unit: "ms"}, map[string]float64{ours: 10, redis: 60}, "6.00× Redis, 5× Redis, yes"},
		{row{target: target{atMost: 25}, unit: "MB", peers: peers}, map[string]float64{ours: 26, redis: 13}, "0.50× Redis, 25 MB, no"},
	} {
		ratio, target, met := result{c.row, c.medians}.judge()
		if got := ratio + ", " + target + ", " + met; got != c.want {
			t.Errorf("%v: got %q, want %q", c.medians, got, c.want)
		}
	}
}
