package rank

// A tree keeps records in order, and counts them. A record knows its leaf and a
// node its parent, so finding a row's place, or removing it, compares nothing.
type tree struct {
	records
	root      *node
	leaves    numbered[*node]
	size      int
	nodeBytes int
}

func (t *tree) newNode(leaf bool) *node {
	n := new(node)
	t.nodeBytes += nodeBytes
	if leaf {
		n.number = t.leaves.add(n)
	} else {
		n.branch = new(branch)
		t.nodeBytes += branchBytes
	}
	return n
}

func (t *tree) freeNode(n *node) {
	t.nodeBytes -= nodeBytes
	if n.leaf() {
		t.leaves.remove(n.number)
	} else {
		t.nodeBytes -= branchBytes
	}
}

func (t *tree) leafOf(row id) *node { return t.leaves.items[*t.leaf(row)] }

// search returns the leaf and the entry at which a row that is not in the tree belongs.
// With an empty key, that is ahead of every row with the score.
func (t *tree) search(score float64, key string) (*node, int32) {
	for n := t.root; ; {
		var first int32
		if !n.leaf() {
			first = 1
		}
		low := n.above(first, score)
		for high := n.count; low < high && n.scores[low] == score; {
			if mid := (low + high) / 2; n.scores[mid] == score && t.sortsAfter(key, n, mid) {
				low = mid + 1
			} else {
				high = mid
			}
		}
		if n.leaf() {
			return n, low
		}
		n = n.children[low-1]
	}
}

// sortsAfter reports whether a key belongs after an entry with its score, or under it.
func (t *tree) sortsAfter(key string, n *node, entry int32) bool {
	if n.leaf() {
		return string(t.key(n.rows[entry])) < key
	}
	return n.keys[entry] <= key
}

// seek returns the leaf that holds a place, and the place of its first row.
func (t *tree) seek(place int) (leaf *node, first int) {
	n, rest := t.root, int32(place)
	for !n.leaf() {
		i := 0
		for ; rest >= n.sizes[i]; i++ {
			rest -= n.sizes[i]
		}
		n = n.children[i]
	}
	return n, place - int(rest)
}

// link puts a record in the tree.
func (t *tree) link(row id, score float64, key string) {
	n, at := t.search(score, key)
	n.makeRoom(at, 1)
	n.rows[at], n.scores[at], *t.leaf(row) = row, score, n.number
	n.addToSizes(1)
	t.size++
	for ; n.count == fanout; n = n.parent {
		t.split(n)
	}
}

// unlink takes a record out of the tree.
func (t *tree) unlink(row id) {
	n := t.leafOf(row)
	n.removeAt(n.index(row), 1)
	n.addToSizes(-1)
	t.size--
	for n.parent != nil && n.count < fanout/4 {
		n = t.rebalance(n)
	}
	if old := t.root; !old.leaf() && old.count == 1 {
		t.root, old.children[0].parent = old.children[0], nil
		t.freeNode(old)
	}
}

func (t *tree) split(n *node) {
	if n.parent == nil {
		t.root = t.newNode(false)
		t.insertChild(t.root, 0, n)
	}
	right := t.newNode(n.leaf())
	t.move(right, 0, n, fanout/2, fanout-fanout/2)
	n.parent.sizes[n.slot] = n.rowsIn(n.count)
	t.insertChild(n.parent, n.slot+1, right)
}

// rebalance merges a node with a neighbour, or moves entries between them. It returns their parent.
func (t *tree) rebalance(n *node) *node {
	parent, slot := n.parent, max(n.slot, 1)
	left, right := parent.children[slot-1], parent.children[slot]
	total := left.count + right.count
	switch half := total / 2; {
	case total <= fill:
		t.move(left, left.count, right, 0, right.count)
		parent.removeAt(slot, 1)
		t.freeNode(right)
	case left.count < half:
		t.move(left, left.count, right, 0, half-left.count)
		t.updateParent(right)
	default:
		t.move(right, 0, left, half, left.count-half)
		t.updateParent(right)
	}
	parent.sizes[left.slot] = left.rowsIn(left.count)
	return parent
}

// move takes count entries from one node to another.
func (t *tree) move(to *node, at int32, from *node, start, count int32) {
	to.makeRoom(at, count)
	copyEntries(to, at, from, start, count)
	from.removeAt(start, count)
	if to.leaf() {
		for _, row := range to.rows[at : at+count] {
			*t.leaf(row) = to.number
		}
	}
}

func (t *tree) insertChild(parent *node, slot int32, child *node) {
	parent.makeRoom(slot, 1)
	parent.children[slot], child.parent, child.slot = child, parent, slot
	t.updateParent(child)
}

// updateParent sets a node's size and bound in its parent.
func (t *tree) updateParent(n *node) {
	parent := n.parent
	parent.sizes[n.slot], parent.scores[n.slot] = n.rowsIn(n.count), n.scores[0]
	if n.leaf() {
		parent.keys[n.slot] = string(t.key(n.rows[0]))
	} else {
		parent.keys[n.slot] = n.keys[0]
	}
}
