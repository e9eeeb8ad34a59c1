package vm

import (
	lua "github.com/Shopify/go-lua"

	"moudserver/runtime/luau/compile"
)

// A site is the helper for one function's uses of one constant key, as in a.b
// and a:b(). It remembers where the key was last found, which for tables that
// were made alike is where it is again.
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
// calls nor raises, and so needs no frame of its own.
func (s *site) quick(l *lua.State) int {
	t := threadOf(l)
	ci := t.callInfo.previous
	script := ci.luaCallInfo
	i := script.code[script.savedPC]
	switch i.Op() {
	case compile.OpGetTable:
		if f := s.predicted(script.frame[i.B()]); f != nil && t.callInfo.luaCallInfo != nil {
			script.frame[i.A()] = f.Value
			script.savedPC++
			return 0
		}
	case compile.OpSetTable:
		object := script.frame[i.A()]
		if f := s.predicted(object); f != nil && pointee[Table](object).mode == 0 && t.callInfo.luaCallInfo != nil {
			f.Value = t.operand(ci, i.C())
			script.savedPC++
			return 0
		}
	}
	return s.full(l)
}

// predicted returns the field of object in the remembered slot, if that is the
// one wanted and has a value.
func (s *site) predicted(object Value) *Field {
	if table, ok := object.Table(); ok && uint(s.slot) < uint(len(table.fields)) {
		if f := &table.fields[s.slot]; f.Name.Is(s.name) && !f.Value.IsNil() {
			return f
		}
	}
	return nil
}

func (s *site) carryOut(t *Thread) int {
	ci, script, i := t.assisted()
	switch i.Op() {
	case compile.OpGetTable:
		v := s.get(t, script.frame[i.B()])
		script.frame[i.A()] = v
	case compile.OpSelf:
		object := script.frame[i.B()]
		method := s.get(t, object)
		script.frame[i.A()], script.frame[i.A()+1] = method, object
	default:
		s.set(t, script.frame[i.A()], t.operand(ci, i.C()))
	}
	return 0
}

// get is Index, with short cuts for classes and for chains of tables.
func (s *site) get(t *Thread, object Value) Value {
	key := s.name.Value()
	if c := object.class(); c != nil {
		t.Return(object, key) // as the arguments of the running helper, which has no others
		c.index(t)
		return t.stack[t.top-1]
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

// find returns the table's own value.
func (s *site) find(table *Table) Value {
	if table.read(); table.hash != nil {
		return table.hash[s.name.Value()]
	}
	slot := s.slot
	if slot >= len(table.fields) || !table.fields[slot].Name.Is(s.name) {
		if slot = table.slotOf(*s.name.text); slot < 0 {
			return Nil
		}
		s.slot = slot
	}
	return table.fields[slot].Value
}

func (s *site) set(t *Thread, object, v Value) {
	table, ok := object.Table()
	if !ok || table.Frozen() || table.meta != nil && !table.meta.named(nameNewIndex).IsNil() {
		t.SetIndex(object, s.name.Value(), v)
		return
	}
	table.Set(s.name.Value(), v)
	s.slot = max(table.slotOf(*s.name.text), 0)
}
