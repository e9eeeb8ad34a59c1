package jsontext

import (
	"bytes"
	"encoding/binary"
)

// Skip moves past the next value and returns its text. It does not look for
// faults inside a table, so it is for text that is known to be valid.
func (s *Scanner) Skip() []byte {
	kind := s.Peek()
	text, start := s.text, s.pos
	if kind != KindList && kind != KindMap {
		s.Validate(0)
	} else if end := tableEnd(text, start); end >= 0 {
		s.pos = end
	} else {
		s.fail("the table is never closed")
	}
	if s.err != nil {
		return nil
	}
	return text[start:s.pos:s.pos]
}

// SkipSame moves past the next value if it is a table whose text is that of known,
// a valid value, and reports whether it did.
func (s *Scanner) SkipSame(known []byte) bool {
	kind := s.Peek()
	return (kind == KindList || kind == KindMap) && s.SkipText(known)
}

// SkipText moves past known if exactly that comes next, and reports whether it did.
func (s *Scanner) SkipText(known []byte) bool {
	same := bytes.HasPrefix(s.text[s.pos:], known)
	if same {
		s.pos += len(known)
	}
	return same
}

// Valid returns a *SyntaxError unless text is exactly one value.
func Valid(text []byte) error {
	if compactEnd(text, 0, 0) == len(text) {
		return nil
	}
	s := NewScanner(text)
	s.Validate(MaxDepth + 1) // Enter enforces MaxDepth, with an error
	return s.End()
}

// Validate moves past the next value, reading all of it, so that Err has any
// syntax error in it. It returns false, and stops, at a table that makes the value
// more than depth tables deep.
func (s *Scanner) Validate(depth int) bool {
	switch kind := s.Peek(); kind {
	case KindNil:
		s.Null()
	case KindBool:
		s.Bool()
	case KindNumber:
		s.Number()
	case KindString:
		s.Text()
	case KindList, KindMap:
		if depth == 0 {
			return false
		}
		for s.Enter(); s.More(); {
			if kind == KindMap {
				s.Key()
			}
			if !s.Validate(depth - 1) {
				return false
			}
		}
	}
	return true
}

// ones has 1 in each of its eight bytes.
const ones = 0x0101010101010101

// matches has 1 in each byte where word holds c, and 0 in the others.
func matches(word uint64, c byte) uint64 {
	x := word ^ ones*uint64(c)
	return ^((x&(0x7f*ones) + 0x7f*ones) | x) >> 7 & ones
}

// tableEnd returns the offset after the table that opens at text[start], or -1.
//
// It counts brackets outside strings eight bytes at a time. Multiplying by ones
// puts in each byte the sum of those up to it, so the low bit of the running
// count of quotes says which bytes are inside a string. Only a word that holds
// a backslash, or that might close the table, is read byte by byte.
func tableEnd(text []byte, start int) int {
	const fold = '{' - '[' // setting this bit turns square brackets into braces
	var depth, inString uint64 = 1, 0
	for i := start + 1; i < len(text); {
		for ; i+8 <= len(text); i += 8 {
			word := binary.LittleEndian.Uint64(text[i:])
			quoted := (matches(word, '"') + inString) * ones & ones
			closes := (matches(word|fold*ones, '}') &^ quoted) * ones >> 56
			if closes >= depth || matches(word, '\\') != 0 {
				break
			}
			depth += (matches(word|fold*ones, '{')&^quoted)*ones>>56 - closes
			inString = quoted >> 56
		}
		for end := min(i+8, len(text)); i < end; i++ {
			switch c := text[i]; {
			case c == '"':
				inString ^= 1
			case c == '\\':
				i++
			case inString != 0:
			case c|fold == '{':
				depth++
			case c|fold == '}':
				if depth--; depth == 0 {
					return i + 1
				}
			}
		}
	}
	return -1
}
