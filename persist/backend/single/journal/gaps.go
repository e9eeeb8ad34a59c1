package journal

import (
	"slices"

	"github.com/tidwall/btree"
)

// gaps are ranges of a space's keys in which scans have found only removed rows,
// so that later scans need not step over those again. Backend.mu guards them.
type gaps struct {
	dirty   *btree.Map[string, *entry] // the space's order
	runs    btree.Map[string, string]  // the last key of each gap, by its first; none overlap
	finders []*gapFinder
}

// A gap is the keys from first to last, both included. None of them has a row.
type gap struct{ first, last string }

// A gapFinder collects the gaps that one scan finds. The scan runs without the lock,
// so end splits them at the keys that were written meanwhile.
type gapFinder struct {
	of      *gaps
	found   []gap
	written []string
}

func (g *gaps) begin() *gapFinder {
	f := &gapFinder{of: g}
	g.finders = append(g.finders, f)
	return f
}

func (f *gapFinder) end() {
	g := f.of
	g.finders = slices.DeleteFunc(g.finders, func(other *gapFinder) bool { return other == f })
	for _, found := range f.found {
		g.add(found)
	}
	for _, key := range f.written {
		g.split(key)
	}
}

// upTo returns the last gap that begins at or before a key.
func (g *gaps) upTo(key string) (found gap, ok bool) {
	g.runs.Descend(key, func(first, last string) bool {
		found, ok = gap{first, last}, true
		return false
	})
	return found, ok
}

func (g *gaps) around(key string) (gap, bool) {
	found, ok := g.upTo(key)
	return found, ok && key <= found.last
}

func (g *gaps) add(joined gap) {
	for other, ok := g.upTo(joined.last); ok && other.last >= joined.first; other, ok = g.upTo(joined.last) {
		g.runs.Delete(other.first)
		joined = gap{min(joined.first, other.first), max(joined.last, other.last)}
	}
	g.runs.Set(joined.first, joined.last)
}

// written records that a key has a row.
func (g *gaps) written(key string) {
	for _, f := range g.finders {
		f.written = append(f.written, key)
	}
	g.split(key)
}

// split cuts back the gap around a key to the dirty rows on each side of it.
func (g *gaps) split(key string) {
	old, ok := g.around(key)
	if !ok {
		return
	}
	g.runs.Delete(old.first)
	g.dirty.Descend(key, func(before string, _ *entry) bool {
		if before != key && before >= old.first {
			g.runs.Set(old.first, before)
		}
		return before == key
	})
	g.dirty.Ascend(key, func(after string, _ *entry) bool {
		if after != key && after <= old.last {
			g.runs.Set(after, old.last)
		}
		return after == key
	})
}
