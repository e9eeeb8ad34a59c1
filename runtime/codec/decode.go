package codec

import (
	"fmt"

	"moudserver/persist/value"
	"moudserver/runtime/luau/vm"
)

// Decode returns the value that stored text stands for. It keeps text, which
// must never change. Encoding the result may give parts of text back as they
// were, so JSON from elsewhere goes through value.Parse and FromPlain instead.
func Decode(text []byte) (vm.Value, error) {
	return decode(text, func(text []byte, _, _ int) vm.Source { return &span{text: text} })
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
	r := reader{Scanner: value.NewScanner(text)}
	if kind := r.Peek(); kind == value.KindList || kind == value.KindMap {
		return vm.NewLazyTable(nest(text[r.Offset():], r.Offset(), 0)).Value(), nil
	}
	return r.next(), nil
}

// A span is the text of a table that nobody has looked into yet.
type span struct {
	text   []byte
	depth  uint8 // how many tables it lay inside, in text that was not too deep
	frozen bool  // the tables in it are frozen too
}

func (src *span) freeze() { src.frozen = true }

func (src *span) Fill(t *vm.Table) {
	src.fill(t, true, func(text []byte, _, depth int) vm.Source {
		return &span{text: text, depth: src.depth + uint8(depth), frozen: src.frozen}
	})
}

// A nester returns the source for a table's text, found at an offset and a depth in the text being read.
type nester func(text []byte, offset, depth int) vm.Source

// fill reads the span into t. eager is as for reader.list.
func (src *span) fill(t *vm.Table, eager bool, nest nester) {
	r := reader{Scanner: value.NewScanner(src.text), text: src.text, nest: nest, frozen: src.frozen, keys: make([]readKey, 0, 8)}
	if src.text[0] == '[' {
		r.list(t, eager)
	} else {
		r.record(t)
	}
}
