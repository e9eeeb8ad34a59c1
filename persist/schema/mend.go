package schema

import (
	"slices"

	"moudserver/persist/value"
)

// A Torn is a value that may have gaps, where there was something that cannot be
// stored. The zero Torn is a gap.
type Torn struct {
	Whole value.Value // set if it has no gap
	parts []TornPart  // or else its fields, or its items in order
}

// TornTable returns the table that has these fields, or these items in order.
func TornTable(parts []TornPart) Torn {
	if slices.ContainsFunc(parts, func(p TornPart) bool { return p.Whole.IsNil() }) {
		return Torn{parts: parts}
	}
	return Torn{Whole: anything.mendTable(parts, nil)}
}

// IsGap reports whether nothing of the value can be stored.
func (t Torn) IsGap() bool { return t.Whole.IsNil() && t.parts == nil }

// A TornPart is one item or field.
type TornPart struct {
	Step value.Step
	Torn
}

// Mend closes the gaps in v. Where s cannot do without a part, it takes what the
// first of spares has there that fits, or else the part's default. If neither will
// do, the table around the part is a gap in turn, and nil stands for that.
// Mend changes nothing else, so the result may still not fit.
func (s *Schema) Mend(v Torn, spares []value.Value) value.Value {
	switch {
	case len(v.parts) == 0:
		return v.Whole
	case s.spec.Type == Optional:
		return s.spec.Item.Mend(v, spares)
	case s.spec.Type != Union:
		return s.mendTable(v.parts, spares)
	}
	for _, choice := range s.spec.Choices {
		if mended := choice.Mend(v, spares); !mended.IsNil() && choice.Check(mended) == nil {
			return mended
		}
	}
	return value.Value{}
}

func (s *Schema) mendTable(parts []TornPart, spares []value.Value) value.Value {
	var items []value.Value
	fields := map[string]value.Value{}
	left := len(parts) // how many it has if no more are left out
	for _, p := range parts {
		step := p.Step
		if step.Index != 0 {
			step.Index = len(items) + 1 // a list closes up, as the spares have
		}
		v, needed := p.Whole, false
		if v.IsNil() {
			v, needed = s.mendPart(step, p.Torn, spares, float64(left) <= s.bounds.Min)
		}
		switch {
		case v.IsNil() && needed:
			return value.Value{}
		case v.IsNil():
			left--
		case step.Index != 0:
			items = append(items, v)
		default:
			fields[step.Key] = v
		}
	}
	if items != nil {
		return value.List(items)
	}
	return value.Map(fields)
}

// mendPart mends one part of a table, and reports whether the table needs it, as a
// scant one needs them all.
func (s *Schema) mendPart(step value.Step, torn Torn, spares []value.Value, scant bool) (v value.Value, needed bool) {
	part, refused := s.part(step)
	if refused != nil || !s.takes(value.KindMap) { // a breach of another kind, unless the part is a gap
		return anything.Mend(torn, nil), false
	}
	inner := make([]value.Value, len(spares), len(spares)+1)
	for i, spare := range spares {
		inner[i] = spare.At(value.Path{step})
	}
	needed = scant || s.spec.Fields[step.Key] != nil && !part.takes(value.KindNil)
	if v = part.Mend(torn, inner); !v.IsNil() || !needed {
		return v, needed
	}
	for _, spare := range append(inner, part.template) {
		if !spare.IsNil() && part.Check(spare) == nil {
			return spare, true
		}
	}
	return value.Value{}, true
}
