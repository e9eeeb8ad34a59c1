package schema

import (
	"errors"
	"slices"

	"moudserver/internal/jsontext"
)

// CheckPart is Check for the part of root at path, and for the size of each
// table on the way to it. A fault elsewhere in root is passed over.
func (s *Schema) CheckPart(root jsontext.Value, path jsontext.Path) error {
	v, at := root, 0
	for ; at < len(path); at++ {
		if s.spec.Type == Optional && !v.IsNil() {
			s = s.spec.Item
		}
		if s.spec.Type == Any && !v.IsNil() {
			return nil
		}
		if !s.holds(v) {
			break
		}
		if f := s.within(float64(v.Len()), "has %s entries"); f != nil {
			return &fault{Path: path[:at], Reason: f.Reason}
		}
		step := path[at]
		if v = v.At(path[at : at+1]); v.IsNil() && s.spec.Fields[step.Key] == nil {
			return nil // an entry was removed
		}
		var f *fault
		if s, f = s.part(step); f != nil {
			return &fault{Path: path[:at+1], Reason: f.Reason}
		}
	}
	err := s.Check(v)
	if f, ok := errors.AsType[*fault](err); ok {
		f.Path = slices.Concat(path[:at], f.Path)
	}
	return err
}

// holds reports whether v is a table whose entries s judges one by one.
func (s *Schema) holds(v jsontext.Value) bool {
	switch s.spec.Type {
	case Record, Map:
		return s.takes(v.Kind())
	case Array:
		return v.IsTable() && len(v.Fields()) == 0
	}
	return false
}
