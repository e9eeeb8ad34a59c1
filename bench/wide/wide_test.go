//go:build linux

// Package wide times script calls and commands at their usual size and at ten times that,
// to show what grows faster than its job or stalls the tick:
//
//	go test ./bench/wide -run xxx -bench . -benchtime 1x -timeout 0
package wide

import (
	"os"
	"testing"

	"moudserver/internal/testkit/harness"
	"moudserver/runtime/luau/vm"
)

var cases = []struct {
	name, unit string
	usual      int
	run        func(*rig)
}{
	{"instances", "instances", 10_000, func(r *rig) { r.run("instances") }},
	{"tasks", "timers and tasks", 10_000, func(r *rig) { r.run("tasks"); r.serveScript("waiting") }},
	{"signals", "connections", 10_000, func(r *rig) { r.run("signals") }},
	{"persist", "entries of game.persist", 50_000, func(r *rig) { r.run("persist") }},
	{"files", "files", 50, (*rig).files},
	{"sessions", "sessions", 500, func(r *rig) { r.run("sessions"); r.serveScript("changing") }},
	{"changed", "changed sessions", 100, func(r *rig) { r.serveScript("changing") }},
	{"mail", "messages for a key", 100, func(r *rig) { r.run("mail") }},
	{"memory", "keys in memory stores", 10_000, func(r *rig) { r.run("memory") }},
	{"shared", "members of a shared value", 2_000, func(r *rig) { r.run("shared") }},
	{"profile", "KB in a profile", 100, func(r *rig) { r.run("values") }},
	{"values", "KB in a value", 1_600, func(r *rig) { r.run("values"); r.dataCommands() }},
	{"keys", "keys", 1_000_000, func(r *rig) { r.run("keys"); r.run("keys-cold"); r.dataCommands() }},
	{"scores", "scores", 1_000_000, func(r *rig) { r.run("scores"); r.run("scores-cold") }},
}

func TestMain(m *testing.M) {
	vm.TuneCollector()
	harness.Main(m)
}

func BenchmarkWide(b *testing.B) {
	for _, c := range cases {
		b.Run(c.name, func(b *testing.B) {
			t := &table{costs: map[string][]cost{}}
			for _, size := range []int{c.usual, 10 * c.usual} {
				c.run(&rig{TB: b, table: t, size: size, dir: b.TempDir()})
			}
			t.print(os.Stdout, c.unit, c.usual)
			b.ReportMetric(0, "ns/op")
		})
	}
}

// The cases assert what their calls return, so at a small size they are a test.
func TestEveryCaseRuns(t *testing.T) {
	harness.Slow(t, "runs every benchmark")
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.run(&rig{TB: t, table: &table{costs: map[string][]cost{}}, size: 50, dir: t.TempDir()})
		})
	}
}
