package sessions_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"moudserver/internal/testkit/pgtest"
	"moudserver/persist"
	"moudserver/persist/open"
	"moudserver/persist/sessions"
)

func startOnPostgres(b *testing.B, url string) *node {
	db := must(open.DB(context.Background(), open.Options{Catalog: url, Game: "bench", Options: persist.Options{Limits: persist.Limits{NoBudget: true}}}))
	b.Cleanup(func() { _ = db.Close() })
	return &node{Store: must(sessions.Of(db).Store("players")), t: b, db: db}
}

func kilobyte(n int) string {
	return fmt.Sprintf(`{"coins":%d,"diary":%q}`, n, strings.Repeat("x", 1000))
}

// An op takes a changed session from its live holder.
func BenchmarkHandOverOnPostgres(b *testing.B) {
	url := pgtest.Start(b).URL
	nodes := []*node{startOnPostgres(b, url), startOnPostgres(b, url)}
	h := nodes[1].open("ada")
	var took []time.Duration
	for i := 0; b.Loop(); i++ {
		h.node.succeed(h.stage(kilobyte(i)))
		began := time.Now()
		if h = nodes[i%2].take("ada"); h.loaded != kilobyte(i) {
			b.Fatalf("hand-over %d lost the last change", i)
		}
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
}

// An op releases 5,000 changed sessions, each with a version.
func BenchmarkStopOnPostgres(b *testing.B) {
	url := pgtest.Start(b).URL
	for round := 0; b.Loop(); round++ {
		b.StopTimer()
		n := startOnPostgres(b, url)
		opened := make(chan *holder)
		for i := range 5000 {
			go func() { opened <- must(n.load(b.Context(), fmt.Sprint(i), false)) }()
		}
		for range 5000 {
			h := <-opened
			n.succeed(h.stage(kilobyte(round)))
		}
		b.StartTimer()
		n.succeed(n.db.Close())
	}
}
