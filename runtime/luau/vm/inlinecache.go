package vm

import (
	lua "github.com/Shopify/go-lua"

	"moudserver/runtime/luau/compile"
)

// An inlineCache is the helper for one function's uses of one constant key, as in
// a.b and a:b(). It caches the key's slot among a table's fields, which is the same
// for tables that were built alike.
type inlineCache struct {
	native
	name Name
	slot int
	slow lua.Function
}

func newInlineCache(name Name) Value {
	c := &inlineCache{name: name}
	c.helper, c.Function, c.slow = true, c.fastPath, adapt(c.slowPath)
	return tagged(nativeTag, &c.native)
}

// fastPath reads a table's own field, or replaces the value in the cached slot. It
// neither calls nor raises, so it can skip adapt once the callInfo has its Lua half.
func (c *inlineCache) fastPath(l *lua.State) int {
	t := threadOf(l)
	ci := t.callInfo.previous
	script := ci.luaCallInfo
	switch i := script.code[script.savedPC]; {
	case t.callInfo.luaCallInfo == nil: // the slow path allocates it
	case i.Op() == compile.OpGetTable:
		if table, ok := script.frame[i.B()].Table(); ok {
			if v := c.find(table); !v.IsNil() || table.meta == nil {
				script.frame[i.A()] = v
				script.savedPC++
				return 0
			}
		}
	case i.Op() == compile.OpSetTable:
		if table, ok := script.frame[i.A()].Table(); ok && table.mode == 0 && c.hits(table) && !table.fields[c.slot].Value.IsNil() {
			table.fields[c.slot].Value = t.operand(ci, i.C())
			script.savedPC++
			return 0
		}
	}
	return c.slow(l)
}

// hits reports whether table has the key in the cached slot.
func (c *inlineCache) hits(table *Table) bool {
	return uint(c.slot) < uint(len(table.fields)) && table.fields[c.slot].Name.Is(c.name)
}

// find returns the table's own value.
func (c *inlineCache) find(table *Table) Value {
	if !c.hits(table) {
		if table.beforeRead(); table.hash != nil {
			return table.hash[c.name.Value()]
		}
		slot := table.slotOf(c.name.String())
		if slot < 0 {
			return Nil
		}
		c.slot = slot
	}
	return table.fields[c.slot].Value
}

// slowPath handles every case.
func (c *inlineCache) slowPath(t *Thread) int {
	ci, script, i := t.takeInstruction()
	if i.Op() == compile.OpSetTable {
		c.set(t, script.frame[i.A()], t.operand(ci, i.C()))
		return 0
	}
	object := script.frame[i.B()]
	v := c.get(t, object)
	if script.frame[i.A()] = v; i.Op() == compile.OpSelf {
		script.frame[i.A()+1] = object
	}
	return len(t.Args()) // see compile.Field
}

// get is Index, with short cuts for classes and for chains of tables.
func (c *inlineCache) get(t *Thread, object Value) Value {
	key := c.name.Value()
	if class, top := object.class(), t.top; class != nil && len(t.Args()) == 0 {
		t.Return(object, key) // as the arguments of the running helper
		class.index(t)
		v := t.stack[t.top-1]
		t.top = top
		return v
	}
	table, ok := object.Table()
	if !ok {
		table, ok = t.Metamethod(object, nameIndex).Table()
	}
	for n := 0; ok && n < maxChain; n++ {
		if v := c.find(table); !v.IsNil() || table.meta == nil {
			return v
		}
		table, ok = table.meta.named(nameIndex).Table()
	}
	return t.Index(object, key)
}

// set is SetIndex.
func (c *inlineCache) set(t *Thread, object, v Value) {
	table, ok := object.Table()
	if !ok || table.Frozen() || table.meta != nil && !table.meta.named(nameNewIndex).IsNil() {
		t.SetIndex(object, c.name.Value(), v)
		return
	}
	table.beforeWrite()
	if table.setKey(c.name.Value(), v); table.hash == nil {
		c.find(table) // for the slot, so that the next write takes the fast path
	}
}
