package stores

import (
	"slices"

	"moudserver/internal/jsontext"
	"moudserver/persist/schema"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
)

// torn returns v with a gap for each value in it that cannot be stored. around
// holds the tables that v is inside.
func torn(v vm.Value, around []*vm.Table) schema.Torn {
	table, isTable := v.Table()
	if isTable && (len(around) == jsontext.MaxDepth || slices.Contains(around, table)) {
		return schema.Torn{}
	}
	if !isTable {
		whole, _ := codec.ToPlain(v) // an error gives nil, which is a gap
		return schema.Torn{Whole: whole}
	}

	around = append(around, table)
	var items, fields []schema.TornPart
	for at := 1; !table.At(at).IsNil(); at++ {
		items = append(items, schema.TornPart{Step: jsontext.Step{Index: at}, Torn: torn(table.At(at), around)})
	}
	isList := len(items) > 0
	for key, field := range table.All() {
		name, ok := storedKey(table, key)
		if place := (jsontext.Step{Key: name}).Place(); !ok || key.Kind() == vm.KindNumber && 1 <= place && place <= len(items) {
			continue
		}
		part := schema.TornPart{Step: jsontext.Step{Key: name}, Torn: torn(field, around)}
		fields, isList = append(fields, part), isList && part.IsGap()
	}
	if isList {
		return schema.TornTable(items)
	}
	for _, item := range items {
		if name, ok := storedKey(table, vm.Int(item.Step.Index)); ok {
			fields = append(fields, schema.TornPart{Step: jsontext.Step{Key: name}, Torn: item.Torn})
		}
	}
	return schema.TornTable(fields)
}

// storedKey returns the text that a key of table is stored as, if it can be stored.
func storedKey(table *vm.Table, key vm.Value) (string, bool) {
	name, ok := key.ToStr()
	if ok && key.Kind() == vm.KindNumber {
		_, err := codec.ToPlain(key)
		ok = err == nil && table.Field(name).IsNil()
	}
	return name, ok
}
