package lib

import (
	"math"
	"slices"
	"strings"

	"moudserver/runtime/luau/vm"
)

// A fieldKind is what one option of a pack format stands for.
type fieldKind uint8

const (
	noField fieldKind = iota // padding, or a setting
	signedField
	unsignedField
	floatField
	fixedText
	countedText
	zeroEndedText
)

type field struct {
	kind fieldKind
	size int // for countedText, that of the count
}

var plainFields = [256]field{
	'b': {signedField, 1}, 'h': {signedField, 2}, 'j': {signedField, 4}, 'l': {signedField, 8},
	'B': {unsignedField, 1}, 'H': {unsignedField, 2}, 'J': {unsignedField, 4}, 'T': {unsignedField, 4}, 'L': {unsignedField, 8},
	'f': {floatField, 4}, 'd': {floatField, 8}, 'n': {floatField, 8}, 'z': {zeroEndedText, 0}, 'x': {noField, 1},
}

// A layout reads a pack format, which is argument 1, one field at a time.
type layout struct {
	t         *vm.Thread
	format    string
	bigEndian bool
	maxAlign  int
}

func newLayout(t *vm.Thread) layout {
	return layout{t: t, format: beforeZero(t.CheckString(1)), maxAlign: 1}
}

func (l *layout) number(fallback int) int {
	if l.format == "" || l.format[0]-'0' > 9 {
		return fallback
	}
	n := 0
	for ; l.format != "" && l.format[0]-'0' < 10; l.format = l.format[1:] {
		if n = n*10 + int(l.format[0]-'0'); n > vm.MaxString {
			l.t.Errorf("size specifier is too large")
		}
	}
	return n
}

func (l *layout) integerSize(fallback int) int {
	n := l.number(fallback)
	if n < 1 || n > 16 {
		l.t.Errorf("integral size (%d) out of limits [1,16]", n)
	}
	return n
}

func (l *layout) option() field {
	option := l.format[:1]
	l.format = l.format[1:]
	switch option {
	case "i":
		return field{signedField, l.integerSize(4)}
	case "I":
		return field{unsignedField, l.integerSize(4)}
	case "s":
		return field{countedText, l.integerSize(4)}
	case "c":
		size := l.number(-1)
		if size < 0 {
			l.t.Errorf("missing size for format option 'c'")
		}
		return field{fixedText, size}
	case "<", "=", ">":
		l.bigEndian = option == ">"
	case "!":
		l.maxAlign = l.integerSize(8)
	case " ", "X":
	default:
		if plainFields[option[0]] == (field{}) {
			l.t.Errorf("invalid format option '%s'", option)
		}
	}
	return plainFields[option[0]]
}

// next returns the field that comes at offset, and the padding that aligns it.
func (l *layout) next(offset int) (f field, padding int) {
	l.t.Poll()
	alignOnly := l.format[0] == 'X'
	f = l.option()
	model := f
	if alignOnly {
		if l.format != "" {
			model = l.option()
		}
		require(l.t, model.kind != fixedText && model.size > 0, 1, "invalid next option for option 'X'")
	}
	align := min(model.size, l.maxAlign)
	if align <= 1 || f.kind == fixedText {
		return f, 0
	}
	require(l.t, align&(align-1) == 0, 1, "format asks for alignment not power of 2")
	return f, -offset & (align - 1)
}

// put appends n as size bytes. Those past the eighth are all ones if negative is set.
func (l *layout) put(out []byte, n uint64, size int, negative bool) []byte {
	for range size {
		out = append(out, byte(n))
		if n >>= 8; negative {
			n |= 0xFF << 56
		}
	}
	if l.bigEndian {
		slices.Reverse(out[len(out)-size:])
	}
	return out
}

// get reads all of data as one integer.
func (l *layout) get(data string, signed bool) uint64 {
	at := func(i int) byte {
		if l.bigEndian {
			return data[len(data)-1-i]
		}
		return data[i]
	}
	var n uint64
	for i := range min(len(data), 8) {
		n |= uint64(at(i)) << (8 * i)
	}
	var extension byte
	if signed {
		unused := 64 - 8*min(len(data), 8)
		n = uint64(int64(n<<unused) >> unused)
		extension = byte(int64(n) >> 63)
	}
	for i := 8; i < len(data); i++ {
		if at(i) != extension {
			l.t.Errorf("%d-byte integer does not fit into Lua Integer", len(data))
		}
	}
	return n
}

func addZeros(t *vm.Thread, out []byte, n int) []byte {
	return append(grow(t, out, n), make([]byte, n)...)
}

func stringPack(t *vm.Thread) int {
	l := newLayout(t)
	var out []byte
	for arg := 1; l.format != ""; {
		f, padding := l.next(len(out))
		if f.kind == noField {
			out = addZeros(t, out, padding+f.size)
			continue
		}
		if arg++; arg > len(t.Args()) {
			wanted := "number"
			if f.kind >= fixedText {
				wanted = "string"
			}
			t.ArgError(arg, wanted+" expected, got nil")
		}
		out = l.pack(grow(t, addZeros(t, out, padding), f.size), f, arg)
	}
	return t.Return(adopt(out))
}

func (l *layout) pack(out []byte, f field, arg int) []byte {
	t, bits := l.t, 8*f.size
	switch f.kind {
	case signedField:
		n := toInt64(t.CheckNumber(arg))
		require(t, n>>(bits-1) == n>>63, arg, "integer overflow")
		return l.put(out, uint64(n), f.size, n < 0)
	case unsignedField:
		n := uint64(toInt64(t.CheckNumber(arg)))
		require(t, n>>bits == 0, arg, "unsigned overflow")
		return l.put(out, n, f.size, false)
	case floatField:
		if f.size == 4 {
			return l.put(out, uint64(math.Float32bits(float32(t.CheckNumber(arg)))), 4, false)
		}
		return l.put(out, math.Float64bits(t.CheckNumber(arg)), 8, false)
	}
	s := t.CheckString(arg)
	switch f.kind {
	case fixedText:
		require(t, len(s) <= f.size, arg, "string longer than given size")
		return addZeros(t, append(out, s...), f.size-len(s))
	case countedText:
		require(t, len(s)>>bits == 0, arg, "string length does not fit in given size")
		return add(t, l.put(out, uint64(len(s)), f.size, false), s)
	}
	require(t, beforeZero(s) == s, arg, "string contains zeros")
	return addZeros(t, add(t, out, s), 1)
}

func stringPackSize(t *vm.Thread) int {
	l, total := newLayout(t), 0
	for l.format != "" {
		f, padding := l.next(total)
		require(t, f.kind != countedText && f.kind != zeroEndedText, 1, "variable-length format")
		total += padding + f.size
		require(t, total <= vm.MaxString, 1, "format result too large")
	}
	return t.Return(vm.Int(total))
}

func stringUnpack(t *vm.Thread) int {
	l, data := newLayout(t), t.CheckString(2)
	offset := max(position(optInt(t, 3, 1), len(data))-1, 0)
	require(t, offset <= len(data), 3, "initial position out of string")
	take := func(n uint64) string {
		require(t, n <= uint64(len(data)-offset), 2, "data string too short")
		offset += int(n)
		return data[offset-int(n) : offset]
	}
	results := make([]vm.Value, 0, 8)
	for l.format != "" {
		f, padding := l.next(offset)
		raw := take(uint64(padding + f.size))[padding:]
		requireRoom(t, len(results)+2, "too many results")
		var v vm.Value
		switch f.kind {
		case noField:
			continue
		case signedField:
			v = vm.Number(float64(int64(l.get(raw, true))))
		case unsignedField:
			v = vm.Number(float64(l.get(raw, false)))
		case floatField:
			if bits := l.get(raw, false); f.size == 4 {
				v = vm.Number(float64(math.Float32frombits(uint32(bits))))
			} else {
				v = vm.Number(math.Float64frombits(bits))
			}
		case fixedText:
			v = substring(raw, data)
		case countedText:
			v = substring(take(l.get(raw, false)), data)
		case zeroEndedText:
			n := strings.IndexByte(data[offset:], 0)
			require(t, n >= 0, 2, "unfinished string for format 'z'")
			v = substring(take(uint64(n + 1))[:n], data)
		}
		results = append(results, v)
	}
	return t.Return(append(results, vm.Int(offset+1))...)
}
