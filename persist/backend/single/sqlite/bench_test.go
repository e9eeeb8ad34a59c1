package sqlite

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
)

const million = 1_000_000

func keyOf(i int) string { return "player" + strconv.Itoa(i) }

// profiles returns values of about 1 KB that differ as players' do.
func profiles() [][]byte {
	rng, values := rand.New(rand.NewPCG(1, 1)), make([][]byte, 4096)
	for i := range values {
		value := fmt.Appendf(nil, `{"coins":%d,"level":%d,"settings":{"music":true,"volume":0.8},"inventory":[`, rng.IntN(million), rng.IntN(99))
		for range 25 {
			value = fmt.Appendf(value, `{"id":"item_%d","count":%d,"wear":%d},`, rng.IntN(500), rng.IntN(99), rng.IntN(100))
		}
		values[i] = append(value[:len(value)-1], "]}"...)
	}
	return values
}

// sustain runs write b.N times, and stops the clock once all is durable. Meanwhile it
// samples the wait at the gate and the size of the write-ahead log.
func sustain(b *testing.B, dir string, server *journal.Backend, write func() backend.Write) {
	var waits []time.Duration
	var wal int64
	ctx, stop := context.WithCancel(b.Context())
	sampled := make(chan struct{})
	go func() {
		defer close(sampled)
		for tick := time.Tick(5 * time.Millisecond); ctx.Err() == nil; <-tick {
			start := time.Now()
			_ = server.Wait(ctx, server.Mark())
			waits = append(waits, time.Since(start))
			if info, err := os.Stat(filepath.Join(dir, FileName+"-wal")); err == nil {
				wal = max(wal, info.Size())
			}
		}
	}()
	writes := make([]backend.Write, 1)
	b.ResetTimer()
	for range b.N {
		writes[0] = write()
		if _, err := server.Commit(ctx, writes); err != nil {
			b.Fatal(err)
		}
	}
	check(b, server.Wait(ctx, server.Mark()))
	b.StopTimer()
	stop()
	<-sampled
	if slices.Sort(waits); len(waits) > 0 {
		b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "p99-gate-ms")
	}
	b.ReportMetric(float64(wal)/(1<<20), "wal-MiB")
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "writes/s")
}

func BenchmarkWrite(b *testing.B) {
	values := profiles()
	for _, keys := range []int{10_000, million} {
		b.Run(fmt.Sprint(keys, " keys"), func(b *testing.B) {
			dir := b.TempDir()
			sustain(b, dir, openBackend(b, dir, backend.Options{}), func() backend.Write {
				return backend.Write{
					Ref: saves.Ref(keyOf(rand.IntN(keys))), Expect: backend.AnyRev,
					Value: slices.Clone(values[rand.IntN(len(values))]), Schema: backend.KeepSchema,
				}
			})
		})
	}
}

// Each caller waits at the gate after every write, as one that answers a player does.
func BenchmarkWriteAndWait(b *testing.B) {
	values := profiles()
	for _, callers := range []int{1, 64} {
		b.Run(fmt.Sprint(callers, " callers"), func(b *testing.B) {
			server := openBackend(b, b.TempDir(), backend.Options{})
			var group sync.WaitGroup
			b.ResetTimer()
			for caller := range callers {
				group.Go(func() {
					for i := caller; i < b.N; i += callers {
						write := backend.Write{Ref: saves.Ref(keyOf(rand.IntN(10_000))), Expect: backend.AnyRev, Value: values[i%len(values)]}
						_, err := server.Commit(b.Context(), []backend.Write{write})
						if err = errors.Join(err, server.Wait(b.Context(), server.Mark())); err != nil {
							b.Error(err)
						}
					}
				})
			}
			group.Wait()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "writes/s")
		})
	}
}

func BenchmarkBoard(b *testing.B) {
	dir := b.TempDir()
	server := openBackend(b, dir, backend.Options{})
	for i := range million {
		commit(b, server, backend.Write{Ref: scores.Ref(keyOf(i)), Expect: backend.AnyRev, Score: float64(rand.IntN(million))})
	}
	rank := func(b *testing.B, query backend.RankQuery) {
		if rows, err := server.Rank(context.Background(), scores, query); len(rows) == 0 {
			b.Fatal("no rows: ", err)
		}
	}
	b.Run("start to first rank", func(sub *testing.B) {
		for range sub.N {
			sub.StopTimer()
			check(sub, server.Close())
			sub.StartTimer()
			server = openBackend(b, dir, backend.Options{})
			rank(sub, backend.RankQuery{Key: keyOf(1)})
		}
	})
	rank(b, backend.RankQuery{Key: keyOf(1)})
	for _, ascending := range []bool{false, true} {
		b.Run(fmt.Sprint("rank, ascending ", ascending), func(b *testing.B) {
			for b.Loop() {
				rank(b, backend.RankQuery{Ascending: ascending, Key: keyOf(rand.IntN(million))})
			}
		})
		b.Run(fmt.Sprint("top ten, ascending ", ascending), func(b *testing.B) {
			for b.Loop() {
				rank(b, backend.RankQuery{Ascending: ascending, Limit: 10, Min: math.Inf(-1), Max: math.Inf(1)})
			}
		})
	}
	b.Run("increment", func(b *testing.B) {
		sustain(b, dir, server, func() backend.Write {
			return backend.Write{Ref: scores.Ref(keyOf(rand.IntN(million))), Op: backend.OpAdd, Expect: backend.AnyRev, Score: float64(1 + rand.IntN(100))}
		})
	})
}

func BenchmarkOpen(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		check(b, openBackend(b, dir, backend.Options{}).Close())
	}
}
