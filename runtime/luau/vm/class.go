package vm

import (
	"maps"
	"slices"
	"sync"
)

// A Class exposes Go values of type T to scripts, as userdata.
//
// Declare it as a package-level variable, and add its members in init; members
// that mention the variable would otherwise be an initialization cycle. From
// then on any number of VMs may share it.
type Class[T any] struct {
	class
	members  map[string]*member[T]
	getOther func(t *Thread, self T, key Value) (Value, bool)
	setOther func(t *Thread, self T, key, v Value) bool
}

type class struct {
	name      string
	primitive bool
	meta      *Table // a map, which go-lua reads itself
	index     Func   // what meta has under __index
}

type member[T any] struct {
	method Value
	get    func(t *Thread, self T) Value
	set    func(t *Thread, self T, v Value)
}

// An instance is go-lua's userdata, whose data is its *class, and the Go value.
type instance[T any] struct {
	userData
	value T
}

func (v Value) class() *class {
	if v.tag() != userdataTag {
		return nil
	}
	c, _ := pointee[userData](v).data.(*class)
	return c
}

// NewProxy returns a userdata of no class, as newproxy does. meta may be nil.
func NewProxy(meta *Table) Value {
	return tagged(userdataTag, &userData{metaTable: dispatch, env: meta})
}

// NewClass returns a class with no members. typeof gives its name.
func NewClass[T any](name string) *Class[T] {
	c := &Class[T]{class: class{name: name, meta: newMap(0)}, members: map[string]*member[T]{}}
	c.meta.SetField("__type", String(name))
	c.meta.SetField("__metatable", String("The metatable is locked"))
	c.meta.Freeze()
	registry.Store(name, c.Members)
	return c.Meta("__index", c.read).Meta("__newindex", c.write)
}

// Primitive makes type, like typeof, give the class's name.
func (c *Class[T]) Primitive() *Class[T] {
	c.primitive = true
	return c
}

// Method adds a method. Argument 1 is self, so the script's own start at 2.
func (c *Class[T]) Method(name string, f func(t *Thread, self T) int) *Class[T] {
	return c.Func(name, func(t *Thread) int {
		self, ok := c.From(t.Arg(1))
		if !ok {
			t.Errorf("expected ':' not '.' calling member function %s of %s", name, c.name)
		}
		return f(t, self)
	})
}

// Func adds a member function that checks its own arguments, self included.
func (c *Class[T]) Func(name string, f Func) *Class[T] {
	c.members[name] = &member[T]{method: NewFunc(name, f)}
	return c
}

// Field adds a read-only field.
func (c *Class[T]) Field(name string, get func(t *Thread, self T) Value) *Class[T] {
	return c.Property(name, get, nil)
}

// Property adds a field that scripts may assign. In set, v is also argument 3.
func (c *Class[T]) Property(name string, get func(t *Thread, self T) Value, set func(t *Thread, self T, v Value)) *Class[T] {
	c.members[name] = &member[T]{get: get, set: set}
	return c
}

// Meta sets a metamethod, such as "__add", "__eq" or "__tostring". Setting
// "__index" or "__newindex" replaces the lookup of members.
func (c *Class[T]) Meta(event string, f Func) *Class[T] {
	c.meta.SetField(event, NewFunc(event, f))
	if event == nameIndex.String() {
		c.index = f
	}
	return c
}

// Fallback handles the keys that are not members. Either function may be nil,
// and each reports whether it knew the key; if not, the script gets an error.
func (c *Class[T]) Fallback(get func(t *Thread, self T, key Value) (Value, bool), set func(t *Thread, self T, key, v Value) bool) *Class[T] {
	c.getOther, c.setOther = get, set
	return c
}

// A Member describes a method or a field of a Class.
type Member struct {
	Name     string
	Method   bool
	Writable bool
}

// Members lists the methods and fields, sorted by name.
func (c *Class[T]) Members() []Member {
	var list []Member
	for _, name := range slices.Sorted(maps.Keys(c.members)) {
		m := c.members[name]
		list = append(list, Member{Name: name, Method: m.get == nil, Writable: m.set != nil})
	}
	return list
}

// registry maps the name of each class to its Members method.
var registry sync.Map

// Classes returns the members of every class that has been made, by the class's
// name. It is for tools, which call it once package initialization is over.
func Classes() map[string][]Member {
	all := map[string][]Member{}
	for name, members := range registry.Range {
		all[name.(string)] = members.(func() []Member)()
	}
	return all
}

// New wraps value. Each call gives a distinct userdata, so keep the result
// where scripts should see one identity, as for a table key.
func (c *Class[T]) New(value T) Value {
	return tagged(userdataTag, &instance[T]{userData{metaTable: c.meta, env: c.meta, data: &c.class}, value})
}

// From unwraps v, if it is an instance of c.
func (c *Class[T]) From(v Value) (value T, ok bool) {
	if v.class() != &c.class {
		return value, false
	}
	return pointee[instance[T]](v).value, true
}

// Check unwraps argument n, which must be an instance of c.
func (c *Class[T]) Check(t *Thread, n int) T {
	value, ok := c.From(t.Arg(n))
	if !ok {
		t.TypeError(n, c.name)
	}
	return value
}

func (c *Class[T]) member(key Value) *member[T] {
	name, _ := key.Str()
	return c.members[name]
}

func (c *Class[T]) read(t *Thread) int {
	self, key := c.Check(t, 1), t.Arg(2)
	if m := c.member(key); m != nil {
		if m.get == nil {
			return t.Return(m.method)
		}
		return t.Return(m.get(t, self))
	}
	if c.getOther != nil {
		if v, ok := c.getOther(t, self, key); ok {
			return t.Return(v)
		}
	}
	c.unknown(t, key)
	return 0
}

func (c *Class[T]) write(t *Thread) int {
	self, key, v := c.Check(t, 1), t.Arg(2), t.Arg(3)
	switch m := c.member(key); {
	case m != nil && m.set != nil:
		m.set(t, self, v)
	case m != nil:
		t.Errorf("%s.%s is read-only", c.name, key)
	case c.setOther == nil || !c.setOther(t, self, key, v):
		c.unknown(t, key)
	}
	return 0
}

func (c *Class[T]) unknown(t *Thread, key Value) {
	if c.primitive {
		t.Errorf("%s", cannotIndex(t.Arg(1), key))
	}
	t.NoMember(c.name, key, slices.Collect(maps.Keys(c.members)))
}
