package rank

import "slices"

// fanout is the most entries in a node. With it, a leaf just fits one of the allocator's size classes.
const fanout = 60

// About what a node takes in memory, and what a branch takes in addition.
const (
	nodeBytes   = 768
	branchBytes = 1792 + 16*fanout
)

// A node of a B+ tree, which is ordered best first: by falling score, then by rising
// key. The entries of a leaf are rows, and those of a branch are its children.
type node struct {
	parent  *node // nil at the root
	*branch       // nil in a leaf

	slot   int32  // which of its parent's children it is
	count  int32  // of entries
	number uint32 // by which records name a leaf
	rows   [fanout]id
	scores [fanout]float64
}

// A branch bounds each child by scores[i] and keys[i]. That pair sorts after
// every row under child i-1, and at or before every row under child i. The first
// pair is the branch's own bound in its parent, and means nothing at the tree's edge.
type branch struct {
	sizes    [fanout]int32 // the rows under each child
	children [fanout]*node
	keys     [fanout]string
}

func (n *node) leaf() bool { return n.branch == nil }

// rowsIn returns how many rows are under a node's first entries.
func (n *node) rowsIn(entries int32) (rows int32) {
	if n.leaf() {
		return entries
	}
	for _, size := range n.sizes[:entries] {
		rows += size
	}
	return rows
}

// index returns which entry of a leaf a row is.
func (n *node) index(row id) int32 { return int32(slices.Index(n.rows[:n.count], row)) }

// place returns how many rows of the tree come before an entry of a leaf.
func (n *node) place(entry int32) int {
	for ; n.parent != nil; n = n.parent {
		entry += n.parent.rowsIn(n.slot)
	}
	return int(entry)
}

// addToSizes changes the number of rows that a leaf's ancestors count under it.
func (n *node) addToSizes(by int32) {
	for ; n.parent != nil; n = n.parent {
		n.parent.sizes[n.slot] += by
	}
}

// above returns the first entry, from low on, whose score is not above score.
func (n *node) above(low int32, score float64) int32 {
	// A linear scan beats a binary search here, because the CPU can overlap its loads.
	for low+8 < n.count && n.scores[low+7] > score {
		low += 8
	}
	for low < n.count && n.scores[low] > score {
		low++
	}
	return low
}

// copyEntries copies count entries between nodes of one depth, or within a node.
func copyEntries(to *node, at int32, from *node, start, count int32) {
	end := start + count
	copy(to.scores[at:], from.scores[start:end])
	if to.leaf() {
		copy(to.rows[at:], from.rows[start:end])
		return
	}
	copy(to.sizes[at:], from.sizes[start:end])
	copy(to.keys[at:], from.keys[start:end])
	copy(to.children[at:], from.children[start:end])
	for i := at; i < at+count; i++ {
		to.children[i].parent, to.children[i].slot = to, i
	}
}

// makeRoom opens a gap of count entries at an index.
func (n *node) makeRoom(at, count int32) {
	copyEntries(n, at+count, n, at, n.count-at)
	n.count += count
}

// removeAt drops count entries at an index.
func (n *node) removeAt(at, count int32) {
	copyEntries(n, at, n, at+count, n.count-at-count)
	n.count -= count
	if !n.leaf() {
		clear(n.children[n.count:])
		clear(n.keys[n.count:])
	}
}
