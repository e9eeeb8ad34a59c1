package codec

import (
	"hash/maphash"
	"slices"
	"sync/atomic"

	"moudserver/internal/jsontext"
	"moudserver/runtime/luau/vm"
)

// A reader makes the entries of one table from its text, which is valid.
type reader struct {
	jsontext.Scanner
	text   []byte
	source sourceFunc
	frozen bool // it freezes the tables that it makes
	keys   []readKey
}

// A readKey is a key of the last record that was read, which the next is likely
// to have at the same position. A reader's keys are in rising order, as Encode
// writes them, so none repeats.
type readKey struct {
	name       vm.Name
	start, end int32 // in the text
}

// next reads a value. A table is left lazy.
func (r *reader) next() vm.Value {
	switch r.Peek() {
	case jsontext.KindNumber:
		return vm.Number(r.Number())
	case jsontext.KindString:
		return intern(r.Text()).Value()
	case jsontext.KindBool:
		return vm.Bool(r.Bool())
	case jsontext.KindList, jsontext.KindMap:
		offset := r.Offset()
		return r.finish(vm.NewLazyTable(r.source(r.Skip(), offset, r.Depth())))
	}
	r.Null()
	return vm.Nil
}

func (r *reader) finish(t *vm.Table) vm.Value {
	if r.frozen {
		t.Freeze()
	}
	return t.Value()
}

// list reads a list into t. If eager is set, it reads the records in it as well,
// which for small ones costs no more than stepping over them.
func (r *reader) list(t *vm.Table, eager bool) {
	// Both are on the stack, and what is kept of them is copied.
	items, buffer := make([]vm.Value, 0, 32), make([]vm.Field, 0, vm.MaxFields)
	for r.Enter(); r.More(); {
		if eager && r.Peek() == jsontext.KindMap {
			fields, rest := r.fields(buffer)
			record := vm.NewRecord(fields)
			r.remaining(record, rest)
			items = append(items, r.finish(record))
		} else {
			items = append(items, r.next())
		}
	}
	t.AdoptList(slices.Concat(trimNils(items)))
}

// record reads a table with keys into t.
func (r *reader) record(t *vm.Table) {
	fields, rest := r.fields(make([]vm.Field, 0, vm.MaxFields))
	t.AdoptFields(slices.Concat(fields))
	r.remaining(t, rest)
}

// fields appends the entries of a table with keys. At a key that is out of order, or
// one too many for a record, it stops and returns that key, for remaining to go on from.
func (r *reader) fields(fields []vm.Field) (_ []vm.Field, rest vm.Value) {
	for r.Enter(); r.More(); {
		slot := len(fields)
		if slot == len(r.keys) || !r.SkipText(r.text[r.keys[slot].start:r.keys[slot].end]) {
			start := r.Offset()
			name := intern(r.Key())
			if slot == vm.MaxFields || slot > 0 && name.String() <= fields[slot-1].Name.String() {
				return fields, name.Value()
			}
			r.keys = append(r.keys[:slot], readKey{name, int32(start), int32(r.Offset())})
		}
		fields = append(fields, vm.Field{Name: r.keys[slot].name, Value: r.next()})
	}
	return fields, vm.Nil
}

// remaining reads the entries that fields left, if any, from the value of key on.
func (r *reader) remaining(t *vm.Table, key vm.Value) {
	for !key.IsNil() {
		t.Set(key, r.next())
		if key = vm.Nil; r.More() {
			key = intern(r.Key()).Value()
		}
	}
}

// Keys and short strings repeat from save to save, so the latest are kept, one in each slot.
var (
	interned   [2048]atomic.Pointer[string]
	internSeed = maphash.MakeSeed()
)

const maxInterned = 24

func intern(text []byte) vm.Name {
	if len(text) > maxInterned {
		return vm.NewName(string(text))
	}
	slot := &interned[maphash.Bytes(internSeed, text)%uint64(len(interned))]
	s := slot.Load()
	if s == nil || *s != string(text) {
		s = new(string(text))
		slot.Store(s)
	}
	name, _ := vm.StringAt(s).Name()
	return name
}
