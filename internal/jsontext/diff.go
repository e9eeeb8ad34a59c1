package jsontext

import "slices"

// A Difference is one part that is not the same in two values.
type Difference struct {
	Path     Path
	Old, New Value
}

// Diff returns the smallest parts in which two values differ, in the order of
// their paths. Tables that the values share are not read.
func Diff(before, after Value) []Difference { return diff(nil, nil, before, after) }

func diff(found []Difference, path Path, before, after Value) []Difference {
	switch {
	case before.table == nil || after.table == nil || before.kind != after.kind && before.Len() > 0 && after.Len() > 0:
		if !Equal(before, after) {
			found = append(found, Difference{slices.Clone(path), before, after})
		}
	case before.table == after.table:
	case before.kind == KindList || after.kind == KindList:
		for i := range max(before.Len(), after.Len()) {
			step := Path{{Index: i + 1}}
			found = diff(found, append(path, step[0]), before.At(step), after.At(step))
		}
	default:
		for _, key := range changedKeys(before, after) {
			found = diff(found, append(path, Step{Key: key}), before.Field(key), after.Field(key))
		}
	}
	return found
}

func changedKeys(before, after Value) []string {
	var keys []string
	for key, field := range before.Fields() {
		if !Equal(field, after.Field(key)) {
			keys = append(keys, key)
		}
	}
	for key := range after.Fields() {
		if before.Field(key).IsNil() {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
