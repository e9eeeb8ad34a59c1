// Package tree holds a world's instances: their classes, properties, attributes
// and tags, which parts touch, and what each player must be sent to follow along.
//
// A tree and its instances belong to one goroutine at a time. Watchers may
// change the tree while they are notified of a change.
package tree

import "slices"

const worldName = "World"

// A Tree is the world of one generation of scripts.
type Tree struct {
	// OnTag, if set, is called when an instance has gained or lost a tag.
	OnTag func(i *Instance, tag string, added bool)
	// OnChange, if set, is called when Flush or FireTouches has work to do.
	OnChange func()
	// OnRetire, if set, is called before an id that has been mentioned goes out of
	// use. It may call Flush and Snapshot, and must not change the tree.
	OnRetire func()

	world  *Instance
	clock  uint64 // counts creations and attachments, which orders instances
	tagged map[string]set
	listed set // the active SpawnLocations and Teams

	everyone *Audience
	lastID   ID
	replicas idIndex
	changed  []*Audience // those with changes to be sent
	mentions []*replica  // those that messages have named since the last Flush
	snapshot opList      // the last one, from which the next copies what has not changed

	space space
}

// New returns a tree that holds only the world. Its ids follow lastID, so that
// a client's id from an earlier tree never means something else in this one.
func New(lastID ID) *Tree {
	t := &Tree{lastID: max(lastID, WorldID), tagged: map[string]set{}, everyone: &Audience{}}
	t.world = t.Draft(Spatial, worldName)
	t.world.active = true
	t.world.replica = &replica{id: WorldID, instance: t.world, audience: t.everyone, sent: true}
	t.replicas.add(t.world.replica)
	return t
}

// World returns the root, which cannot be moved or destroyed.
func (t *Tree) World() *Instance { return t.world }

// Tagged returns the instances that have a tag, oldest first.
func (t *Tree) Tagged(tag string) []*Instance { return t.tagged[tag].sorted() }

// Active returns the SpawnLocations or the Teams that are in active containers, oldest first.
func (t *Tree) Active(class *Class) []*Instance {
	return slices.DeleteFunc(t.listed.sorted(), func(i *Instance) bool { return i.class != class })
}

func (t *Tree) nextOrder() uint64 {
	t.clock++
	return t.clock
}

func (t *Tree) notifyChange() {
	if t.OnChange != nil {
		t.OnChange()
	}
}

// A Watcher is notified of what happens to one instance.
type Watcher interface {
	Notify(Event)
}

// An Event is something that happened to an instance.
type Event struct {
	Kind    EventKind
	Name    string    // of the property or attribute
	Subject *Instance // the child, descendant, moved ancestor or other part
	Parent  *Instance // for AncestryChanged: the subject's new parent, or nil
}

// An EventKind says what happened.
type EventKind uint8

// The kinds of events.
const (
	Changed EventKind = iota
	AttributeChanged
	ChildAdded
	ChildRenamed
	DescendantAdded
	DescendantRemoving
	Destroying
	AncestryChanged
	Destroyed // the last event of an instance
	Touched
	TouchEnded
)

func (i *Instance) notify(e Event) {
	if i.Watcher != nil {
		i.Watcher.Notify(e)
	}
}

// notifyUp tells i and each of its ancestors.
func (i *Instance) notifyUp(e Event) {
	for ; i != nil; i = i.parent {
		i.notify(e)
	}
}
