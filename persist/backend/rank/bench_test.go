package rank

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"moudserver/persist/backend"
)

func BenchmarkIndex(b *testing.B) {
	const rows = 1_000_000
	anyKey := func() string { return "player" + strconv.Itoa(rand.IntN(rows)) }
	keys := make([]string, rows)
	for i := range keys {
		keys[i] = "player" + strconv.Itoa(i)
	}
	slices.Sort(keys)
	for _, scores := range []int{rows, 20} {
		var index *Index
		run := func(name string, step func()) {
			b.Run(fmt.Sprint(scores, " scores/", name), func(b *testing.B) {
				for b.Loop() {
					step()
				}
				b.ReportMetric(float64(index.Bytes())/rows, "B/row")
			})
		}
		load := func() {
			builder := NewBuilder()
			for _, key := range keys {
				builder.Add(backend.Row{Key: key, Score: float64(rand.IntN(scores)), Rev: 1})
			}
			index = builder.Index()
		}
		load()
		run("build", load)
		for _, ascending := range []bool{false, true} {
			run(fmt.Sprint("rank, ascending ", ascending), func() {
				index.Query(backend.RankQuery{Ascending: ascending, Key: anyKey()})
			})
			run(fmt.Sprint("top ten, ascending ", ascending), func() {
				index.Query(backend.RankQuery{Ascending: ascending, Limit: 10, Min: math.Inf(-1), Max: math.Inf(1)})
			})
		}
		run("put", func() { index.Put(backend.Row{Key: anyKey(), Score: float64(rand.IntN(scores)), Rev: 1}) })
	}
}
