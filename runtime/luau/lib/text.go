package lib

import (
	"slices"
	"strings"

	"moudserver/runtime/luau/vm"
)

// grow returns b with room for n more bytes, if the memory limit allows them.
func grow(t *vm.Thread, b []byte, n int) []byte {
	if n > cap(b)-len(b) {
		return growSlow(t, b, n)
	}
	return b
}

// growSlow is the slow path of grow, kept apart so that grow is inlined.
//
//go:noinline
func growSlow(t *vm.Thread, b []byte, n int) []byte {
	t.Reserve(len(b) + n)
	return slices.Grow(b, n)
}

// add appends s to b, if the memory limit allows.
func add(t *vm.Thread, b []byte, s string) []byte { return append(grow(t, b, len(s)), s...) }

// allocate returns n zero bytes, if the memory limit allows them.
func allocate(t *vm.Thread, n int) []byte {
	t.Reserve(n)
	return make([]byte, n)
}

// adopt makes a string of b, and copies it only if most of its room is unused. The caller must not use b again.
func adopt(b []byte) vm.Value {
	if cap(b) > 2*len(b)+64 {
		return vm.String(string(b))
	}
	return vm.AdoptString(b)
}

// substring returns a piece of whole as a value. A small piece of a long string is copied, so that it does not keep the rest alive.
func substring(piece, whole string) vm.Value {
	switch {
	case len(piece) == 1:
		return oneByte[piece[0]]
	case len(whole) > 256 && len(piece) < len(whole)/8:
		piece = strings.Clone(piece)
	}
	return vm.String(piece)
}

var oneByte = func() (table [256]vm.Value) {
	for c := range table {
		table[c] = adopt([]byte{byte(c)})
	}
	return table
}()

// addText appends a string or a number, and reports whether v is one.
func addText(t *vm.Thread, b []byte, v vm.Value) ([]byte, bool) {
	if s, ok := v.Str(); ok {
		return add(t, b, s), true
	}
	if f, ok := v.Number(); ok {
		return vm.AppendNumber(grow(t, b, 32), f), true
	}
	return b, false
}

// beforeZero cuts s where C would see its end.
func beforeZero(s string) string {
	s, _, _ = strings.Cut(s, "\x00")
	return s
}
