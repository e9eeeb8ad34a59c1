package tree

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Class says which properties an instance has. Classes never change.
type Class struct {
	Name string
	Base *Class // nil for Instance
	// Internal classes are bases, or are made by the server alone.
	Internal bool
	// Properties lists the inherited ones first.
	Properties []*Property

	hides     bool // neither it nor its contents are sent to players
	suspends  bool // its contents are not drawn, and touch nothing
	slots     int  // how many properties are stored
	byName    map[string]*Property
	reference *Property // its property that holds an instance, if any
}

// A Property is one typed field of a class.
type Property struct {
	Name     string
	Type     Type
	Default  Value    // nil for references
	Choices  []string // if set, the only strings that it takes
	ReadOnly bool     // to scripts

	slot      int               // where an instance keeps it, or noSlot
	low, high float64           // numbers and vectors are clamped to these
	check     func(Value) error // may refuse a value of the right type
}

// noSlot marks a property that Get and Set work out from something else.
const noSlot = -1

var classes = map[string]*Class{}

// ClassNamed returns a class, or nil.
func ClassNamed(name string) *Class { return classes[name] }

// ClassNames lists every class in alphabetical order.
func ClassNames() []string { return slices.Sorted(maps.Keys(classes)) }

func define(name string, base *Class, own ...*Property) *Class {
	c := &Class{Name: name, Base: base, byName: map[string]*Property{}}
	if base != nil {
		c.Properties, c.slots = slices.Clone(base.Properties), base.slots
	}
	for _, p := range own {
		if p.slot != noSlot {
			p.slot = c.slots
			c.slots++
		}
	}
	c.Properties = append(c.Properties, own...)
	for _, p := range c.Properties {
		c.byName[p.Name] = p
		if p.Type == TypeInstance {
			c.reference = p
		}
	}
	classes[name] = c
	return c
}

func (c *Class) internal() *Class   { c.Internal = true; return c }
func (c *Class) inert() *Class      { c.suspends = true; return c }
func (c *Class) serverOnly() *Class { c.hides = true; return c.inert() }

// IsA reports whether c is base or inherits from it.
func (c *Class) IsA(base *Class) bool {
	for ; c != nil; c = c.Base {
		if c == base {
			return true
		}
	}
	return false
}

// Property returns the property of that name, or nil.
func (c *Class) Property(name string) *Property { return c.byName[name] }

func property(name string, initial Value) *Property {
	return &Property{Name: name, Type: initial.Type(), Default: initial, low: math.Inf(-1), high: math.Inf(1)}
}

func reference(name string) *Property { return &Property{Name: name, Type: TypeInstance} }

func fraction(name string) *Property { return property(name, Number(0)).between(0, 1) }

// choice defines a string property whose default is the first of its choices.
func choice(name string, choices ...string) *Property {
	p := property(name, String(choices[0]))
	p.Choices = choices
	return p
}

func (p *Property) between(low, high float64) *Property { p.low, p.high = low, high; return p }
func (p *Property) atLeast(low float64) *Property       { p.low = low; return p }
func (p *Property) readOnly() *Property                 { p.ReadOnly = true; return p }

func (p *Property) checked(check func(Value) error) *Property { p.check = check; return p }

func (p *Property) computed() *Property { p.slot = noSlot; return p }

// Accept returns what the property would hold if given v, which is clamped to
// the property's range, or says why it cannot hold v.
func (p *Property) Accept(v Value) (Value, error) {
	switch {
	case v == nil && p.Type == TypeInstance:
		return nil, nil
	case v == nil:
		return nil, p.WrongType("nil")
	case v.Type() != p.Type:
		return nil, p.WrongType(string(v.Type()))
	case !v.Finite():
		return nil, fmt.Errorf("%s cannot hold NaN or an infinity", p.Name)
	}
	err := checkText(v)
	if err == nil && p.check != nil {
		err = p.check(v)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Name, err)
	}
	switch v := v.(type) {
	case Number:
		return Number(clamp(float64(v), p.low, p.high)), nil
	case Vec3:
		return v.clamp(p.low, p.high), nil
	case CFrame:
		return CFrame{v.Position.clamp(-maxExtent, maxExtent), v.Rotation}, nil
	case String:
		if p.Choices != nil && !slices.Contains(p.Choices, string(v)) {
			return nil, fmt.Errorf("%s cannot be %q: it takes %s", p.Name, v, strings.Join(p.Choices, ", "))
		}
	case *Instance:
		if v.Destroyed() {
			return nil, nil
		}
	}
	return v, nil
}

// WrongType returns the error for giving the property a value of another type.
func (p *Property) WrongType(got string) error {
	return fmt.Errorf("%s takes %s, got %s", p.Name, p.Type, got)
}
