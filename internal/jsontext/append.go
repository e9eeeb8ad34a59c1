package jsontext

import (
	"math"
	"strconv"
	"unicode/utf8"
)

// wide is the number of entries from which a table caches its text, so that a
// change beside it does not pay for sorting and encoding it again.
const wide = 128

// Append appends the text of v, with the keys of each map in byte order.
func Append(dst []byte, v Value) []byte {
	if v.Len() < wide {
		return encode(dst, v)
	}
	if text := v.table.text.Load(); text != nil {
		return append(dst, *text...)
	}
	start := len(dst)
	dst = encode(dst, v)
	v.table.text.Store(new(string(dst[start:])))
	return dst
}

func encode(dst []byte, v Value) []byte {
	switch v.kind {
	case KindBool:
		return strconv.AppendBool(dst, v.num != 0)
	case KindNumber:
		return AppendNumber(dst, v.num)
	case KindString:
		return AppendString(dst, v.str)
	case KindList:
		dst = append(dst, '[')
		for i, item := range v.table.items {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = Append(dst, item)
		}
		return append(dst, ']')
	case KindMap:
		dst = append(dst, '{')
		for i, key := range v.Keys() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = append(AppendString(dst, key), ':')
			dst = Append(dst, v.table.fields[key])
		}
		return append(dst, '}')
	}
	return append(dst, "null"...)
}

// String returns the text of v.
func (v Value) String() string { return string(Append(nil, v)) }

// numerals has the digits of 0 to 999, so that appending one needs no branch on its length.
var numerals = func() (all [1000]struct {
	digits [3]byte
	length uint8
}) {
	for n := range all {
		all[n].length = uint8(len(strconv.AppendInt(all[n].digits[:0], int64(n), 10)))
	}
	return all
}()

// AppendNumber appends a finite number in the shortest form that reads back equal.
func AppendNumber(dst []byte, f float64) []byte {
	if n := int64(f); float64(n) == f && -1<<53 < n && n < 1<<53 {
		switch {
		case n == 0 && math.Signbit(f):
			return append(dst, '-', '0')
		case uint64(n) < uint64(len(numerals)):
			small := &numerals[n]
			return append(dst, small.digits[0], small.digits[1], small.digits[2])[:len(dst)+int(small.length)]
		}
		return strconv.AppendInt(dst, n, 10)
	}
	if size := math.Abs(f); size < 1e-6 || size >= 1e21 {
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}

// unescaped marks the ASCII bytes that stand for themselves in a string.
var unescaped = func() (set [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		set[c] = c != '"' && c != '\\'
	}
	return set
}()

// AppendString appends a string of any bytes, in quotes.
func AppendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	copied := 0
	for i := 0; i < len(s); {
		c := s[i]
		if unescaped[c] {
			i++
			continue
		}
		if _, size := utf8.DecodeRuneInString(s[i:]); size > 1 {
			i += size
			continue
		}
		dst = appendEscape(append(dst, s[copied:i]...), c)
		i++
		copied = i
	}
	return append(append(dst, s[copied:]...), '"')
}

func appendEscape(dst []byte, c byte) []byte {
	const hex = "0123456789abcdef"
	switch {
	case c == '"' || c == '\\':
		return append(dst, '\\', c)
	case c == '\n':
		return append(dst, `\n`...)
	case c == '\r':
		return append(dst, `\r`...)
	case c == '\t':
		return append(dst, `\t`...)
	case c < ' ':
		dst = append(dst, `\u00`...)
	default:
		dst = append(dst, `\udc`...)
	}
	return append(dst, hex[c>>4], hex[c&15])
}
