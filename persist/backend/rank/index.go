// Package rank keeps the scores of one space in memory, in order, so that a
// key's place and a page of places take logarithmic time.
package rank

import (
	"hash/maphash"

	"moudserver/persist/backend"
)

// emptyBytes is about what an Index takes before it has a row.
const emptyBytes = 32 * shards

// An Index holds scored rows. It has no pointer for each row, so the collector's
// work barely grows with it, and it shares no memory with its callers. It is not
// safe for concurrent use.
type Index struct {
	tree  tree
	table table
}

// New returns an empty index.
func New() *Index {
	x := &Index{tree: tree{records: records{byWidth: map[int][]uint32{}}}, table: table{seed: maphash.MakeSeed()}}
	x.tree.root = x.tree.newNode(true)
	return x
}

// Len returns the number of rows.
func (x *Index) Len() int { return x.tree.size }

// Bytes returns about how much memory the index takes: 55 bytes a row, and its key.
func (x *Index) Bytes() int { return emptyBytes + x.tree.bytes + x.tree.nodeBytes + x.table.bytes }

func (x *Index) find(key string) (id, probe) { return x.table.find(key, &x.tree.records) }

// Get returns the row with this key, which may be Absent.
func (x *Index) Get(key string) backend.Row {
	row, _ := x.find(key)
	if row == 0 {
		return backend.Row{Key: key}
	}
	return backend.Row{Key: key, Score: x.tree.score(row), Rev: x.tree.rev(row)}
}

// Put stores a row's score and revision, or removes its key if it is Absent.
func (x *Index) Put(row backend.Row) {
	t := &x.tree
	switch old, probe := x.find(row.Key); {
	case old == 0 && row.Exists():
		added := t.add(row.Key, row.Score, row.Rev)
		x.table.add(probe, added)
		t.link(added, row.Score, row.Key)
	case old == 0:
	case !row.Exists():
		x.remove(probe, old)
	case t.score(old) == row.Score:
		t.set(old, row.Score, row.Rev)
	default:
		t.unlink(old)
		t.set(old, row.Score, row.Rev)
		t.link(old, row.Score, row.Key)
	}
}

func (x *Index) remove(at probe, row id) {
	t := &x.tree
	t.unlink(row)
	x.table.remove(at)
	if moved := t.remove(row); moved != row {
		x.table.renumber(t.key(row), moved, row)
		leaf := t.leafOf(row)
		leaf.rows[leaf.index(moved)] = row
	}
}
