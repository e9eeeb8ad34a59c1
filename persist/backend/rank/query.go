package rank

import (
	"math"
	"strings"

	"moudserver/persist/backend"
)

// Query answers as Backend.Rank does.
func (x *Index) Query(q backend.RankQuery) []backend.Ranked {
	t := &x.tree
	if q.Key == "" {
		start, end := t.above(q.Max), t.atLeast(q.Min)
		if q.Ascending {
			start, end = t.size-end, t.size-start
		}
		return t.page(q.Ascending, start, min(end-start, q.Limit))
	}
	row, _ := x.find(q.Key)
	if row == 0 {
		return nil
	}
	leaf := t.leafOf(row)
	entry := leaf.index(row)
	place := leaf.place(entry)
	if q.Ascending {
		c := cursor{t, leaf, place - int(entry)}
		first, end := c.ties(place)
		place += t.size - end - first
	}
	if q.Around <= 0 {
		return []backend.Ranked{{Rank: place + 1, Key: q.Key, Score: t.score(row)}}
	}
	before, after := min(q.Around, place), min(q.Around, t.size-place-1)
	return t.page(q.Ascending, place-before, before+1+after)
}

// above counts the rows whose score is greater than score.
func (t *tree) above(score float64) int {
	if math.IsInf(score, 1) {
		return 0
	}
	leaf, entry := t.search(score, "")
	return leaf.place(entry)
}

// atLeast counts the rows whose score is score or greater.
func (t *tree) atLeast(score float64) int {
	if math.IsInf(score, -1) {
		return t.size
	}
	return t.above(math.Nextafter(score, math.Inf(-1)))
}

// page returns count rows from a place, counted from 0 in the given direction.
func (t *tree) page(ascending bool, start, count int) []backend.Ranked {
	if count <= 0 {
		return nil
	}
	page, rows := make([]backend.Ranked, count), make([]id, 0, 32)
	for c := (cursor{tree: t}); len(rows) < count; {
		place, run := start+len(rows), count-len(rows)
		if ascending {
			// Scores run against the tree's order, but keys with one score run with it.
			first, end := c.ties(t.size - 1 - place)
			place = first + place - (t.size - end)
			run = min(run, end-place)
		}
		for i := range run {
			entry := c.entry(place + i)
			row, ranked := c.leaf.rows[entry], &page[len(rows)]
			ranked.Rank, ranked.Score = start+len(rows)+1, c.leaf.scores[entry]
			rows = append(rows, row)
		}
	}
	for i := 0; i < count; i += keysPerAlloc {
		t.copyKeys(page[i:], rows[i:min(i+keysPerAlloc, count)])
	}
	return page
}

// keysPerAlloc is how many keys of a page share an allocation. A caller that keeps one
// key keeps them all in memory.
const keysPerAlloc = 16

func (t *tree) copyKeys(page []backend.Ranked, rows []id) {
	size := 0
	for _, row := range rows {
		size += t.width(row)
	}
	var keys strings.Builder
	keys.Grow(size)
	for i, row := range rows {
		from := keys.Len()
		keys.Write(t.key(row))
		page[i].Key = keys.String()[from:]
	}
}

// A cursor finds rows by their places, fastest when one is near the last.
type cursor struct {
	tree  *tree
	leaf  *node
	first int // the place of the leaf's first row
}

// entry moves to the leaf that holds a place, and returns which entry there it is.
func (c *cursor) entry(place int) int {
	if c.leaf == nil || place < c.first || place >= c.first+int(c.leaf.count) {
		c.leaf, c.first = c.tree.seek(place)
	}
	return place - c.first
}

// ties returns the places, from first up to end, that have the score of this one.
func (c *cursor) ties(place int) (first, end int) {
	low := c.entry(place)
	scores, high := c.leaf.scores[:c.leaf.count], low
	score := scores[low]
	for low > 0 && scores[low-1] == score {
		low--
	}
	for high < len(scores) && scores[high] == score {
		high++
	}
	if first = c.first + low; low == 0 && first > 0 {
		first = c.tree.above(score)
	}
	if end = c.first + high; high == len(scores) && end < c.tree.size {
		end = c.tree.atLeast(score)
	}
	return first, end
}
