package codec

import (
	"bytes"
	"fmt"

	"moudserver/internal/jsontext"
	"moudserver/runtime/luau/vm"
)

// Decode returns the value that stored text stands for. It keeps text, which
// must never change. Encoding the result may give parts of text back as they
// were, so JSON from elsewhere goes through DecodeForeign instead.
func Decode(text []byte) (vm.Value, error) { return decodeStored(text, stored.nest) }

// DecodeForeign is Decode for any JSON text, which it reads as jsontext.Parse does.
func DecodeForeign(text []byte) (vm.Value, error) {
	return decode(bytes.TrimPrefix(text, []byte("\ufeff")), foreign.nest)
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

func decodeStored(text []byte, nest nester) (vm.Value, error) {
	v, err := decode(text, nest)
	if err != nil {
		err = fmt.Errorf("the stored value is not valid JSON: %w", err)
	}
	return v, err
}

func decode(text []byte, nest nester) (vm.Value, error) {
	if err := jsontext.Valid(text); err != nil {
		return vm.Nil, err
	}
	r := reader{Scanner: jsontext.NewScanner(text)}
	if kind := r.Peek(); kind == jsontext.KindList || kind == jsontext.KindMap {
		return vm.NewLazyTable(nest(text[r.Offset():], r.Offset(), 0)).Value(), nil
	}
	return r.next(), nil
}

// A span is the text of a table that nobody has looked into yet.
type span struct {
	text    []byte
	depth   uint8 // how many tables it lay inside, in text that was not too deep
	frozen  bool  // the tables in it are frozen too
	foreign bool  // it is not in the form that Encode gives
}

// stored and foreign stand in as the parents of outermost tables.
var stored, foreign = new(span), &span{foreign: true}

func (src *span) freeze() { src.frozen = true }

func (src *span) Fill(t *vm.Table) { src.fill(t, true, src.nest) }

func (src *span) nest(text []byte, _, depth int) vm.Source {
	return &span{text: text, depth: src.depth + uint8(depth), frozen: src.frozen, foreign: src.foreign}
}

// A nester returns the source for a table's text, found at an offset and a depth in the text being read.
type nester func(text []byte, offset, depth int) vm.Source

// fill reads the span into t. eager is as for reader.list.
func (src *span) fill(t *vm.Table, eager bool, nest nester) {
	r := reader{Scanner: jsontext.NewScanner(src.text), text: src.text, nest: nest, frozen: src.frozen, keys: make([]readKey, 0, 8)}
	if src.text[0] == '[' {
		r.list(t, eager)
	} else {
		r.record(t)
	}
}
