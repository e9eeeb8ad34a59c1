package jsontext

import "bytes"

// Skip moves past the next value and returns its text. It does not look for
// errors inside a table, so it is for text that is known to be valid.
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

// tableEnd returns the offset after the table that opens at text[start], or -1.
func tableEnd(text []byte, start int) int {
	depth := 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}
