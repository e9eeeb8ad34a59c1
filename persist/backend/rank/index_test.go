package rank

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"moudserver/persist/backend"
	"moudserver/persist/backend/conformance"
)

var everything = backend.RankQuery{Limit: math.MaxInt, Min: math.Inf(-1), Max: math.Inf(1)}

func build(rows ...backend.Row) *Index {
	builder := NewBuilder()
	for _, row := range rows {
		builder.Add(row)
	}
	return builder.Index()
}

// keyOf returns keys of many lengths, a few of them long.
func keyOf(i int) string {
	if i%50 == 0 {
		return strings.Repeat("\xff\x00", i%499) + fmt.Sprint(i)
	}
	return fmt.Sprint(i)
}

// The index grows to three levels and is emptied again, so that nodes split and
// join at every depth, with few ties and with many.
func TestIndexMatchesASortedList(t *testing.T) {
	const keys = 7000
	cases := []struct {
		built, spread int
		inOrder       bool
	}{{0, 3, false}, {fill + 1, 1 << 30, false}, {fill*fill + 1, 40, true}, {keys, 1, false}, {keys, 900, false}, {keys, 1 << 30, true}}
	if testing.Short() {
		cases = cases[2:3] // each sorts the whole model hundreds of times
	}
	for _, c := range cases {
		rng := rand.New(rand.NewPCG(uint64(c.built), 0))
		var space backend.Space
		model := conformance.Model{}
		score := func() float64 { return float64(rng.IntN(c.spread)-c.spread/2) / 3 }
		row := func(i int) backend.Row {
			row := backend.Row{Key: keyOf(i), Score: score(), Rev: backend.Rev(1 + rng.Int64N(1<<62))}
			model[space.Ref(row.Key)] = row
			return row
		}
		var rows []backend.Row
		for _, i := range rng.Perm(c.built) {
			rows = append(rows, row(i))
		}
		if c.inOrder {
			slices.SortFunc(rows, func(a, b backend.Row) int { return strings.Compare(a.Key, b.Key) })
		}
		index := build(rows...)
		remove := func(key string) {
			delete(model, space.Ref(key))
			index.Put(backend.Row{Key: key})
		}
		compare := func() {
			for _, query := range []backend.RankQuery{
				everything,
				{Limit: 100, Min: score(), Max: score()},
				{Key: keyOf(rng.IntN(keys)), Around: 70 * rng.IntN(2)},
			} {
				query.Ascending = rng.IntN(2) == 0
				if got, want := index.Query(query), model.Rank(space, query); !slices.Equal(got, want) {
					t.Fatalf("%+v, %+v:\n got %v\nwant %v", c, query, got, want)
				}
			}
			all := everything
			all.Ascending = rng.IntN(2) == 0
			for _, want := range index.Query(all) {
				if got := index.Query(backend.RankQuery{Ascending: all.Ascending, Key: want.Key}); len(got) != 1 || got[0] != want {
					t.Fatalf("%+v: got %v, want %v", c, got, want)
				}
				if got, want := index.Get(want.Key), model[space.Ref(want.Key)]; got.Score != want.Score || got.Rev != want.Rev {
					t.Fatalf("%+v: got %v, want %v", c, got, want)
				}
			}
		}
		for step := range 20000 {
			if step%4000 == 0 {
				compare()
			}
			if i := rng.IntN(keys); rng.IntN(5) == 0 {
				remove(keyOf(i))
			} else {
				index.Put(row(i))
			}
		}
		// Removal in order of rank drains one edge of the tree at a time, and the rows put meanwhile meet stale bounds.
		drain := everything
		drain.Ascending = c.inOrder
		for step, gone := range model.Rank(space, drain) {
			if remove(gone.Key); step%1000 == 0 || len(model) < 70 {
				compare()
			}
			index.Put(row(keys))
			remove(keyOf(keys))
		}
		if index.Len() != 0 || index.Get(keyOf(1)).Exists() {
			t.Fatalf("%+v: %d rows are left", c, index.Len())
		}
	}
}

func TestKeysOutliveTheirRows(t *testing.T) {
	index := build(backend.Row{Key: "ada", Score: 2, Rev: 1}, backend.Row{Key: "bob", Score: 1, Rev: 1})
	page := index.Query(everything)
	index.Put(backend.Row{Key: "ada"})
	index.Put(backend.Row{Key: "eve", Score: 3, Rev: 2})
	if got := fmt.Sprint(page); got != "[{1 ada 2} {2 bob 1}]" {
		t.Fatal(got)
	}
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// Each round has keys of a new length, and leaves one in a hundred of them behind.
func TestMemoryFollowsTheRows(t *testing.T) {
	const rows = 30_000
	rng, before, index := rand.New(rand.NewPCG(1, 1)), liveHeap(), New()
	for width := 10; width < 15; width++ {
		key := func(i int) string { return fmt.Sprintf("%0*d", width, i) }
		for i := range rows {
			index.Put(backend.Row{Key: key(i), Score: float64(rng.IntN(1000)), Rev: 1})
		}
		full := liveHeap() - before
		if said := index.Bytes(); full > 90*index.Len() || said < full*9/10 || said > full*11/10 {
			t.Fatalf("%d rows take %d bytes, and are said to take %d", index.Len(), full, said)
		}
		for _, i := range rng.Perm(rows)[rows/100:] {
			index.Put(backend.Row{Key: key(i)})
		}
		if left, said := liveHeap()-before, index.Bytes(); max(left, said) > full/5 {
			t.Fatalf("%d rows keep %d bytes of %d, and are said to keep %d", index.Len(), left, full, said)
		}
	}
}
