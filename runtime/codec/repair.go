package codec

import (
	"slices"

	"moudserver/internal/jsontext"
	"moudserver/persist/schema"
	"moudserver/runtime/luau/vm"
)

// Repair returns the text to store for t, whose Snapshot left out bad values and gave
// text. That is text itself unless s, which may be nil, refuses it. Then each value
// that s requires is taken from the first of the earlier texts where it fits, or else
// from template, or is its default.
func Repair(t *vm.Table, text []byte, s *schema.Schema, template jsontext.Value, earlier ...[]byte) []byte {
	if s == nil || s.CheckText(text) == nil {
		return text
	}
	var fallbacks []jsontext.Value
	for _, old := range earlier {
		if v, err := jsontext.Parse(old); err == nil {
			fallbacks = append(fallbacks, v)
		}
	}
	repaired := s.Repair(partial(t.Value(), nil), append(fallbacks, template))
	if repaired.IsNil() {
		return text
	}
	return jsontext.Append(nil, repaired)
}

// partial returns v, which is inside the tables open, with a gap for each bad value.
// Unlike in a Snapshot's text, a list stays a list if all its other entries are bad.
func partial(v vm.Value, open []*vm.Table) schema.Partial {
	t, ok := v.Table()
	if !ok {
		scalar, _ := ToPlain(v) // an error gives nil, which is a gap
		return schema.Partial{Complete: scalar}
	}
	if nestingProblem(open, t) != "" {
		return schema.Partial{}
	}
	open = append(open, t)
	var items, fields []schema.Entry
	for key, v := range t.All() {
		if next := len(items) + 1; key == vm.Int(next) {
			items = append(items, schema.Entry{Step: jsontext.Step{Index: next}, Partial: partial(v, open)})
		} else if name, problem := storedKey(t, key); problem == "" {
			fields = append(fields, schema.Entry{Step: jsontext.Step{Key: name}, Partial: partial(v, open)})
		}
	}
	if items != nil && !slices.ContainsFunc(fields, func(f schema.Entry) bool { return !f.IsGap() }) {
		return schema.PartialTable(items)
	}
	for _, item := range items {
		if name, problem := storedKey(t, vm.Int(item.Step.Index)); problem == "" {
			fields = append(fields, schema.Entry{Step: jsontext.Step{Key: name}, Partial: item.Partial})
		}
	}
	return schema.PartialTable(fields)
}
