package jsontext

import (
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// exactDigits is how many decimal digits a float64 always holds exactly.
const exactDigits = 15

var powersOfTen = [exactDigits]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

// Number reads a number. One too large to be finite is an error.
func (s *Scanner) Number() float64 {
	negative := s.next() == '-'
	text, first := s.text, s.pos
	if negative {
		first++
	}
	n, i := digits(text, first, 0)
	whole, decimals := i-first, 0
	valid := whole == 1 || whole > 1 && text[first] != '0'
	if i < len(text) && text[i] == '.' {
		point := i + 1
		n, i = digits(text, point, n)
		decimals = i - point
		valid = valid && decimals > 0
	}
	if !valid {
		s.fail("malformed number")
		return 0
	}
	if whole+decimals > exactDigits || i < len(text) && text[i]|0x20 == 'e' {
		return s.longNumber(i)
	}
	s.pos = i
	f := float64(n)
	if decimals > 0 {
		f /= powersOfTen[decimals] // both are exact, so the quotient is rounded correctly
	}
	if negative {
		return -f
	}
	return f
}

// digits adds the digits at text[i:] to n, and returns where they end.
func digits(text []byte, i int, n int64) (int64, int) {
	for ; i < len(text) && text[i]-'0' < 10; i++ {
		n = n*10 + int64(text[i]-'0')
	}
	return n, i
}

// longNumber reads a number whose exponent, if it has one, starts at end.
func (s *Scanner) longNumber(end int) float64 {
	text := s.text
	if end < len(text) && text[end]|0x20 == 'e' {
		if end++; end < len(text) && (text[end] == '+' || text[end] == '-') {
			end++
		}
		_, end = digits(text, end, 0)
	}
	f, err := strconv.ParseFloat(string(text[s.pos:end]), 64)
	if err != nil {
		s.fail("malformed or infinite number")
		return 0
	}
	s.pos = end
	return f
}

// Text reads a string. The result is part of the text when the string has no
// escapes. Otherwise it lasts until the next call of Text or Key.
func (s *Scanner) Text() []byte {
	if s.next() != '"' {
		s.expected("a string")
		return nil
	}
	text, start := s.text, s.pos+1
	end := literalEnd(text, start)
	if end < len(text) && text[end] == '"' {
		s.pos = end + 1
		return text[start:end:end]
	}
	s.pos = start
	return s.unescape()
}

// literal marks the bytes that are read as themselves inside a string.
var literal = func() (set [256]bool) {
	for c := range set {
		set[c] = unescaped[c] || c >= utf8.RuneSelf
	}
	return set
}()

func literalEnd(text []byte, i int) int {
	for i < len(text) && literal[text[i]] {
		i++
	}
	return i
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape reads the rest of a string into the scratch buffer.
func (s *Scanner) unescape() []byte {
	out := s.scratch[:0]
	for {
		end := literalEnd(s.text, s.pos)
		out = append(out, s.text[s.pos:end]...)
		s.pos = end
		rest := s.text[end:]
		switch {
		case len(rest) > 0 && rest[0] == '"':
			s.pos++
			s.scratch = out
			return out
		case len(rest) < 2 || rest[0] != '\\':
			s.expected("the end of the string")
			return nil
		case escapes[rest[1]] != 0:
			out = append(out, escapes[rest[1]])
			s.pos += 2
			continue
		}
		r, ok := codeUnit(rest)
		if !ok {
			s.fail("malformed escape")
			return nil
		}
		s.pos += codeUnitSize
		low, _ := codeUnit(rest[codeUnitSize:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			out = utf8.AppendRune(out, pair)
			s.pos += codeUnitSize
		} else if 0xdc80 <= r && r <= 0xdcff {
			out = append(out, byte(r))
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
}

const codeUnitSize = len(`\u0000`)

// codeUnit reads the \u escape at the start of text.
func codeUnit(text []byte) (rune, bool) {
	if len(text) < codeUnitSize || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[2:codeUnitSize]), 16, 16)
	return rune(n), err == nil
}
