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
			if mid := (low + high) / 2; n.scores[mid] == score && t.passes(key, n, mid) {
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

// passes reports whether a key belongs after an entry with its score, or under it.
func (t *tree) passes(key string, n *node, entry int32) bool {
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
	n.open(at, 1)
	n.rows[at], n.scores[at], *t.leaf(row) = row, score, n.number
	n.grow(1)
	t.size++
	for ; n.count == fanout; n = n.parent {
		t.split(n)
	}
}

// unlink takes a record out of the tree.
func (t *tree) unlink(row id) {
	n := t.leafOf(row)
	n.close(n.index(row), 1)
	n.grow(-1)
	t.size--
	for n.parent != nil && n.count < fanout/4 {
		n = t.refill(n)
	}
	if old := t.root; !old.leaf() && old.count == 1 {
		t.root, old.children[0].parent = old.children[0], nil
		t.freeNode(old)
	}
}

func (t *tree) split(n *node) {
	if n.parent == nil {
		t.root = t.newNode(false)
		t.adopt(t.root, 0, n)
	}
	right := t.newNode(n.leaf())
	t.move(right, 0, n, fanout/2, fanout-fanout/2)
	n.parent.sizes[n.slot] = n.under(n.count)
	t.adopt(n.parent, n.slot+1, right)
}

// refill joins a node to a neighbour, or evens the two out. It returns their parent.
func (t *tree) refill(n *node) *node {
	parent, slot := n.parent, max(n.slot, 1)
	left, right := parent.children[slot-1], parent.children[slot]
	total := left.count + right.count
	switch half := total / 2; {
	case total <= fill:
		t.move(left, left.count, right, 0, right.count)
		parent.close(slot, 1)
		t.freeNode(right)
	case left.count < half:
		t.move(left, left.count, right, 0, half-left.count)
		t.describe(right)
	default:
		t.move(right, 0, left, half, left.count-half)
		t.describe(right)
	}
	parent.sizes[left.slot] = left.under(left.count)
	return parent
}

// move takes count entries from one node to another.
func (t *tree) move(to *node, at int32, from *node, start, count int32) {
	to.open(at, count)
	copyEntries(to, at, from, start, count)
	from.close(start, count)
	if to.leaf() {
		for _, row := range to.rows[at : at+count] {
			*t.leaf(row) = to.number
		}
	}
}

func (t *tree) adopt(parent *node, slot int32, child *node) {
	parent.open(slot, 1)
	parent.children[slot], child.parent, child.slot = child, parent, slot
	t.describe(child)
}

// describe sets a node's size and bound in its parent.
func (t *tree) describe(n *node) {
	parent := n.parent
	parent.sizes[n.slot], parent.scores[n.slot] = n.under(n.count), n.scores[0]
	if n.leaf() {
		parent.keys[n.slot] = string(t.key(n.rows[0]))
	} else {
		parent.keys[n.slot] = n.keys[0]
	}
}
