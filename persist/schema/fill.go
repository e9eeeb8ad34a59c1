package schema

import (
	"maps"

	"moudserver/internal/jsontext"
)

// Fill returns v with each field that it lacks taken from template, at every
// depth, and whether it lacked any. Extra fields stay, and so do lists: an item
// that was removed does not come back.
func Fill(v, template jsontext.Value) (jsontext.Value, bool) {
	if v.IsNil() {
		return template, !template.IsNil()
	}
	if v.Kind() != jsontext.KindMap {
		return v, false
	}
	var fields map[string]jsontext.Value
	for key, part := range template.Fields() {
		filled, changed := Fill(v.Field(key), part)
		if !changed {
			continue
		}
		if fields == nil {
			fields = make(map[string]jsontext.Value, v.Len()+1)
			maps.Copy(fields, v.Fields())
		}
		fields[key] = filled
	}
	if fields == nil {
		return v, false
	}
	return jsontext.Map(fields), true
}

// FillText is Fill for a value's valid text. When nothing is lacking, it builds
// no tree and returns text itself.
func FillText(text []byte, template jsontext.Value) ([]byte, error) {
	in := jsontext.NewScanner(text)
	if complete(&in, template) {
		return text, in.End()
	}
	v, err := jsontext.Parse(text)
	if err != nil {
		return nil, err
	}
	v, _ = Fill(v, template)
	return jsontext.Append(nil, v), nil
}

// complete reads one value, or stops as soon as it is seen to lack a field.
func complete(in *jsontext.Scanner, template jsontext.Value) bool {
	lacking := len(template.Fields())
	if kind := in.Peek(); kind != jsontext.KindMap || lacking == 0 {
		in.Skip()
		return kind != jsontext.KindNil || template.IsNil()
	}
	for in.Enter(); in.More(); {
		part, listed := template.Fields()[string(in.Key())]
		if !complete(in, part) {
			return false
		}
		if listed {
			lacking--
		}
	}
	return lacking == 0
}
