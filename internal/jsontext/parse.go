package jsontext

import "bytes"

// Parse reads any JSON text up to MaxDepth deep, with or without a byte order
// mark. A null is absent: its field is left out, and in a list it leaves a hole.
// Of two fields with one key, the later one counts.
func Parse(text []byte) (Value, error) {
	s := NewScanner(bytes.TrimPrefix(text, []byte("\ufeff")))
	v := s.Value()
	if err := s.End(); err != nil {
		return Value{}, err
	}
	return v, nil
}

// Value reads the next value as Parse does.
func (s *Scanner) Value() Value {
	switch s.Peek() {
	case KindNil:
		s.Null()
	case KindBool:
		return Bool(s.Bool())
	case KindNumber:
		return Number(s.Number())
	case KindString:
		return String(string(s.Text()))
	case KindList:
		var items []Value
		for s.Enter(); s.More(); {
			items = append(items, s.Value())
		}
		for len(items) > 0 && items[len(items)-1].IsNil() {
			items = items[:len(items)-1]
		}
		return List(items)
	case KindMap:
		fields := map[string]Value{}
		for s.Enter(); s.More(); {
			key := string(s.Key())
			if field := s.Value(); field.IsNil() {
				delete(fields, key)
			} else {
				fields[key] = field
			}
		}
		return Map(fields)
	}
	return Value{}
}
