package tree

import (
	"fmt"
	"slices"
)

// MaxDepth is how many ancestors an instance may have.
const MaxDepth = 200

// Add makes a child, named after its class.
func (i *Instance) Add(class *Class) (*Instance, error) {
	child := i.tree.Draft(class, class.Name)
	if err := i.canHold(child); err != nil {
		return nil, err
	}
	child.insert(i)
	return child, nil
}

// DraftChild adds a child to a draft.
func (i *Instance) DraftChild(class *Class, name string) *Instance {
	child := i.tree.Draft(class, name)
	child.link(i)
	return child
}

func (i *Instance) isRoot() bool { return i == i.tree.world || i.class == PlayerGui }

// canHold says why a subtree cannot go under i.
func (i *Instance) canHold(subtree *Instance) error {
	if i.life != alive {
		return fmt.Errorf("%s is being destroyed, and takes no children", i.name)
	}
	if i.depth+1+subtree.height() > MaxDepth {
		return fmt.Errorf("instances cannot be nested more than %d deep", MaxDepth)
	}
	return nil
}

func (i *Instance) height() (levels int32) {
	for child := range i.Children() {
		levels = max(levels, 1+child.height())
	}
	return levels
}

// insert puts a draft under a parent that can hold it, and notifies the watchers.
func (i *Instance) insert(parent *Instance) {
	i.attach(parent)
	parent.notify(Event{Kind: ChildAdded, Subject: i})
	if i.first == nil {
		parent.notifyUp(Event{Kind: DescendantAdded, Subject: i})
		return
	}
	notifyEach(i.subtreeList(), DescendantAdded, parent.ancestryExcept(nil))
}

// notifyEach tells each listener of each subject that is still there.
func notifyEach(subjects []*Instance, kind EventKind, listeners []*Instance) {
	for _, subject := range subjects {
		for _, listener := range listeners {
			if !subject.Destroyed() {
				listener.notify(Event{Kind: kind, Subject: subject})
			}
		}
	}
}

// SetParent moves i to the end of parent's children. It keeps its cframe, which
// is relative to the parent.
func (i *Instance) SetParent(parent *Instance) error {
	if parent == i.parent {
		return nil
	}
	if err := i.canMove(parent); err != nil {
		return err
	}
	if i.parent == nil {
		i.insert(parent)
		return nil
	}
	notifyEach(i.subtreeList(), DescendantRemoving, i.parent.ancestryExcept(parent))
	if err := i.canMove(parent); err != nil { // watchers may have changed anything
		return err
	}

	if parent.Audience() != i.Audience() {
		i.notifyRetire()
	}
	gained := parent.ancestryExcept(i.parent)
	i.unlink()
	i.attach(parent)
	moved := i.subtreeList()
	parent.notify(Event{Kind: ChildAdded, Subject: i})
	notifyEach(moved, DescendantAdded, gained)
	i.notify(Event{Kind: Changed, Name: "parent"})
	for _, at := range moved {
		at.notify(Event{Kind: AncestryChanged, Subject: i, Parent: parent})
	}
	return nil
}

func (i *Instance) canMove(parent *Instance) error {
	switch {
	case i.isRoot():
		return fmt.Errorf("%s cannot be moved", i.name)
	case i.life != alive:
		return fmt.Errorf("%s is being destroyed, and cannot be moved", i.name)
	case parent == i || parent.IsDescendantOf(i):
		return fmt.Errorf("%s cannot be put inside itself", i.name)
	}
	return parent.canHold(i)
}

// ancestryExcept returns i and its ancestors, less other and its ancestors.
func (i *Instance) ancestryExcept(other *Instance) (chain []*Instance) {
	for i != nil && i != other {
		if other != nil && other.depth > i.depth {
			other = other.parent
			continue
		}
		chain = append(chain, i)
		i = i.parent
	}
	return chain
}

// attach links i under parent, and applies the containers' rules to its subtree.
func (i *Instance) attach(parent *Instance) {
	i.link(parent)
	i.mark(changedParent)
	if parent.class == Leaderstats && parent.parent != nil {
		parent.setAudience(parent.parent.Audience())
	}
	for at := range i.subtree() {
		at.depth = at.parent.depth + 1
		audience := at.parent.Audience()
		// Leaderstats are sent from their first child on, so that a game without
		// them does not tell every player of every other.
		if at.class.hides || at.class == Leaderstats && at.first == nil {
			audience = nil
		}
		at.setAudience(audience)
		at.setActive(at.parent.active && !at.class.suspends)
	}
}

func (i *Instance) setActive(active bool) {
	i.active = active
	if i.class == SpawnLocation || i.class == Team {
		i.tree.listed.put(i, active)
	}
	i.tree.space.invalidate(i)
}

// Destroy removes i and its descendants for good, last child first.
func (i *Instance) Destroy() error {
	if i.isRoot() {
		return fmt.Errorf("%s cannot be destroyed", i.name)
	}
	i.notifyRetire()
	i.destroy()
	return nil
}

// ClearChildren destroys the children that i has now.
func (i *Instance) ClearChildren() {
	for child := range i.Children() {
		child.notifyRetire()
	}
	i.destroyChildren()
}

func (i *Instance) destroyChildren() {
	if i.first == nil {
		return
	}
	i.byName, i.searches = nil, 0
	for _, child := range slices.Backward(slices.AppendSeq(make([]*Instance, 0, i.childCount), i.Children())) {
		if child.parent == i {
			child.destroy()
		}
	}
}

func (i *Instance) destroy() {
	if i.life != alive {
		return
	}
	i.life = dying
	i.parent.notifyUp(Event{Kind: DescendantRemoving, Subject: i})
	i.destroyChildren()
	i.notify(Event{Kind: Destroying, Subject: i})
	for len(i.tags) > 0 {
		i.RemoveTag(i.tags[len(i.tags)-1])
	}
	i.notifyRetire() // a watcher may have mentioned it meanwhile
	if i.parent != nil {
		i.unlink()
	}
	for at := range i.subtree() { // a child is left if its own destruction led to this one
		at.setAudience(nil)
	}
	i.setActive(false)
	i.notify(Event{Kind: AncestryChanged, Subject: i})

	i.life = dead
	if target := i.referent(); target != nil {
		target.referrers.put(i, false)
	}
	for _, referrer := range i.referrers.sorted() {
		if referrer.referent() == i {
			referrer.Set(referrer.class.reference, nil)
		}
	}
	i.notify(Event{Kind: Destroyed})
}
