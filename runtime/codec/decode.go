package codec

import (
	"fmt"
	"hash/maphash"
	"slices"
	"sync/atomic"

	"moudserver/persist/value"
	"moudserver/runtime/luau/vm"
)

// Decode returns the value that stored text stands for. It keeps text, which
// must never change. Encoding the result may give parts of text back as they
// were, so JSON from elsewhere goes through value.Parse and FromPlain instead.
func Decode(text []byte) (vm.Value, error) {
	return decode(text, func(text []byte, _ int) vm.Source { return &span{text: text} })
}

// Stored is Decode for a binding: no text is nil, and bad text raises.
func Stored(t *vm.Thread, text []byte) vm.Value {
	if text == nil {
		return vm.Nil
	}
	v, err := Decode(text)
	if err != nil {
		t.Errorf("%v", err)
	}
	return v
}

func decode(text []byte, nest nester) (vm.Value, error) {
	if err := value.Valid(text); err != nil {
		return vm.Nil, fmt.Errorf("the stored value is not valid JSON: %w", err)
	}
	s := value.NewScanner(text)
	if kind := s.Peek(); kind == value.KindList || kind == value.KindMap {
		return vm.NewLazyTable(nest(text[s.Offset():], s.Offset())).Value(), nil
	}
	return read(&s, nest), nil
}

// A span is the text of a table that nobody has looked into yet.
type span struct {
	text   []byte
	depth  uint8 // how many tables it lay inside, in text that was not too deep
	frozen bool  // the tables in it are frozen too
}

func (src *span) freeze() { src.frozen = true }

func (src *span) Fill(t *vm.Table) {
	src.fill(t, func(text []byte, _ int) vm.Source {
		return &span{text: text, depth: src.depth + 1, frozen: src.frozen}
	})
}

// A nester returns the source for a table's text, found at offset in its parent's.
type nester func(text []byte, offset int) vm.Source

func (src *span) fill(t *vm.Table, nest nester) {
	s := value.NewScanner(src.text)
	next := func() vm.Value {
		v := read(&s, nest)
		if table, ok := v.Table(); ok && src.frozen {
			table.Freeze()
		}
		return v
	}
	if s.Enter(); src.text[0] == '[' {
		items := make([]vm.Value, 0, 32) // on the stack
		for s.More() {
			items = append(items, next())
		}
		t.AdoptList(slices.Concat(items))
		return
	}
	// Our own text has its keys in order, so none can repeat.
	fields, adopted := make([]vm.Field, 0, vm.MaxFields), false // on the stack
	for s.More() {
		name, _ := intern(s.Key()).Name()
		if n := len(fields); !adopted && (n == vm.MaxFields || n > 0 && name.String() <= fields[n-1].Name.String()) {
			t.AdoptFields(slices.Concat(fields))
			adopted = true
		}
		if v := next(); !adopted {
			fields = append(fields, vm.Field{Name: name, Value: v})
		} else if !v.IsNil() {
			t.Set(name.Value(), v)
		}
	}
	if !adopted {
		t.AdoptFields(slices.Concat(fields))
	}
}

func read(s *value.Scanner, nest nester) vm.Value {
	switch s.Peek() {
	case value.KindNumber:
		return vm.Number(s.Number())
	case value.KindString:
		return intern(s.Text())
	case value.KindBool:
		return vm.Bool(s.Bool())
	case value.KindList, value.KindMap:
		offset := s.Offset()
		return vm.NewLazyTable(nest(s.Skip(), offset)).Value()
	}
	s.Null()
	return vm.Nil
}

// Keys and short strings repeat from save to save, so the latest are kept as
// ready values, one in each slot.
var (
	interned   [2048]atomic.Pointer[vm.Value]
	internSeed = maphash.MakeSeed()
)

const maxInterned = 24

func intern(text []byte) vm.Value {
	if len(text) > maxInterned {
		return vm.String(string(text))
	}
	slot := &interned[maphash.Bytes(internSeed, text)%uint64(len(interned))]
	if v := slot.Load(); v != nil {
		if s, _ := v.Str(); s == string(text) {
			return *v
		}
	}
	v := vm.String(string(text))
	slot.Store(&v)
	return v
}
