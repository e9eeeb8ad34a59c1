package scene

import (
	"maps"
	"slices"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
	"moudserver/runtime/tree"
)

// A node is the scripts' side of an instance. It is made on first use.
type node struct {
	*tree.Instance
	scene   *Scene
	object  vm.Value
	signals map[signalKey]*script.Signal
	remote  *remote // for a Remote or RemoteFunction, once it is used

	adding      int              // calls of add that are under way
	unannounced []*tree.Instance // the children that have come or been renamed meanwhile
}

var instanceClass = vm.NewClass[*node](string(tree.TypeInstance))

func (s *Scene) node(i *tree.Instance) *node {
	n, ok := i.Watcher.(*node)
	if !ok {
		n = &node{Instance: i, scene: s}
		i.Watcher = n
	}
	return n
}

// wrap returns the one script value of an instance, or nil for nil.
func (s *Scene) wrap(i *tree.Instance) vm.Value {
	if i == nil {
		return vm.Nil
	}
	n := s.node(i)
	if n.object.IsNil() {
		n.object = instanceClass.New(n)
	}
	return n.object
}

// CheckInstance returns argument at, an instance that has not been destroyed.
func CheckInstance(t *vm.Thread, at int) *tree.Instance {
	return instanceClass.Check(t, at).alive(t).Instance
}

func (n *node) alive(t *vm.Thread) *node {
	if n.Destroyed() {
		t.Errorf("%s has been destroyed", n.describe())
	}
	n.checkCurrent(t)
	return n
}

// checkCurrent raises for an instance that a test has kept across a reload.
func (n *node) checkCurrent(t *vm.Thread) {
	if n.scene.stage.Dropped() {
		t.Errorf("%s is from before a reload; find it again", n.describe())
	}
}

func (n *node) describe() string {
	if n.Name() == n.Class().Name {
		return "this " + n.Name()
	}
	return n.Class().Name + " '" + n.Name() + "'"
}

// A member is a field, event, property or method that instances of a class have.
type member struct {
	get    func(n *node) vm.Value
	set    func(t *vm.Thread, n *node, v vm.Value) // nil if it is read-only
	method vm.Value                                // in place of both
}

// members holds each class's own and inherited members. It is filled during init.
var members = func() map[*tree.Class]map[string]member {
	all := map[*tree.Class]map[string]member{}
	for _, name := range tree.ClassNames() {
		all[tree.ClassNamed(name)] = map[string]member{}
	}
	return all
}()

// Members lists, for tools, the own and inherited members of a class of instances.
func Members(class *tree.Class) (list []vm.Member) {
	for name, m := range members[class] {
		list = append(list, vm.Member{Name: name, Method: m.get == nil, Writable: m.set != nil})
	}
	return list
}

func addMember(base *tree.Class, name string, m member) {
	for class, own := range members {
		if class.IsA(base) {
			own[name] = m
		}
	}
}

func addMethod(base *tree.Class, name string, f func(t *vm.Thread, n *node) int) {
	addMember(base, name, member{method: vm.NewFunc(name, func(t *vm.Thread) int {
		n, ok := instanceClass.From(t.Arg(1))
		if !ok || !n.IsA(base) {
			t.Errorf("expected ':' not '.' calling member function %s of %s", name, base.Name)
		}
		return f(t, n.alive(t))
	})})
}

func init() {
	for class, own := range members {
		for _, p := range class.Properties {
			m := member{get: func(n *node) vm.Value { return n.scene.fromTree(n.Get(p)) }}
			if !p.ReadOnly {
				m.set = func(t *vm.Thread, n *node, v vm.Value) { n.Set(p, checkProperty(t, class, p, v)) }
			}
			own[p.Name] = m
		}
	}
	addMember(tree.AnyInstance, "className", member{get: func(n *node) vm.Value { return vm.String(n.Class().Name) }})
	addMember(tree.AnyInstance, "parent", member{
		get: func(n *node) vm.Value { return n.scene.wrap(n.Parent()) },
		set: func(t *vm.Thread, n *node, v vm.Value) {
			parent, ok := instanceClass.From(v)
			if !ok {
				t.Errorf("parent takes Instance, got %s; destroy() removes an instance", v.TypeName())
			}
			script.Check(t, n.SetParent(parent.alive(t).Instance))
		},
	})
	instanceClass.Meta("__index", readMember).Meta("__newindex", writeMember).Meta("__tostring", func(t *vm.Thread) int {
		return t.Return(vm.String(instanceClass.Check(t, 1).Name()))
	})
}

// checkProperty returns what a property will hold when a script gives it v.
func checkProperty(t *vm.Thread, class *tree.Class, p *tree.Property, v vm.Value) tree.Value {
	if p.Type == tree.TypeBool {
		return tree.Bool(v.Truthy())
	}
	given, ok := toTree(t, v)
	if !ok {
		t.Errorf("%s.%v", class.Name, p.WrongType(v.TypeName()))
	}
	held, err := p.Accept(given)
	if err != nil {
		t.Errorf("%s.%v", class.Name, err)
	}
	return held
}

// readMember looks for a field, event or property, then a child, then a method.
func readMember(t *vm.Thread) int {
	n := instanceClass.Check(t, 1).alive(t)
	name, _ := t.Arg(2).Str()
	m, known := members[n.Class()][name]
	if m.get != nil {
		return t.Return(m.get(n))
	}
	if child := n.Find(name); child != nil && (!known || !namedByPlayer(child)) {
		return t.Return(n.scene.wrap(child))
	}
	if !known {
		n.noMember(t, t.Arg(2))
	}
	return t.Return(m.method)
}

// namedByPlayer reports whether an instance has a name that a player chose,
// which must not be able to hide a method from the game's scripts.
func namedByPlayer(i *tree.Instance) bool {
	return i.Class() == tree.Character || i.Class() == tree.Leaderstats
}

func writeMember(t *vm.Thread) int {
	n := instanceClass.Check(t, 1).alive(t)
	name, _ := t.Arg(2).Str()
	switch m, known := members[n.Class()][name]; {
	case m.set != nil:
		m.set(t, n, t.Arg(3))
	case known:
		t.Errorf("%s.%s is read-only", n.Class().Name, name)
	case n.Find(name) != nil:
		t.Errorf("'%s' is a child of %s, and cannot be assigned; set one of its properties", name, n.describe())
	default:
		n.noMember(t, t.Arg(2))
	}
	return 0
}

func (n *node) noMember(t *vm.Thread, key vm.Value) {
	const mostChildren = 100 // to look through for the name that was meant
	names := slices.Collect(maps.Keys(members[n.Class()]))
	most := len(names) + mostChildren
	for child := range n.Children() {
		if names = append(names, child.Name()); len(names) == most {
			break
		}
	}
	t.NoMember(n.Class().Name+" '"+n.Name()+"'", key, names)
}
