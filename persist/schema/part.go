package schema

import (
	"errors"
	"slices"

	"moudserver/internal/jsontext"
)

// CheckPart is Check for the part of root at path, and for the size of each
// table on the way to it. An error elsewhere in root is ignored.
func (s *Schema) CheckPart(root jsontext.Value, path jsontext.Path) error {
	v, at := root, 0
	for ; at < len(path); at++ {
		if s.spec.Type == Optional && !v.IsNil() {
			s = s.spec.Item
		}
		if s.spec.Type == Any && !v.IsNil() {
			return nil
		}
		if !s.checksEntries(v) {
			break
		}
		if bad := s.checkBounds(float64(v.Len()), "has %s entries"); bad != nil {
			return &jsontext.PathError{Path: path[:at], Reason: bad.Reason}
		}
		step := path[at]
		if v = v.At(path[at : at+1]); v.IsNil() && s.spec.Fields[step.Key] == nil {
			return nil // an entry was removed
		}
		var bad *jsontext.PathError
		if s, bad = s.part(step); bad != nil {
			return &jsontext.PathError{Path: path[:at+1], Reason: bad.Reason}
		}
	}
	err := s.Check(v)
	if bad, ok := errors.AsType[*jsontext.PathError](err); ok {
		bad.Path = slices.Concat(path[:at], bad.Path)
	}
	return err
}

// checksEntries reports whether v is a table whose entries s checks one by one.
func (s *Schema) checksEntries(v jsontext.Value) bool {
	switch s.spec.Type {
	case Record, Map:
		return s.allowsKind(v.Kind())
	case Array:
		return v.IsTable() && len(v.Fields()) == 0
	}
	return false
}
