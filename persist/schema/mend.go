package schema

import (
	"slices"

	"moudserver/internal/jsontext"
)

// A Torn is a value that may have gaps, where there was something that cannot be
// stored. The zero Torn is a gap.
type Torn struct {
	Whole jsontext.Value // set if it has no gap
	parts []TornPart     // or else its fields, or its items in order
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
	Step jsontext.Step
	Torn
}

// Mend closes the gaps in v. Where s cannot do without a part, it takes what the
// first of spares has there that fits, or else the part's default. If neither will
// do, the table around the part is a gap in turn, and nil stands for that.
// Mend changes nothing else, so the result may still not fit.
func (s *Schema) Mend(v Torn, spares []jsontext.Value) jsontext.Value {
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
	return jsontext.Value{}
}

func (s *Schema) mendTable(parts []TornPart, spares []jsontext.Value) jsontext.Value {
	var items []jsontext.Value
	fields := map[string]jsontext.Value{}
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
			return jsontext.Value{}
		case v.IsNil():
			left--
		case step.Index != 0:
			items = append(items, v)
		default:
			fields[step.Key] = v
		}
	}
	if items != nil {
		return jsontext.List(items)
	}
	return jsontext.Map(fields)
}

// mendPart mends one part of a table, and reports whether the table needs it, as a
// scant one needs them all.
func (s *Schema) mendPart(step jsontext.Step, torn Torn, spares []jsontext.Value, scant bool) (v jsontext.Value, needed bool) {
	part, refused := s.part(step)
	if refused != nil || !s.takes(jsontext.KindMap) { // a breach of another kind, unless the part is a gap
		return anything.Mend(torn, nil), false
	}
	inner := make([]jsontext.Value, len(spares), len(spares)+1)
	for i, spare := range spares {
		inner[i] = spare.At(jsontext.Path{step})
	}
	needed = scant || s.spec.Fields[step.Key] != nil && !part.takes(jsontext.KindNil)
	if v = part.Mend(torn, inner); !v.IsNil() || !needed {
		return v, needed
	}
	for _, spare := range append(inner, part.template) {
		if !spare.IsNil() && part.Check(spare) == nil {
			return spare, true
		}
	}
	return jsontext.Value{}, true
}
