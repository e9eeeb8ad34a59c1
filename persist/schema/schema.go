// Package schema says what shape a stored value must have, and fills in its
// missing fields from a template. Profiles and shared stores both use it.
package schema

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"moudserver/internal/jsontext"
)

// A Type is the sort of value that a schema accepts.
type Type uint8

// The types, with the fields of Spec that each one reads.
const (
	Any      Type = iota // every value but nil
	Boolean              // true or false
	Number               // Bounds
	Integer              // Bounds
	String               // Bounds, on its length in characters
	Enum                 // Values
	Record               // Fields, Open, and Item for the extra fields of an open record
	Array                // Item, and Bounds on the number of items
	Map                  // Item, Key, and Bounds on the number of entries
	Optional             // Item, or nil
	Union                // Choices
)

// Bounds are inclusive. An infinite one leaves its side open.
type Bounds struct{ Min, Max float64 }

// A Spec describes a schema to New.
type Spec struct {
	Type    Type
	Default jsontext.Value
	Bounds  *Bounds
	Values  []jsontext.Value
	Fields  map[string]*Schema
	Open    bool
	Key     *Schema
	Item    *Schema
	Choices []*Schema
}

// A Schema accepts some values and refuses the rest. It never changes, and is
// safe for concurrent use.
type Schema struct {
	spec     Spec
	bounds   Bounds
	names    []string  // of a record's fields, in byte order
	fields   []*Schema // in the same order
	template jsontext.Value
	depth    int
	size     int // counting a part once for each use
}

// These bound the work of a check, however a schema's parts are reused.
const (
	maxDepth = 4 * jsontext.MaxDepth
	maxSize  = 100_000
)

// New returns the schema that spec describes, and keeps spec's slices and maps.
func New(spec Spec) (*Schema, error) {
	s := &Schema{spec: spec, bounds: Bounds{math.Inf(-1), math.Inf(1)}, size: 1}
	if spec.Bounds != nil {
		s.bounds = *spec.Bounds
	}
	s.names = slices.Sorted(maps.Keys(spec.Fields))
	for _, name := range s.names {
		s.fields = append(s.fields, spec.Fields[name])
	}
	for _, part := range s.parts() {
		if part != nil {
			s.depth, s.size = max(s.depth, part.depth+1), s.size+part.size
		}
	}
	switch {
	case !(s.bounds.Min <= s.bounds.Max):
		return nil, fmt.Errorf("no value is from %v to %v", s.bounds.Min, s.bounds.Max)
	case spec.Type == Enum && len(spec.Values) == 0, spec.Type == Union && len(spec.Choices) == 0:
		return nil, errors.New("there must be at least one choice")
	case slices.ContainsFunc(spec.Values, jsontext.Value.IsTable):
		return nil, errors.New("a choice must be a boolean, a number or a string")
	case s.depth > maxDepth || s.size > maxSize:
		return nil, fmt.Errorf("a schema may be at most %d deep and have at most %d parts", maxDepth, maxSize)
	}
	if s.template = spec.Default; s.template.IsNil() {
		s.template = s.zero()
	} else if err := s.Check(s.template); err != nil {
		return nil, fmt.Errorf("the default does not fit: %w", err)
	}
	return s, nil
}

// parts returns the schemas directly inside s, in a fixed order. Some may be nil.
func (s *Schema) parts() []*Schema {
	return slices.Concat([]*Schema{s.spec.Key, s.spec.Item}, s.spec.Choices, s.fields)
}

// Default returns the template that s stands for. A part that was given no
// default is false, empty, its first choice, or the allowed number nearest 0.
// An optional part is absent. A part for which none of these is allowed, such
// as Any, needs a default of its own for the result to pass Check.
func (s *Schema) Default() jsontext.Value { return s.template }

func (s *Schema) zero() jsontext.Value {
	switch s.spec.Type {
	case Boolean:
		return jsontext.Bool(false)
	case Number:
		return jsontext.Number(finite(min(max(0, s.bounds.Min), s.bounds.Max)))
	case Integer:
		return jsontext.Number(finite(min(max(0, math.Ceil(s.bounds.Min)), math.Floor(s.bounds.Max))))
	case String:
		return jsontext.String("")
	case Enum:
		return s.spec.Values[0]
	case Union:
		return s.spec.Choices[0].template
	case Record, Array, Map:
		fields := map[string]jsontext.Value{}
		for name, field := range s.spec.Fields {
			if !field.template.IsNil() {
				fields[name] = field.template
			}
		}
		return jsontext.Map(fields)
	}
	return jsontext.Value{}
}

// finite returns the finite number nearest f, and never negative zero.
func finite(f float64) float64 { return min(max(f, -math.MaxFloat64), math.MaxFloat64) + 0 }

// Same reports whether two schemas were built alike. Either may be nil.
func Same(a, b *Schema) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	return a.spec.Type == b.spec.Type && a.spec.Open == b.spec.Open && a.bounds == b.bounds &&
		jsontext.Equal(a.spec.Default, b.spec.Default) &&
		slices.EqualFunc(a.spec.Values, b.spec.Values, jsontext.Equal) &&
		slices.Equal(a.names, b.names) &&
		slices.EqualFunc(a.parts(), b.parts(), Same)
}
