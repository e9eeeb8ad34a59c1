package tree

import (
	"iter"
	"slices"
	"strings"
)

// An Instance is one node of a tree.
type Instance struct {
	// Watcher, if set, is notified of what happens to the instance.
	Watcher Watcher

	tree    *Tree
	class   *Class
	name    string
	created uint64 // the tree's clock when it was made
	order   uint64 // and when it was given its parent
	life    life
	// active is false inside a container whose contents are not drawn or touched.
	active     bool
	searches   uint8 // how often Find has scanned many children
	movedIndex int32 // for space.moved
	depth      int32
	childCount int32

	parent, first, last, prev, next *Instance
	byName                          *nameIndex // nil until many children are searched often

	slots      []Value // nil for a default
	attributes attributes
	tags       []string
	referrers  set // those with a property that holds this instance

	replica *replica // nil if no player is sent it
	shape   *shape   // for parts that the space knows
}

type life uint8

const (
	alive life = iota
	dying
	dead
)

// Draft returns an instance that is in no tree and raises no events, to be
// given properties and children, and then a parent with SetParent.
func (t *Tree) Draft(class *Class, name string) *Instance {
	return &Instance{tree: t, class: class, name: name, created: t.nextOrder()}
}

func (i *Instance) Class() *Class         { return i.class }
func (i *Instance) Name() string          { return i.name }
func (i *Instance) IsA(class *Class) bool { return i.class.IsA(class) }

func (i *Instance) creationOrder() uint64 { return i.created }
func (i *Instance) dirtyIndex() *int32    { return &i.movedIndex }

// Parent returns nil for the world, a player's gui and what has been destroyed.
func (i *Instance) Parent() *Instance { return i.parent }

// Destroyed reports whether Destroy has finished with the instance.
func (i *Instance) Destroyed() bool { return i.life == dead }

// FullName joins the names from the root down with dots.
func (i *Instance) FullName() string {
	var names []string
	for ; i != nil; i = i.parent {
		names = append(names, i.name)
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}

// Children visits the children in the order they were added. The tree must not
// change meanwhile.
func (i *Instance) Children() iter.Seq[*Instance] {
	return func(yield func(*Instance) bool) {
		for child := i.first; child != nil && yield(child); child = child.next {
		}
	}
}

// Descendants visits everything below i, each parent before its children. The
// tree must not change meanwhile.
func (i *Instance) Descendants() iter.Seq[*Instance] {
	return func(yield func(*Instance) bool) {
		for at := i.first; at != nil && yield(at); at = at.following(i) {
		}
	}
}

// subtree visits i and then its descendants.
func (i *Instance) subtree() iter.Seq[*Instance] {
	return func(yield func(*Instance) bool) {
		for at := i; at != nil && yield(at); at = at.following(i) {
		}
	}
}

// subtreeList lists i and then its descendants, for a walk during which they may change.
func (i *Instance) subtreeList() []*Instance {
	list := make([]*Instance, 0, 1+i.childCount)
	for at := range i.subtree() {
		list = append(grow(list, 1), at)
	}
	return list
}

// following returns the instance after i in a walk of root's subtree.
func (i *Instance) following(root *Instance) *Instance {
	if i.first != nil {
		return i.first
	}
	for ; i != root; i = i.parent {
		if i.next != nil {
			return i.next
		}
	}
	return nil
}

// Ancestors visits the parent, then its parent, up to the root.
func (i *Instance) Ancestors() iter.Seq[*Instance] {
	return func(yield func(*Instance) bool) {
		for at := i.parent; at != nil && yield(at); at = at.parent {
		}
	}
}

// IsDescendantOf reports whether ancestor is above i.
func (i *Instance) IsDescendantOf(ancestor *Instance) bool {
	for at := range i.Ancestors() {
		if at == ancestor {
			return true
		}
	}
	return false
}

// Nearest returns i or its nearest ancestor of a class, or nil.
func (i *Instance) Nearest(class *Class) *Instance {
	for i != nil && !i.IsA(class) {
		i = i.parent
	}
	return i
}

// link makes i the last child of parent.
func (i *Instance) link(parent *Instance) {
	i.parent, i.prev, i.order = parent, parent.last, i.tree.nextOrder()
	if parent.last == nil {
		parent.first = i
	} else {
		parent.last.next = i
	}
	parent.last = i
	parent.childCount++
}

// unlink takes i out of its parent's children.
func (i *Instance) unlink() {
	parent := i.parent
	if i.prev == nil {
		parent.first = i.next
	} else {
		i.prev.next = i.next
	}
	if i.next == nil {
		parent.last = i.prev
	} else {
		i.next.prev = i.prev
	}
	parent.childCount--
	if parent.byName.holds(i) {
		parent.byName.entries.Delete(i.entry())
	}
	i.parent, i.prev, i.next = nil, nil, nil
}
