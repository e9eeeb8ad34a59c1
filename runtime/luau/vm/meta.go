package vm

var (
	nameIndex    = NewName("__index")
	nameNewIndex = NewName("__newindex")
	nameCall     = NewName("__call")
	nameLen      = NewName("__len")
	nameToString = NewName("__tostring")
)

// maxChain bounds a chain of __index or __newindex tables.
const maxChain = 100

// Metatable returns the metatable of any value, or nil. It ignores __metatable.
func (t *Thread) Metatable(v Value) *Table {
	switch v.tag() {
	case tableTag:
		return pointee[Table](v).Metatable()
	case userdataTag:
		return pointee[userData](v).env
	case stringTag:
		return t.vm.stringMeta
	}
	return nil
}

// Metamethod returns the given field of v's metatable, or Nil.
func (t *Thread) Metamethod(v Value, event Name) Value {
	if meta := t.Metatable(v); meta != nil {
		return meta.named(event)
	}
	return Nil
}

// Index returns object[key], as a script would get it.
func (t *Thread) Index(object, key Value) Value {
	for range maxChain {
		table, isTable := object.Table()
		if isTable {
			if v := table.Get(key); !v.IsNil() {
				return v
			}
		}
		switch handler := t.Metamethod(object, nameIndex); {
		case handler.IsFunction():
			return t.Call1(handler, object, key)
		case !handler.IsNil():
			object = handler
		case isTable:
			return Nil
		default:
			t.Errorf("%s", cannotIndex(object, key))
		}
	}
	t.Errorf("%s", chainTooLong("__index"))
	return Nil
}

// SetIndex does object[key] = v, as a script would.
func (t *Thread) SetIndex(object, key, v Value) {
	for range maxChain {
		handler := t.Metamethod(object, nameNewIndex)
		table, isTable := object.Table()
		switch {
		case isTable && (handler.IsNil() || !table.Get(key).IsNil()):
			t.RawSet(table, key, v)
			return
		case handler.IsFunction():
			t.Call1(handler, object, key, v)
			return
		case handler.IsNil():
			t.Errorf("%s", cannotIndex(object, key))
		}
		object = handler
	}
	t.Errorf("%s", chainTooLong("__newindex"))
}

// CheckWritable raises an error if table is frozen.
func (t *Thread) CheckWritable(table *Table) {
	if table.Frozen() {
		t.Raise(String(t.Where(0) + "attempt to modify a readonly table"))
	}
}

// RawSet is Table.Set for a script: it raises an error for a frozen table or a bad key.
func (t *Thread) RawSet(table *Table, key, v Value) {
	t.CheckWritable(table)
	if key.IsNil() {
		t.Raise(String(t.Where(0) + "table index is nil"))
	} else if f, ok := key.Number(); ok && f != f {
		t.Raise(String(t.Where(0) + "table index is NaN"))
	}
	table.Set(key, v)
}

// Length returns #v.
func (t *Thread) Length(v Value) Value {
	if s, ok := v.Str(); ok {
		return Int(len(s))
	}
	if handler := t.Metamethod(v, nameLen); !handler.IsNil() {
		n := t.Call1(handler, v, Nil)
		if n.Kind() != KindNumber {
			t.Errorf("'__len' must return a number")
		}
		return n
	}
	table, ok := v.Table()
	if !ok {
		t.Errorf("attempt to get length of a %s value", v.TypeName())
	}
	return Int(table.Len())
}

// ToString returns what tostring does.
func (t *Thread) ToString(v Value) string {
	handler := t.Metamethod(v, nameToString)
	if handler.IsNil() {
		return v.String()
	}
	s, ok := t.Call1(handler, v).ToStr()
	if !ok {
		t.Errorf("'__tostring' must return a string")
	}
	return s
}
