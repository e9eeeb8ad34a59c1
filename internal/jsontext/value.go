// Package jsontext reads and writes JSON text, for stored values and the player
// protocol, and has a tree that holds one value.
//
// Bytes of a string that are not UTF-8 are written as the lone surrogates \udc80 to
// \udcff, numbers in the shortest form that reads back equal, and an empty table as {}.
package jsontext

import (
	"maps"
	"math"
	"slices"
	"sync/atomic"
)

// MaxDepth is how many tables deep a value may be.
const MaxDepth = 32

// A Kind is the type of a value.
type Kind uint8

// The kinds of values. Invalid comes only from a Scanner that has failed.
const (
	KindNil Kind = iota
	KindBool
	KindNumber
	KindString
	KindList
	KindMap
	Invalid
)

// String names the kind for an error message.
func (k Kind) String() string {
	return [...]string{"nil", "a boolean", "a number", "a string", "a list", "a table", "invalid"}[k]
}

// A Value is nil, a boolean, a finite number, a string, a list or a map. The
// zero Value is nil, and an empty table is always a map.
//
// Values never change, so they share their parts and are safe for concurrent
// use. A Draft makes changed copies.
type Value struct {
	kind  Kind
	num   float64
	str   string
	table *table
}

// A table has items or fields, never both.
type table struct {
	items  []Value
	fields map[string]Value
	text   atomic.Pointer[string] // of a wide table, once it has been appended
	view   atomic.Value           // see View
}

// Bool returns a boolean.
func Bool(b bool) Value {
	if b {
		return Value{kind: KindBool, num: 1}
	}
	return Value{kind: KindBool}
}

// Number returns a number, which must be finite.
func Number(f float64) Value { return Value{kind: KindNumber, num: f} }

// String returns a string of any bytes.
func String(s string) Value { return Value{kind: KindString, str: s} }

// List returns a list that keeps items. Only foreign JSON puts nil in one.
func List(items []Value) Value {
	if len(items) == 0 {
		return Map(nil)
	}
	return Value{kind: KindList, table: &table{items: items}}
}

// Map returns a map that keeps fields, of which none may be nil.
func Map(fields map[string]Value) Value {
	return Value{kind: KindMap, table: &table{fields: fields}}
}

// Kind returns the type of v.
func (v Value) Kind() Kind { return v.kind }

// IsNil reports whether v is nil.
func (v Value) IsNil() bool { return v.kind == KindNil }

// IsTable reports whether v is a list or a map.
func (v Value) IsTable() bool { return v.table != nil }

// Bool returns the boolean in v, and whether it is one.
func (v Value) Bool() (b, ok bool) { return v.num != 0, v.kind == KindBool }

// Number returns the number in v, and whether it is one.
func (v Value) Number() (float64, bool) { return v.num, v.kind == KindNumber }

// Str returns the string in v, and whether it is one.
func (v Value) Str() (string, bool) { return v.str, v.kind == KindString }

// Items returns the items of a list, or nil. The caller must not change them.
func (v Value) Items() []Value {
	if v.table == nil {
		return nil
	}
	return v.table.items
}

// Fields returns the fields of a map, or nil. The caller must not change them.
func (v Value) Fields() map[string]Value {
	if v.table == nil {
		return nil
	}
	return v.table.fields
}

// View returns another form of the table v, which build makes on the first call.
// It is kept for as long as the table is, and all callers must agree on its type.
func View[T any](v Value, build func() T) T {
	view, ok := v.table.view.Load().(T)
	if !ok {
		view = build()
		v.table.view.Store(view)
	}
	return view
}

// Keys returns the keys of a map in byte order.
func (v Value) Keys() []string {
	fields := v.Fields()
	keys := slices.AppendSeq(make([]string, 0, len(fields)), maps.Keys(fields))
	slices.Sort(keys)
	return keys
}

// Len returns the number of items or fields.
func (v Value) Len() int { return len(v.Items()) + len(v.Fields()) }

// Field returns one field of a map, or nil.
func (v Value) Field(key string) Value { return v.Fields()[key] }

// Equal reports whether a and b would be stored as the same text.
func Equal(a, b Value) bool {
	if a.table == nil || b.table == nil {
		return a.kind == b.kind && a.str == b.str && math.Float64bits(a.num) == math.Float64bits(b.num)
	}
	return a.table == b.table ||
		slices.EqualFunc(a.table.items, b.table.items, Equal) && maps.EqualFunc(a.table.fields, b.table.fields, Equal)
}

// Measure returns how many tables deep v is, and a lower bound on the size of its text.
func (v Value) Measure() (depth, size int) {
	if v.table == nil {
		return 0, 1 + len(v.str)
	}
	add := func(key string, part Value) {
		d, s := part.Measure()
		depth, size = max(depth, d), size+len(key)+s+1
	}
	for _, item := range v.table.items {
		add("", item)
	}
	for key, field := range v.table.fields {
		add(key, field)
	}
	return depth + 1, size + 1
}
