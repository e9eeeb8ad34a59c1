package goclient

import (
	"fmt"
	"iter"
	"slices"

	"moudserver/internal/jsontext"
)

// A Tree is a client's copy of the world.
type Tree struct {
	World *Instance // nil before the first snapshot
	byID  map[uint64]*Instance
}

// An Instance is one node of a Tree.
type Instance struct {
	ID       uint64
	Class    string
	Props    map[string]jsontext.Value // those at their default may be absent
	Parent   *Instance
	Children []*Instance
}

// Name returns the instance's name.
func (i *Instance) Name() string {
	if name, ok := i.Props["name"].Str(); ok {
		return name
	}
	return i.Class
}

// Descendants visits everything below the instance, parents first.
func (i *Instance) Descendants() iter.Seq[*Instance] {
	return func(yield func(*Instance) bool) { i.walk(yield) }
}

func (i *Instance) walk(yield func(*Instance) bool) bool {
	for _, child := range i.Children {
		if !yield(child) || !child.walk(yield) {
			return false
		}
	}
	return true
}

// Find returns the first instance with a name, or nil.
func (t *Tree) Find(name string) *Instance {
	for i := range t.World.Descendants() {
		if i.Name() == name {
			return i
		}
	}
	return nil
}

// Apply makes the changes in a snapshot or a patch, and ignores other frames.
func (t *Tree) Apply(frame Frame) error {
	if frame.Type == "snapshot" {
		t.World = &Instance{ID: 1, Class: "Spatial", Props: map[string]jsontext.Value{"name": jsontext.String("World")}}
		t.byID = map[uint64]*Instance{1: t.World}
	} else if frame.Type != "patch" {
		return nil
	}
	s := jsontext.NewScanner(frame.Ops)
	for s.Enter(); s.More(); {
		if op := s.Value(); s.Err() == nil && !t.apply(op.Items()) {
			return fmt.Errorf("the server sent an operation that does not fit the tree: %.200s", op)
		}
	}
	return s.End()
}

var opLengths = map[string]int{"add": 5, "set": 3, "move": 3, "del": 2}

func (t *Tree) apply(op []jsontext.Value) bool {
	if len(op) == 0 {
		return false
	}
	verb, _ := op[0].Str()
	if len(op) != opLengths[verb] {
		return false
	}
	id := idOf(op[1])
	if verb == "add" {
		class, _ := op[3].Str()
		t.byID[id] = &Instance{ID: id, Class: class, Props: map[string]jsontext.Value{}}
	}
	i := t.byID[id]
	if i == nil {
		return false
	}
	for name, v := range op[len(op)-1].Fields() {
		i.Props[name] = v
	}
	switch verb {
	case "add", "move":
		i.moveTo(t.byID[idOf(op[2])])
		return i.Parent != nil
	case "del":
		i.moveTo(nil)
		delete(t.byID, id)
		for gone := range i.Descendants() {
			delete(t.byID, gone.ID)
		}
	}
	return true
}

func (i *Instance) moveTo(parent *Instance) {
	if i.Parent != nil {
		i.Parent.Children = slices.DeleteFunc(i.Parent.Children, func(child *Instance) bool { return child == i })
	}
	if i.Parent = parent; parent != nil {
		parent.Children = append(parent.Children, i)
	}
}

func idOf(v jsontext.Value) uint64 {
	id, _ := v.Number()
	return uint64(id)
}
