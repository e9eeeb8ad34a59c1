package e2e

import (
	"encoding/json"
	"testing"
	"time"

	"moudserver/clients/bots"
	"moudserver/internal/testkit/harness"
	"moudserver/runtime/wire"
)

// BenchmarkCrowd runs the real server on a real file, with the bots in this
// process. It is one long iteration, so run it with -benchtime 1x.
func BenchmarkCrowd(b *testing.B) {
	const players, duration = 5000, 20 * time.Second
	server := harness.Serve(b, harness.Path("bench", "worlds", "remotes"), "--data", b.TempDir())
	watcher := harness.Join(b, server.URL(), wire.Greeting{})
	ticks := func() (figures [3]float64) {
		text, err := watcher.Invoke(b.Context(), "ticks", "[]")
		if err != nil || json.Unmarshal([]byte(text), &figures) != nil {
			b.Error(text, err)
		}
		return figures
	}
	var lateness [3]float64
	empty, full := server.Resident(), 0
	report, err := bots.Run(b.Context(), server.URL(), bots.Options{
		Connections: players, Duration: duration, Rate: 1, Remote: "echo", Args: "[]",
		Began: func() { ticks() },
		Ended: func() { lateness, full = ticks(), server.Resident() },
	})
	if err != nil || report.Failed > 0 {
		b.Fatal(report, err)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(report.Answered)/report.Seconds, "calls/s")
	b.ReportMetric(report.P99, "p99-ms")
	b.ReportMetric(lateness[1], "tick-late-p99-ms")
	b.ReportMetric(float64(full-empty)/1e3/players, "KB/player")
}
