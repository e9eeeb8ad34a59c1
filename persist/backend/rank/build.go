package rank

import (
	"bytes"
	"math"
	"slices"

	"moudserver/persist/backend"
)

// fill is the most entries that a built or merged node has, which leaves it room to grow.
const fill = fanout * 4 / 5

// A Builder makes an Index of many rows, much faster than Put would. It is
// fastest if they come in the byte order of their keys.
type Builder struct {
	index     *Index
	rows      []id // as they came
	unordered bool
}

// NewBuilder returns a Builder with no rows.
func NewBuilder() *Builder { return &Builder{index: New()} }

// Add takes a row that exists, and whose key the Builder does not have.
func (b *Builder) Add(row backend.Row) {
	if last := len(b.rows) - 1; last >= 0 && string(b.index.tree.key(b.rows[last])) > row.Key {
		b.unordered = true
	}
	if len(b.rows) == cap(b.rows) {
		b.rows = slices.Grow(b.rows, len(b.rows))
	}
	b.rows = append(b.rows, b.index.tree.add(row.Key, row.Score, row.Rev))
}

// Bytes returns about the most memory that the rows so far will take before Index returns.
func (b *Builder) Bytes() int {
	const sorting, leaves, slots = 20, nodeBytes / fill, 2 * slotBytes
	return b.index.Bytes() + 4*cap(b.rows) + (sorting+leaves+slots)*len(b.rows)
}

// Index returns the index. The Builder must not be used afterwards.
func (b *Builder) Index() *Index {
	t := &b.index.tree
	b.index.table.fill(b.rows, &t.records)
	sorted := b.sort()
	if b.unordered {
		sorted.sortTies(&t.records)
	}
	t.build(sorted)
	return b.index
}

// A column is rows beside their scores, as ordinals.
type column struct {
	rows     []id
	ordinals []uint64
}

// ordinal turns the bits of a score into a number that rises as scores fall, and back again.
func ordinal(bits uint64) uint64 {
	if bits>>63 == 0 {
		return bits ^ math.MaxInt64
	}
	return bits
}

// sort orders the rows by score, and leaves equal ones as they came. It is a radix
// sort, which skips the digits that all scores share: most of them, for whole numbers.
func (b *Builder) sort() column {
	const digitBits, digits = 11, 1 << 11
	count := len(b.rows)
	from, to := column{b.rows, make([]uint64, count)}, column{make([]id, count), make([]uint64, count)}
	var varying uint64
	for i, row := range from.rows {
		from.ordinals[i] = ordinal(math.Float64bits(b.index.tree.score(row) + 0)) // which makes -0 equal 0
		varying |= from.ordinals[i] ^ from.ordinals[0]
	}
	for shift := 0; shift < 64; shift += digitBits {
		if varying>>shift%digits == 0 {
			continue
		}
		var next [digits]int
		for _, o := range from.ordinals {
			next[o>>shift%digits]++
		}
		start := 0
		for digit, size := range next {
			next[digit], start = start, start+size
		}
		for i, o := range from.ordinals {
			at := &next[o>>shift%digits]
			to.rows[*at], to.ordinals[*at] = from.rows[i], o
			*at++
		}
		from, to = to, from
	}
	return from
}

func (c column) sortTies(records *records) {
	for start, end := 0, 0; start < len(c.rows); start = end {
		for end < len(c.rows) && c.ordinals[end] == c.ordinals[start] {
			end++
		}
		slices.SortFunc(c.rows[start:end], func(a, b id) int { return bytes.Compare(records.key(a), records.key(b)) })
	}
}

// build fills an empty tree, from the leaves up.
func (t *tree) build(sorted column) {
	if t.size = len(sorted.rows); t.size == 0 {
		return
	}
	t.freeNode(t.root)
	level := t.level(true, t.size, func(leaf *node, i int) {
		row := sorted.rows[i]
		leaf.rows[leaf.count], leaf.scores[leaf.count] = row, math.Float64frombits(ordinal(sorted.ordinals[i]))
		*t.leaf(row) = leaf.number
		leaf.count++
	})
	for len(level) > 1 {
		children := level
		level = t.level(false, len(children), func(parent *node, i int) { t.insertChild(parent, parent.count, children[i]) })
	}
	t.root = level[0]
}

// level shares out entries evenly among new nodes.
func (t *tree) level(leaves bool, entries int, add func(n *node, entry int)) []*node {
	nodes := make([]*node, (entries+fill-1)/fill)
	next := 0
	for i := range nodes {
		nodes[i] = t.newNode(leaves)
		for range (entries - next) / (len(nodes) - i) {
			add(nodes[i], next)
			next++
		}
	}
	return nodes
}
