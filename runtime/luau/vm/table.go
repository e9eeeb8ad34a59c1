package vm

import (
	"iter"
	"maps"
	"math/bits"
	"slices"
)

// A Table is a script table. Its methods are raw: they ignore metamethods, and
// let Go write to a table that is frozen to scripts.
//
// The keys 1 to len(array) live in array, which is nil from there to its
// capacity. The others are in fields for as long as they are a few strings, and
// then all in hash. The key len(array)+1 is never in hash, so a list is never split.
type Table struct {
	tableHead
	fields  []Field // nil once there is a hash
	meta    *Table  // the metatable that scripts see
	mode    mode
	removed bool      // some key has been removed, so next may be given one that is not there
	peak    uint8     // the bit length of the largest size that hash has had
	checkAt uint8     // growIfDense next runs when hash outgrows half of 2^checkAt
	hook    any       // the Source while lazy, the Watcher while watched
	order   *keyOrder // made by the first walk over hash
}

// firstItems is the room that a list starts with.
const firstItems = 4

// NewTable returns an empty table with room for the given numbers of items and other keys.
func NewTable(list, keyed int) *Table {
	var t *Table
	switch {
	case keyed == 0:
		t = new(Table)
	case keyed <= MaxFields:
		t = newRecord(keyed)
	default:
		t = newMap(keyed)
	}
	if list > 0 {
		t.array = make([]Value, 0, list)
	}
	return t
}

// newMap returns a table whose keys go-lua can find by itself.
func newMap(room int) *Table {
	return &Table{tableHead: tableHead{hash: make(map[Value]Value, room)}}
}

// NewList returns a table of the given items. It keeps the slice.
func NewList(items []Value) *Table {
	return &Table{tableHead: tableHead{array: slices.Clip(items)}}
}

// ListOf returns a list of what convert gives for each item.
func ListOf[T any](items []T, convert func(T) Value) Value {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return NewList(values).Value()
}

// Value returns t as a script value.
func (t *Table) Value() Value { return tagged(tableTag, t) }

// Get returns t[key].
func (t *Table) Get(key Value) Value {
	t.beforeRead()
	if f, ok := key.v.(float64); ok {
		if i := int(f); float64(i) == f && uint(i-1) < uint(len(t.array)) {
			return t.array[i-1]
		}
	} else if name, ok := key.Name(); ok {
		return t.named(name)
	}
	return t.hash[key]
}

// Field returns t[name].
func (t *Table) Field(name string) Value {
	t.beforeRead()
	return t.named(Name{&name})
}

// At returns t[i].
func (t *Table) At(i int) Value {
	t.beforeRead()
	if uint(i-1) < uint(len(t.array)) {
		return t.array[i-1]
	}
	return t.hash[Value{float64(i)}]
}

// Set stores v under key, which must be neither nil nor NaN. A nil v removes the key.
func (t *Table) Set(key, v Value) {
	t.beforeWrite()
	if f, ok := key.v.(float64); ok {
		if i := int(f); float64(i) == f && i > 0 {
			t.setIndex(i, v)
			return
		} else if f == 0 {
			key = Int(0) // or Go's map would turn the key 0 into -0
		}
	}
	t.setKey(key, v)
}

// SetField stores v under name.
func (t *Table) SetField(name string, v Value) { t.Set(String(name), v) }

// SetAt stores v under i.
func (t *Table) SetAt(i int, v Value) {
	t.beforeWrite()
	if i > 0 {
		t.setIndex(i, v)
	} else {
		t.setKey(Int(i), v)
	}
}

// Append stores v under Len()+1.
func (t *Table) Append(v Value) { t.SetAt(t.Len()+1, v) }

func (t *Table) setKey(key, v Value) {
	t.removed = t.removed || v.IsNil()
	if t.hash == nil {
		if t.setField(key, v) {
			return
		}
		t.convertToMap(len(t.fields))
	}
	before := len(t.hash)
	if v.IsNil() {
		delete(t.hash, key)
	} else if t.hash[key] = v; len(t.hash) != before {
		t.keyAdded(key)
	}
}

// keyAdded replaces a map that has become mostly empty. Go's never shrink, and a walk visits all their room.
func (t *Table) keyAdded(key Value) {
	t.order.add(key, len(t.hash))
	size := uint8(bits.Len(uint(len(t.hash))))
	if size+6 < t.peak {
		t.hash, t.peak = maps.Collect(maps.All(t.hash)), 0
	}
	t.peak = max(t.peak, size)
}

// setIndex stores v under i, which is positive.
func (t *Table) setIndex(i int, v Value) {
	switch n := len(t.array); {
	case i <= n:
		t.array[i-1] = v
		if i == n && v.IsNil() {
			t.array, t.removed = t.array[:n-1], true
		}
	case v.IsNil():
		t.setKey(Int(i), Nil)
	case i == n+1 && (n < cap(t.array) || !t.spillIfSparse()):
		if cap(t.array) == 0 {
			t.array = make([]Value, 0, firstItems)
		} else if n == cap(t.array) {
			t.array = slices.Grow(t.array, n)
		}
		t.array = append(t.array, v)
		t.order.listGrew()
		if len(t.hash) > 0 {
			t.migrateTail()
		}
	case i <= cap(t.array) && cap(t.array) > firstItems && len(t.hash) == 0:
		t.extend(cap(t.array))
		t.array[i-1] = v
	default:
		t.setKey(Int(i), v)
		if len(t.hash) > 1<<t.checkAt/2 {
			t.growIfDense()
		}
	}
}

// migrateTail moves the keys that continue array out of hash.
func (t *Table) migrateTail() {
	for {
		key := Value{float64(len(t.array) + 1)}
		v, ok := t.hash[key]
		if !ok {
			return
		}
		delete(t.hash, key)
		t.array = append(t.array, v)
	}
}

// spillIfSparse moves a mostly empty array into hash, so that a queue whose
// head is cleared as its tail grows takes bounded memory.
func (t *Table) spillIfSparse() bool {
	if len(t.array) < 1024 {
		return false
	}
	used := 0
	for _, v := range t.array {
		if !v.IsNil() {
			used++
		}
	}
	if used > len(t.array)/4 {
		return false
	}
	items := t.array
	t.array = nil
	for i, v := range items {
		t.setKey(Int(i+1), v)
	}
	t.migrateTail()
	return true
}

// growIfDense grows array to the largest power of two that would be over half
// full. Luau has the same rule, so # mostly agrees even on a list with holes.
func (t *Table) growIfDense() {
	defer func() { t.checkAt = uint8(bits.Len(uint(max(2*len(t.hash)-1, 0)))) }()
	if len(t.hash) < len(t.array)/8 {
		return // not worth a pass over array
	}
	var counts [32]int // counts[b] is the number of keys in (2^(b-1), 2^b]
	for i, v := range t.array {
		if !v.IsNil() {
			counts[bits.Len(uint(i))]++
		}
	}
	for key := range t.hash {
		if i, ok := key.index(); ok && i <= 1<<30 {
			counts[bits.Len(uint(i-1))]++
		}
	}
	size, used := 0, 0
	for b, n := range counts[:31] {
		if used += n; n > 0 && used > 1<<b/2 {
			size = 1 << b
		}
	}
	if size > len(t.array) {
		t.extend(size)
		t.extend(2*len(t.array) - size) // as in Luau, add room for as many keys again as migrated past size
	}
}

// extend lengthens array to size, taking over the keys of hash that it now covers.
func (t *Table) extend(size int) {
	t.order.listGrew()
	from := len(t.array)
	t.array = slices.Grow(t.array, size-from)[:size]
	for i := from; i < size && len(t.hash) > 0; i++ {
		key := Value{float64(i + 1)}
		t.array[i] = t.hash[key]
		delete(t.hash, key)
	}
	t.migrateTail()
}

// index returns v if it is a positive integer.
func (v Value) index() (int, bool) {
	f, _ := v.v.(float64)
	i := int(f)
	return i, i > 0 && float64(i) == f
}

// Len returns #t.
func (t *Table) Len() int {
	t.beforeRead()
	n := len(t.array)
	if n == 0 || !t.array[n-1].IsNil() {
		return n
	}
	base := 0
	for ; n > 1; n -= n / 2 {
		if !t.array[base+n/2].IsNil() {
			base += n / 2
		}
	}
	if t.array[base].IsNil() {
		return base
	}
	return base + 1
}

// List returns a read-only view of the keys from 1 up, at least to Len, valid
// until the next write. It may have nils, also at its end.
func (t *Table) List() []Value {
	t.beforeRead()
	return t.array
}

// Keyed visits the entries that List leaves out, in any order. It is cheaper
// than All, and nothing may write to t meanwhile.
func (t *Table) Keyed() iter.Seq2[Value, Value] {
	return func(yield func(key, v Value) bool) {
		for _, f := range t.Fields() {
			if !f.Value.IsNil() && !yield(f.Name.Value(), f.Value) {
				return
			}
		}
		maps.All(t.hash)(yield)
	}
}

// KeyedLen returns at least the number of entries that Keyed visits.
func (t *Table) KeyedLen() int { return len(t.Fields()) + len(t.hash) }

// IsList reports whether List leaves nothing out.
func (t *Table) IsList() bool {
	t.beforeRead()
	_, v := t.fieldFrom(0)
	return v.IsNil() && len(t.hash) == 0
}

// Edit returns the items 1 to Len for changing in place, and counts as a write.
// The slice is t's own until the next write by other means.
func (t *Table) Edit() []Value {
	t.beforeWrite()
	return t.array[:t.Len()]
}

// AdoptList makes items the list of t, which must be empty. It keeps the slice.
func (t *Table) AdoptList(items []Value) {
	t.beforeWrite()
	t.array = slices.Clip(items)
}

// Metatable returns t's metatable, or nil.
func (t *Table) Metatable() *Table { return t.meta }

// SetMetatable sets t's metatable, or removes it if meta is nil.
func (t *Table) SetMetatable(meta *Table) {
	t.beforeWrite()
	if meta != nil {
		meta.beforeRead()
	}
	t.meta = meta
	t.updateDispatch()
}

// Clear removes every key.
func (t *Table) Clear() {
	t.beforeWrite()
	clear(t.array)
	clear(t.hash)
	for i := range t.fields {
		t.fields[i].Value = Nil
	}
	t.array, t.checkAt, t.order, t.removed = t.array[:0], 0, nil, true
}

// Clone returns a shallow copy with the same metatable, neither frozen nor watched.
func (t *Table) Clone() *Table {
	t.beforeRead()
	head := tableHead{array: slices.Clone(t.array), hash: maps.Clone(t.hash), metaTable: t.metaTable}
	return &Table{tableHead: head, fields: slices.Clone(t.fields), meta: t.meta}
}
