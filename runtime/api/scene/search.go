package scene

import (
	"iter"
	"slices"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
	"moudserver/runtime/tree"
)

// A filter picks instances, by the arguments of the running method.
type filter func(t *vm.Thread) func(*tree.Instance) bool

func byName(t *vm.Thread) func(*tree.Instance) bool {
	name := t.CheckString(2)
	return func(i *tree.Instance) bool { return i.Name() == name }
}

func byClass(t *vm.Thread) func(*tree.Instance) bool {
	class := checkClass(t, 2)
	return func(i *tree.Instance) bool { return i.IsA(class) }
}

func byOptionalClass(t *vm.Thread) func(*tree.Instance) bool {
	if t.Arg(2).IsNil() {
		return everything
	}
	return byClass(t)
}

func everything(*tree.Instance) bool { return true }

// A relation visits an instance's children, descendants or ancestors.
type relation func(*tree.Instance) iter.Seq[*tree.Instance]

// selected visits the descendants of root that the running method's selector picks.
func selected(t *vm.Thread, root *tree.Instance) iter.Seq[*tree.Instance] {
	text := t.CheckString(2)
	selector, err := tree.ParseSelector(text)
	script.Check(t, err)
	return func(yield func(*tree.Instance) bool) {
		for i, picked := range selector.Below(root) {
			if t.Charge(len(text)); picked && !yield(i) {
				return
			}
		}
	}
}

func (s *Scene) first(t *vm.Thread, among iter.Seq[*tree.Instance], match func(*tree.Instance) bool) vm.Value {
	for i := range among {
		if t.Poll(); match(i) {
			return s.wrap(i)
		}
	}
	return vm.Nil
}

func (s *Scene) list(t *vm.Thread, among iter.Seq[*tree.Instance], match func(*tree.Instance) bool) vm.Value {
	var items []vm.Value
	for i := range among {
		if t.Poll(); match(i) {
			items = append(items, s.wrap(i))
		}
	}
	return vm.NewList(items).Value()
}

func addFinder(name string, among relation, by filter) {
	addMethod(tree.AnyInstance, name, func(t *vm.Thread, n *node) int {
		return t.Return(n.scene.first(t, among(n.Instance), by(t)))
	})
}

func addLister(name string, among relation, by filter) {
	addMethod(tree.AnyInstance, name, func(t *vm.Thread, n *node) int {
		return t.Return(n.scene.list(t, among(n.Instance), by(t)))
	})
}

// The methods that look around the tree.
func init() {
	children, descendants, ancestors := (*tree.Instance).Children, (*tree.Instance).Descendants, (*tree.Instance).Ancestors
	addLister("children", children, byOptionalClass)
	addLister("childrenOfClass", children, byClass)
	addLister("descendants", descendants, byOptionalClass)
	addFinder("findFirstDescendant", descendants, byName)
	addFinder("firstAncestor", ancestors, byName)
	addFinder("firstAncestorOfClass", ancestors, byClass)

	addMethod(tree.AnyInstance, "find", func(t *vm.Thread, n *node) int {
		return t.Return(n.scene.wrap(n.Find(t.CheckString(2))))
	})
	addMethod(tree.AnyInstance, "firstChildOfClass", func(t *vm.Thread, n *node) int {
		among := n.Children()
		if t.Arg(3).Truthy() {
			among = n.Descendants()
		}
		return t.Return(n.scene.first(t, among, byClass(t)))
	})
	addMethod(tree.AnyInstance, "byTag", func(t *vm.Thread, n *node) int {
		tagged := slices.Values(n.scene.stage.Tree.Tagged(checkTag(t, 2)))
		return t.Return(n.scene.list(t, tagged, func(i *tree.Instance) bool { return i.IsDescendantOf(n.Instance) }))
	})
	addMethod(tree.AnyInstance, "query", func(t *vm.Thread, n *node) int {
		return t.Return(n.scene.list(t, selected(t, n.Instance), everything))
	})
	addMethod(tree.AnyInstance, "queryFirst", func(t *vm.Thread, n *node) int {
		return t.Return(n.scene.first(t, selected(t, n.Instance), everything))
	})
	addMethod(tree.AnyInstance, "values", func(t *vm.Thread, n *node) int {
		values := vm.NewTable(0, 0)
		for child := range n.Children() {
			if t.Poll(); child.IsA(tree.ValueBase) && values.Field(child.Name()).IsNil() {
				values.SetField(child.Name(), n.scene.fromTree(child.Get(child.Class().Property("value"))))
			}
		}
		return t.Return(values.Value())
	})
	addMethod(tree.AnyInstance, "isA", func(t *vm.Thread, n *node) int {
		return t.Return(vm.Bool(n.IsA(checkClass(t, 2))))
	})
	addMethod(tree.AnyInstance, "isDescendantOf", func(t *vm.Thread, n *node) int {
		return t.Return(vm.Bool(n.IsDescendantOf(CheckInstance(t, 2))))
	})
	addMethod(tree.AnyInstance, "isAncestorOf", func(t *vm.Thread, n *node) int {
		return t.Return(vm.Bool(CheckInstance(t, 2).IsDescendantOf(n.Instance)))
	})
	addMethod(tree.AnyInstance, "getFullName", func(t *vm.Thread, n *node) int {
		return t.Return(vm.String(n.FullName()))
	})
}
