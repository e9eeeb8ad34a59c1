package vm

import "slices"

// MaxFields is how many names a table keeps side by side before it takes a map.
// Most tables are records of a few, and a map costs them several times as much
// to make, to read and to store.
const MaxFields = 32

// firstFields is the room that a table's fields start with.
const firstFields = 4

// A Name is a string that is a key. It takes half the room of a Value, and two
// that were made from one Value compare at once.
type Name struct{ text *string }

// NewName returns s as a Name. It allocates, so make constant names once.
func NewName(s string) Name { return Name{&s} }

// Name returns v if it is a string.
func (v Value) Name() (Name, bool) {
	if v.tag() != stringTag {
		return Name{}, false
	}
	return Name{pointee[string](v)}, true
}

// Value returns n as a script value.
func (n Name) Value() Value { return tagged(stringTag, n.text) }

func (n Name) String() string { return *n.text }

// Is reports whether two names have the same text.
func (n Name) Is(other Name) bool { return n == other || *n.text == *other.text }

// A Field is one entry of a record. Removing it leaves its name, with a nil Value.
type Field struct {
	Name  Name
	Value Value
}

// Fields returns a read-only view of the entries of t outside its list, valid
// until the next write. It returns none if they are in a map: see Keyed.
func (t *Table) Fields() []Field {
	t.beforeRead()
	return t.fields
}

// AdoptFields makes fields the entries of t, which must have none outside its
// list. It keeps the slice: at most MaxFields, no two with one name.
func (t *Table) AdoptFields(fields []Field) {
	t.beforeWrite()
	t.hash, t.fields = nil, slices.Clip(fields)
	t.updateDispatch()
}

// NewRecord returns a table with a copy of fields: at most MaxFields, no two with one name.
func NewRecord(fields []Field) *Table {
	t := newRecord(len(fields))
	t.fields = append(t.fields, fields...)
	t.updateDispatch()
	return t
}

// newRecord returns a table with room for n fields, in one allocation if they are few.
func newRecord(n int) *Table {
	switch {
	case n <= 2:
		r := new(struct {
			Table
			room [2]Field
		})
		r.fields = r.room[:0]
		return &r.Table
	case n <= firstFields:
		r := new(struct {
			Table
			room [firstFields]Field
		})
		r.fields = r.room[:0]
		return &r.Table
	}
	return &Table{fields: make([]Field, 0, n)}
}

// slotOf returns the index of a name among the fields, or -1.
func (t *Table) slotOf(name string) int {
	for i := range t.fields {
		if *t.fields[i].Name.text == name {
			return i
		}
	}
	return -1
}

// named returns the value of a string key.
func (t *Table) named(name Name) Value {
	if t.hash != nil {
		return t.hash[name.Value()]
	}
	if i := t.slotOf(*name.text); i >= 0 {
		return t.fields[i].Value
	}
	return Nil
}

// setField stores v under key if that needs no map, and reports whether it did.
func (t *Table) setField(key, v Value) bool {
	name, ok := key.Name()
	if !ok {
		return v.IsNil()
	}
	switch i := t.slotOf(*name.text); {
	case i >= 0:
		t.fields[i].Value = v
	case v.IsNil():
	case len(t.fields) == MaxFields:
		return false
	default:
		if t.fields == nil {
			t.fields = make([]Field, 0, firstFields)
		}
		t.fields = append(t.fields, Field{name, v})
		t.updateDispatch()
	}
	return true
}

// convertToMap moves the fields into hash, where every key outside the list then stays.
func (t *Table) convertToMap(room int) {
	t.hash = make(map[Value]Value, room)
	for _, f := range t.fields {
		if f.Value.IsNil() {
			t.removed = true // helpers clear fields without setting removed
		} else {
			t.hash[f.Name.Value()] = f.Value
		}
	}
	t.fields = nil
	t.updateDispatch()
}

// fieldFrom returns the first field that has a value, from a slot on.
func (t *Table) fieldFrom(slot int) (key, v Value) {
	for _, f := range t.fields[slot:] {
		if !f.Value.IsNil() {
			return f.Name.Value(), f.Value
		}
	}
	return Nil, Nil
}
