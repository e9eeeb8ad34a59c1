package jsontext

import (
	"fmt"
	"strconv"
)

// A Scanner reads JSON text one value at a time, without building a tree.
//
//	s := NewScanner(text)
//	for s.Enter(); s.More(); {
//		key := s.Key()
//		switch s.Peek() { ... } // read or skip exactly one value
//	}
//	err := s.End()
//
// The first error in the text stops it: from then on Peek returns Invalid, More
// returns false, reads return zero, and End returns the error.
type Scanner struct {
	text    []byte
	pos     int
	depth   int
	maps    uint64 // a bit for each open table, the innermost lowest: set for a map
	entered bool   // More has not been called since Enter
	err     error
	scratch []byte
}

// NewScanner returns a Scanner at the start of text.
func NewScanner(text []byte) Scanner { return Scanner{text: text} }

// A SyntaxError says where text stops being a value.
type SyntaxError struct {
	Offset int // of the offending byte, from 0
	Reason string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s at byte %d", e.Reason, e.Offset+1) }

func (s *Scanner) fail(reason string) {
	if s.err == nil {
		s.err = &SyntaxError{s.pos, reason}
	}
	s.text, s.pos = nil, 0
}

func (s *Scanner) expected(what string) {
	found := "the end of the text"
	if s.pos < len(s.text) {
		found = strconv.Quote(string(s.text[s.pos : s.pos+1]))
	}
	s.fail("expected " + what + " but found " + found)
}

// next moves past white space, and returns the byte after it or 0 at the end.
func (s *Scanner) next() byte {
	for ; s.pos < len(s.text); s.pos++ {
		if c := s.text[s.pos]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// kinds gives the kind of a value by its first byte.
var kinds = func() (set [256]Kind) {
	for c := range set {
		set[c] = Invalid
	}
	for _, c := range "-0123456789" {
		set[c] = KindNumber
	}
	set['n'], set['t'], set['f'] = KindNil, KindBool, KindBool
	set['"'], set['['], set['{'] = KindString, KindList, KindMap
	return set
}()

// Peek returns the kind of the next value. KindNil stands for null.
func (s *Scanner) Peek() Kind {
	kind := kinds[s.next()]
	if kind == Invalid {
		s.expected("a value")
	}
	return kind
}

// Offset returns how many bytes have been read. After Peek, it is where the next value starts.
func (s *Scanner) Offset() int { return s.pos }

// Depth returns how many tables are open.
func (s *Scanner) Depth() int { return s.depth }

// Null reads null.
func (s *Scanner) Null() { s.word("null") }

// Bool reads a boolean.
func (s *Scanner) Bool() bool {
	if s.next() == 't' {
		return s.word("true")
	}
	s.word("false")
	return false
}

func (s *Scanner) word(word string) bool {
	s.next()
	if end := s.pos + len(word); end <= len(s.text) && string(s.text[s.pos:end]) == word {
		s.pos = end
		return true
	}
	s.fail("expected " + word)
	return false
}

// Enter reads the bracket that opens a list or a map.
func (s *Scanner) Enter() {
	c := s.next()
	switch {
	case c != '{' && c != '[':
		s.expected("a table")
	case s.depth == MaxDepth:
		s.fail(fmt.Sprintf("tables are nested more than %d deep", MaxDepth))
	default:
		s.maps <<= 1
		if c == '{' {
			s.maps |= 1
		}
		s.pos++
		s.depth++
		s.entered = true
	}
}

// More reports whether the innermost open table has another item or field. If
// it has none, More leaves the table.
func (s *Scanner) More() bool {
	c, first := s.next(), s.entered
	s.entered = false
	closer := byte(']')
	if s.maps&1 != 0 {
		closer = '}'
	}
	switch {
	case c == closer:
		s.pos++
		s.depth--
		s.maps >>= 1
		return false
	case first:
		return s.err == nil
	case c == ',':
		s.pos++
		return true
	}
	s.expected("',' or '" + string(closer) + "'")
	return false
}

// Key reads the key of a field, which lasts as a result of Text does.
func (s *Scanner) Key() []byte {
	key := s.Text()
	if s.next() != ':' {
		s.expected("':'")
		return nil
	}
	s.pos++
	return key
}

// Err returns the first error so far, as a *SyntaxError.
func (s *Scanner) Err() error { return s.err }

// End returns the first error, counting anything but white space that is left unread.
func (s *Scanner) End() error {
	if s.next(); s.pos < len(s.text) {
		s.expected("nothing more")
	}
	return s.err
}
