package vm

import (
	lua "github.com/Shopify/go-lua"

	"moudserver/runtime/luau/compile"
)

// A site is the helper for one function's uses of one constant key, as in a.b
// and a:b(). It remembers where among a table's fields the key was last found,
// which for tables that were made alike is where it is again.
type site struct {
	native
	name Name
	slot int
	full lua.Function
}

func newSite(name Name) Value {
	s := &site{name: name}
	s.helper, s.Function, s.full = true, s.quick, framed(s.carryOut)
	return tagged(nativeTag, &s.native)
}

// quick reads or changes a field that is where it was last time. It neither
// calls nor raises, and so need not be framed once the call record is whole.
func (s *site) quick(l *lua.State) int {
	t := threadOf(l)
	ci := t.callInfo.previous
	script := ci.luaCallInfo
	switch i := script.code[script.savedPC]; {
	case t.callInfo.luaCallInfo == nil: // framed will make it
	case i.Op() == compile.OpGetTable:
		if table, ok := script.frame[i.B()].Table(); ok {
			if v := s.find(table); !v.IsNil() || table.meta == nil {
				script.frame[i.A()] = v
				script.savedPC++
				return 0
			}
		}
	case i.Op() == compile.OpSetTable:
		if table, ok := script.frame[i.A()].Table(); ok && table.mode == 0 && s.predicts(table) && !table.fields[s.slot].Value.IsNil() {
			table.fields[s.slot].Value = t.operand(ci, i.C())
			script.savedPC++
			return 0
		}
	}
	return s.full(l)
}

func (s *site) predicts(table *Table) bool {
	return uint(s.slot) < uint(len(table.fields)) && table.fields[s.slot].Name.Is(s.name)
}

// find returns the table's own value.
func (s *site) find(table *Table) Value {
	if !s.predicts(table) {
		if table.read(); table.hash != nil {
			return table.hash[s.name.Value()]
		}
		slot := table.slotOf(s.name.String())
		if slot < 0 {
			return Nil
		}
		s.slot = slot
	}
	return table.fields[s.slot].Value
}

// carryOut does all that quick does not.
func (s *site) carryOut(t *Thread) int {
	ci, script, i := t.assisted()
	if i.Op() == compile.OpSetTable {
		s.set(t, script.frame[i.A()], t.operand(ci, i.C()))
		return 0
	}
	object := script.frame[i.B()]
	v := s.get(t, object)
	if script.frame[i.A()] = v; i.Op() == compile.OpSelf {
		script.frame[i.A()+1] = object
	}
	return len(t.Args()) // see compile.Field
}

// get is Index, with short cuts for classes and for chains of tables.
func (s *site) get(t *Thread, object Value) Value {
	key := s.name.Value()
	if c, top := object.class(), t.top; c != nil && len(t.Args()) == 0 {
		t.Return(object, key) // as the arguments of the running helper
		c.index(t)
		v := t.stack[t.top-1]
		t.top = top
		return v
	}
	table, ok := object.Table()
	if !ok {
		table, ok = t.Metamethod(object, nameIndex).Table()
	}
	for n := 0; ok && n < maxChain; n++ {
		if v := s.find(table); !v.IsNil() || table.meta == nil {
			return v
		}
		table, ok = table.meta.named(nameIndex).Table()
	}
	return t.Index(object, key)
}

// set is SetIndex.
func (s *site) set(t *Thread, object, v Value) {
	table, ok := object.Table()
	if !ok || table.Frozen() || table.meta != nil && !table.meta.named(nameNewIndex).IsNil() {
		t.SetIndex(object, s.name.Value(), v)
		return
	}
	table.write()
	if table.setKey(s.name.Value(), v); table.hash == nil {
		s.find(table) // for the slot, so that the next write is quick
	}
}
