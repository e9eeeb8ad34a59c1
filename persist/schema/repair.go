package schema

import (
	"slices"

	"moudserver/internal/jsontext"
)

// A Partial is a value that may have gaps, where there was something that cannot be
// stored. The zero Partial is a gap.
type Partial struct {
	Complete jsontext.Value // set if it has no gap at any depth
	entries  []Entry        // or else its fields, or its items in order
}

// An Entry is one item or field of a Partial.
type Entry struct {
	Step jsontext.Step
	Partial
}

// PartialTable returns the table that has these fields, or these items in order.
func PartialTable(entries []Entry) Partial {
	if slices.ContainsFunc(entries, func(e Entry) bool { return e.Complete.IsNil() }) {
		return Partial{entries: entries}
	}
	return Partial{Complete: anything.repairTable(entries, nil)}
}

// IsGap reports whether nothing of the value can be stored.
func (p Partial) IsGap() bool { return p.Complete.IsNil() && p.entries == nil }

// Repair returns v without its gaps. An entry that s does not require is left out.
// One that it requires takes the first value that fits among those of fallbacks at
// the same path, and then its default. If none fits, the table around it becomes a
// gap, and the result for a gap is nil. Repair changes nothing else, so the result
// may still not fit.
func (s *Schema) Repair(v Partial, fallbacks []jsontext.Value) jsontext.Value {
	switch {
	case len(v.entries) == 0:
		return v.Complete
	case s.spec.Type == Optional:
		return s.spec.Item.Repair(v, fallbacks)
	case s.spec.Type != Union:
		return s.repairTable(v.entries, fallbacks)
	}
	for _, choice := range s.spec.Choices {
		if repaired := choice.Repair(v, fallbacks); !repaired.IsNil() && choice.Check(repaired) == nil {
			return repaired
		}
	}
	return jsontext.Value{}
}

func (s *Schema) repairTable(entries []Entry, fallbacks []jsontext.Value) jsontext.Value {
	var items []jsontext.Value
	fields := map[string]jsontext.Value{}
	left := len(entries) // how many it has if no more are left out
	for _, e := range entries {
		step := e.Step
		if step.Index != 0 {
			step.Index = len(items) + 1 // later items move up, as they did when the fallbacks were saved
		}
		v, required := e.Complete, false
		if v.IsNil() {
			v, required = s.repairEntry(step, e.Partial, fallbacks, float64(left) <= s.bounds.Min)
		}
		switch {
		case v.IsNil() && required:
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

// repairEntry repairs one entry of a table, and reports whether the table requires it.
// atMinimum says that the table cannot lose an entry and keep its minimum size.
func (s *Schema) repairEntry(step jsontext.Step, v Partial, fallbacks []jsontext.Value, atMinimum bool) (repaired jsontext.Value, required bool) {
	part, refused := s.part(step)
	if refused != nil || !s.allowsKind(jsontext.KindMap) { // s does not allow the entry, so nothing replaces it
		return anything.Repair(v, nil), false
	}
	inner := make([]jsontext.Value, len(fallbacks), len(fallbacks)+1)
	for i, fallback := range fallbacks {
		inner[i] = fallback.At(jsontext.Path{step})
	}
	required = atMinimum || s.spec.Fields[step.Key] != nil && !part.allowsKind(jsontext.KindNil)
	if repaired = part.Repair(v, inner); !repaired.IsNil() || !required {
		return repaired, required
	}
	for _, fallback := range append(inner, part.template) {
		if !fallback.IsNil() && part.Check(fallback) == nil {
			return fallback, true
		}
	}
	return jsontext.Value{}, true
}
