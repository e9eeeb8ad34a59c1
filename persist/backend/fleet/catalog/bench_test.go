package catalog_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"moudserver/persist/backend"
)

// from64 shares b.N calls among 64 callers.
func from64(b *testing.B, call func()) {
	var started atomic.Int64
	b.ResetTimer()
	together(64, func(int) {
		for started.Add(1) <= int64(b.N) {
			call()
		}
	})
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
}

func BenchmarkSave(b *testing.B) {
	profile := `"` + strings.Repeat("x", 1022) + `"`
	for name, address := range addresses {
		s := join(b, address(b))
		b.Run(name, func(b *testing.B) {
			from64(b, func() {
				key := fmt.Sprint(rand.N(10_000))
				s.commit(absent(leases.Ref(key)), put(saves.Ref(key), profile))
			})
		})
	}
}

func BenchmarkMillionScores(b *testing.B) {
	for name, address := range addresses {
		b.Run(name, func(b *testing.B) {
			at := address(b)
			s := join(b, at)
			for page := range 200 {
				writes := make([]backend.Write, 5000)
				for i := range writes {
					writes[i] = add(fmt.Sprint(page*len(writes)+i), float64(rand.N(100_000)))
				}
				s.commit(writes...)
			}
			rank := func(s server) {
				_, err := s.Rank(b.Context(), scores, backend.RankQuery{Key: fmt.Sprint(rand.N(1_000_000))})
				s.check(err)
			}
			b.Run("first rank", func(b *testing.B) {
				for b.Loop() {
					rank(join(b, at))
				}
			})
			rank(s)
			b.Run("rank", func(b *testing.B) {
				for b.Loop() {
					rank(s)
				}
			})
			b.Run("rank from 64", func(b *testing.B) { from64(b, func() { rank(s) }) })
			b.Run("increment from 64", func(b *testing.B) {
				from64(b, func() { s.commit(add(fmt.Sprint(rand.N(1_000_000)), 1)) })
			})
		})
	}
}
