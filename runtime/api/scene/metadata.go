package scene

import (
	"slices"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
	"moudserver/runtime/tree"
)

// Attributes.
func init() {
	addMethod(tree.AnyInstance, "setAttribute", func(t *vm.Thread, n *node) int {
		name := t.CheckString(2)
		v, ok := toTree(t, t.Arg(3))
		if !ok {
			t.Errorf("attribute %s cannot hold a %s", name, t.Arg(3).TypeName())
		}
		script.Check(t, n.SetAttribute(name, v))
		return 0
	})
	addMethod(tree.AnyInstance, "getAttribute", func(t *vm.Thread, n *node) int {
		return t.Return(n.scene.fromTree(n.Attribute(t.CheckString(2))))
	})
	addMethod(tree.AnyInstance, "getAttributes", func(t *vm.Thread, n *node) int {
		all := vm.NewTable(0, 0)
		for _, name := range n.AttributeNames() {
			all.SetField(name, n.scene.fromTree(n.Attribute(name)))
		}
		return t.Return(all.Value())
	})
}

func checkTag(t *vm.Thread, at int) string {
	tag := t.CheckString(at)
	script.Check(t, tree.CheckTag(tag))
	return tag
}

var tagsClass = vm.NewClass[struct{}]("Tags")

// Tags, and game.tags.
func init() {
	addMethod(tree.AnyInstance, "addTag", func(t *vm.Thread, n *node) int {
		n.AddTag(checkTag(t, 2))
		return 0
	})
	addMethod(tree.AnyInstance, "removeTag", func(t *vm.Thread, n *node) int {
		n.RemoveTag(checkTag(t, 2))
		return 0
	})
	addMethod(tree.AnyInstance, "hasTag", func(t *vm.Thread, n *node) int {
		return t.Return(vm.Bool(n.HasTag(checkTag(t, 2))))
	})
	addMethod(tree.AnyInstance, "getTags", func(t *vm.Thread, n *node) int {
		tags := vm.NewTable(len(n.Tags()), 0)
		for _, tag := range n.Tags() {
			tags.Append(vm.String(tag))
		}
		return t.Return(tags.Value())
	})

	tagsClass.Method("tagged", func(t *vm.Thread, _ struct{}) int {
		s := Of(t)
		return t.Return(s.list(t, slices.Values(s.stage.Tree.Tagged(checkTag(t, 2))), everything))
	})
	for _, event := range []string{tagAdded, tagRemoved} {
		tagsClass.Method(event, func(t *vm.Thread, _ struct{}) int {
			return t.Return(Of(t).world().signal(signalKey{event, checkTag(t, 2)}).Value())
		})
	}
}

// The signals of game.tags are kept with the world's.
const (
	tagAdded   = "added"
	tagRemoved = "removed"
)

func (s *Scene) tagChanged(i *tree.Instance, tag string, added bool) {
	key := signalKey{tagRemoved, tag}
	if added {
		key.event = tagAdded
	}
	s.world().fireWith(key, i)
}
