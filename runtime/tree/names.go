package tree

import (
	"strings"

	"github.com/tidwall/btree"
)

const (
	fewChildren = 16 // are always searched one by one
	fewSearches = 8  // of more children cost less than indexing them
)

// A nameIndex finds one of many children. Find brings it up to date, so a child
// that is added and then named is indexed once.
type nameIndex struct {
	entries *btree.BTreeG[named]
	through uint64 // it holds the children up to this order
}

type named struct {
	name  string
	order uint64
	child *Instance
}

func (i *Instance) entry() named { return named{i.name, i.order, i} }

func (a named) less(b named) bool {
	if by := strings.Compare(a.name, b.name); by != 0 {
		return by < 0
	}
	return a.order < b.order
}

// holds reports whether a child is indexed. A nil index holds none.
func (x *nameIndex) holds(child *Instance) bool { return x != nil && child.order <= x.through }

// update indexes the children that parent has gained.
func (x *nameIndex) update(parent *Instance) {
	var oldest *Instance
	for child := parent.last; child != nil && !x.holds(child); child = child.prev {
		oldest = child
	}
	for child := oldest; child != nil; child = child.next {
		x.entries.Set(child.entry())
		x.through = child.order
	}
}

func (x *nameIndex) find(name string) (found *Instance) {
	x.entries.Ascend(named{name: name}, func(first named) bool {
		if first.name == name {
			found = first.child
		}
		return false
	})
	return found
}

// Find returns the first child of that name, or nil.
func (i *Instance) Find(name string) *Instance {
	if i.byName == nil && i.childCount > fewChildren {
		if i.searches++; i.searches > fewSearches {
			i.byName = &nameIndex{entries: btree.NewBTreeGOptions(named.less, btree.Options{NoLocks: true})}
		}
	}
	if i.byName != nil {
		i.byName.update(i)
		return i.byName.find(name)
	}
	found := i.first
	for found != nil && found.name != name {
		found = found.next
	}
	return found
}

func (i *Instance) rename(name string) {
	if name == i.name {
		return
	}
	if i.parent != nil && i.parent.byName.holds(i) {
		i.parent.byName.entries.Delete(i.entry())
		i.parent.byName.entries.Set(named{name, i.order, i})
	}
	i.name = name
	i.mark(changedName)
	i.notify(Event{Kind: Changed, Name: PropName.Name})
	if i.parent != nil {
		i.parent.notify(Event{Kind: ChildRenamed, Subject: i})
	}
}
