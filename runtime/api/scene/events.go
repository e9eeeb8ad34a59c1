package scene

import (
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
	"moudserver/runtime/tree"
)

// A signalKey names one of an instance's signals.
type signalKey struct {
	event string
	about string // a property, attribute, child or tag, for signals that have one each
}

// The events that a script reads as members.
var (
	onChanged            = event(tree.AnyInstance, "changed")
	onAttributeChanged   = event(tree.AnyInstance, "attributeChanged")
	onChildAdded         = event(tree.AnyInstance, "childAdded")
	onDescendantAdded    = event(tree.AnyInstance, "descendantAdded")
	onDescendantRemoving = event(tree.AnyInstance, "descendantRemoving")
	onDestroying         = event(tree.AnyInstance, "destroying")
	onAncestryChanged    = event(tree.AnyInstance, "ancestryChanged")
	onTouched            = event(tree.Part, touchedName)
	onTouchEnded         = event(tree.Part, touchEndedName)
	onDied               = event(tree.Humanoid, "died")
	onActivated          = event(tree.TextButton, "activated")
	onSubmitted          = event(tree.TextBox, "submitted")
	onServerPlayer       = event(tree.Remote, "onServerPlayer")
	onServer             = event(tree.Remote, "onServer")
)

const (
	touchedName    = "touched"
	touchEndedName = "touchEnded"
	childNamed     = "onChild" // a child has come to have a name
)

func event(base *tree.Class, name string) signalKey {
	key := signalKey{event: name}
	addMember(base, name, member{get: func(n *node) vm.Value { return n.signal(key).Value() }})
	return key
}

func (n *node) signal(key signalKey) *script.Signal {
	signal := n.signals[key]
	if signal == nil {
		if n.signals == nil {
			n.signals = map[signalKey]*script.Signal{}
		}
		signal = n.scene.env.NewSignal(key.event)
		if key.event == touchedName || key.event == touchEndedName {
			signal.Connected = n.ListenForTouches
		}
		n.signals[key] = signal
	}
	return signal
}

func init() {
	addMethod(tree.AnyInstance, "getPropertyChangedSignal", func(t *vm.Thread, n *node) int {
		name := t.CheckString(2)
		if name != "parent" && n.Class().Property(name) == nil {
			noProperty(t, n.Class(), name)
		}
		return t.Return(n.signal(signalKey{onChanged.event, name}).Value())
	})
	addMethod(tree.AnyInstance, "getAttributeChangedSignal", func(t *vm.Thread, n *node) int {
		name := t.CheckString(2)
		script.Check(t, tree.CheckAttributeName(name))
		return t.Return(n.signal(signalKey{onAttributeChanged.event, name}).Value())
	})
	addMethod(tree.AnyInstance, "waitForChild", func(t *vm.Thread, n *node) int {
		name := t.CheckString(2)
		if child := n.Find(name); child != nil {
			return t.Return(n.scene.wrap(child))
		}
		key, child := signalKey{childNamed, name}, vm.Nil
		if woken := n.signal(key).Wait(t, script.OptSeconds(t, 3, script.Forever)); len(woken) > 0 {
			child = woken[0]
		}
		if n.signals[key].Count() == 0 {
			delete(n.signals, key)
		}
		return t.Return(child)
	})
	addMethod(tree.AnyInstance, "onChild", func(t *vm.Thread, n *node) int {
		name, handler := t.CheckString(2), t.CheckFunction(3)
		arrival := n.signal(signalKey{childNamed, name}).Value()
		connection := t.Call1(t.Index(arrival, vm.String("connect")), arrival, handler)
		if child := n.Find(name); child != nil {
			n.scene.env.Spawn(handler, n.scene.wrap(child))
		}
		return t.Return(connection)
	})
}

// Notify passes what happens in the tree on to the scripts' handlers.
func (n *node) Notify(e tree.Event) {
	switch e.Kind {
	case tree.Changed:
		n.fireChange(onChanged, e.Name)
		if n.Class() == tree.Humanoid && e.Name == tree.PropHealth.Name && n.Number(tree.PropHealth) == 0 {
			n.die()
		}
	case tree.AttributeChanged:
		n.fireChange(onAttributeChanged, e.Name)
	case tree.ChildAdded:
		n.fireWith(onChildAdded, e.Subject)
		n.announceChild(e.Subject)
	case tree.ChildRenamed:
		n.announceChild(e.Subject)
	case tree.DescendantAdded:
		n.fireWith(onDescendantAdded, e.Subject)
	case tree.DescendantRemoving:
		n.fireWith(onDescendantRemoving, e.Subject)
	case tree.Destroying:
		n.fireWith(onDestroying, e.Subject)
	case tree.AncestryChanged:
		if signal := n.signals[onAncestryChanged]; signal.Count() > 0 {
			signal.Fire(n.scene.wrap(e.Subject), n.scene.wrap(e.Parent))
		}
	case tree.Touched:
		n.fireTouch(onTouched, e.Subject)
	case tree.TouchEnded:
		n.fireTouch(onTouchEnded, e.Subject)
	case tree.Destroyed:
		n.forget()
	}
}

func (n *node) fireWith(key signalKey, subject *tree.Instance) {
	if signal := n.signals[key]; signal.Count() > 0 && !subject.Destroyed() {
		signal.Fire(n.scene.wrap(subject))
	}
}

func (n *node) fireChange(key signalKey, name string) {
	if signal := n.signals[key]; signal.Count() > 0 {
		signal.Fire(vm.String(name))
	}
	n.signals[signalKey{key.event, name}].Fire()
}

// announceChild wakes those who wait for a child of this name. While add is still
// giving a child its properties, they are woken afterwards.
func (n *node) announceChild(child *tree.Instance) {
	if n.adding > 0 {
		n.unannounced = append(n.unannounced, child)
	} else if child.Parent() == n.Instance {
		n.fireWith(signalKey{childNamed, child.Name()}, child)
	}
}

// fireTouch counts a touch by a body as an event of its player's.
func (n *node) fireTouch(key signalKey, other *tree.Instance) {
	if n.signals[key].Count() == 0 {
		return
	}
	p := n.scene.stage.Owner(other)
	if p == nil {
		p = n.scene.stage.Owner(n.Instance)
	}
	if p == nil {
		n.fireWith(key, other)
	} else {
		p.RunInOrder(func() { n.fireWith(key, other) })
	}
}

func (n *node) die() {
	if p := n.scene.stage.Owner(n.Instance); p != nil {
		p.ScheduleRespawn()
	}
	n.signals[onDied].Fire()
}

// forget disconnects a destroyed instance's handlers.
func (n *node) forget() {
	if n.Class() == tree.Character {
		if p := n.scene.stage.Owner(n.Instance); p != nil {
			p.BodyDestroyed(n.Instance)
		}
	}
	for _, signal := range n.signals {
		signal.DisconnectAll()
	}
	n.signals, n.remote = nil, nil
}
