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
func Decode(text []byte) (vm.Value, error) { return decodeStored(text, storedSpan) }

// DecodeForeign is Decode for any JSON text, which it reads as jsontext.Parse does.
func DecodeForeign(text []byte) (vm.Value, error) {
	return decode(bytes.TrimPrefix(text, []byte("\ufeff")), foreignSpan)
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

func decodeStored(text []byte, source sourceFunc) (vm.Value, error) {
	v, err := decode(text, source)
	if err != nil {
		err = fmt.Errorf("the stored value is not valid JSON: %w", err)
	}
	return v, err
}

func decode(text []byte, source sourceFunc) (vm.Value, error) {
	if err := jsontext.Valid(text); err != nil {
		return vm.Nil, err
	}
	r := reader{Scanner: jsontext.NewScanner(text)}
	if kind := r.Peek(); kind == jsontext.KindList || kind == jsontext.KindMap {
		return vm.NewLazyTable(source(text[r.Offset():], r.Offset(), 0)).Value(), nil
	}
	return r.next(), nil
}

// A span is the source of a lazy table: its text.
type span struct {
	text    []byte
	depth   uint8 // how many tables enclosed it; it is known to fit MaxDepth at that depth or less
	frozen  bool  // the tables in it are frozen too
	foreign bool  // it may not be in the form that Encode gives, so Encode must not copy it
}

// A sourceFunc returns the lazy source for a table's text, which was found at an
// offset and a depth in the text being read.
type sourceFunc func(text []byte, offset, depth int) vm.Source

// storedSpan and foreignSpan are the sourceFuncs for a whole value.
func storedSpan(text []byte, _, _ int) vm.Source  { return &span{text: text} }
func foreignSpan(text []byte, _, _ int) vm.Source { return &span{text: text, foreign: true} }

func (src *span) freeze() { src.frozen = true }

// Fill implements vm.Source.
func (src *span) Fill(t *vm.Table) { src.fill(t, true, src.child) }

// child is the sourceFunc for the tables inside src.
func (src *span) child(text []byte, _, depth int) vm.Source {
	return &span{text: text, depth: src.depth + uint8(depth), frozen: src.frozen, foreign: src.foreign}
}

// fill reads the span into t. eager is as for reader.list.
func (src *span) fill(t *vm.Table, eager bool, source sourceFunc) {
	r := reader{Scanner: jsontext.NewScanner(src.text), text: src.text, source: source, frozen: src.frozen, keys: make([]readKey, 0, 8)}
	if src.text[0] == '[' {
		r.list(t, eager)
	} else {
		r.record(t)
	}
}
