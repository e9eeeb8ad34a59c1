package jsontext

import (
	"fmt"
	"maps"
	"slices"
)

// A Draft is a value that is being changed. It copies a table the first time
// that it writes to it, so the value it began with stays as it was, and later
// writes to that table cost nothing more. It is not safe for concurrent use.
type Draft struct {
	root  Value
	owned map[*table]bool // copies that no caller has seen, which may be changed in place
}

// NewDraft returns a draft that starts as v.
func NewDraft(v Value) *Draft { return &Draft{root: v, owned: map[*table]bool{}} }

// At returns the part at path as it is now. Later writes do not change the result.
func (d *Draft) At(path Path) Value {
	v := d.root.At(path)
	d.disown(v)
	return v
}

// disown makes the next write to v, or to a table in it, copy that table.
func (d *Draft) disown(v Value) {
	if !d.owned[v.table] {
		return
	}
	delete(d.owned, v.table)
	for _, item := range v.table.items {
		d.disown(item)
	}
	for _, field := range v.table.fields {
		d.disown(field)
	}
}

// Set puts v at path, making the tables that lead to it. Nil removes what is
// there, and the later items of a list move up. After an error nothing has changed.
func (d *Draft) Set(path Path, v Value) error {
	if v.IsNil() && d.root.At(path).IsNil() {
		return nil
	}
	return d.change(path, func(Value) (Value, error) { return v, nil })
}

// Insert puts v into the list at path, at index from 1, or at the end if index is 0.
func (d *Draft) Insert(path Path, index int, v Value) error {
	return d.change(path, func(list Value) (Value, error) {
		if list.kind != KindList && !list.isEmpty() {
			return list, &PathError{path, fmt.Sprintf("is %s, not a list", list.kind)}
		}
		if index == 0 {
			index = list.Len() + 1
		}
		if index < 1 || index > list.Len()+1 {
			return list, outOfRange(path, list, index)
		}
		t := d.own(list)
		t.items = slices.Insert(t.items, index-1, v)
		return t.value(), nil
	})
}

func (d *Draft) change(path Path, fn func(Value) (Value, error)) error {
	root, err := d.descend(d.root, path, 0, fn)
	if err == nil {
		d.root = root
	}
	return err
}

// descend returns v, which is at path[:at], with fn applied to the part at path.
func (d *Draft) descend(v Value, path Path, at int, fn func(Value) (Value, error)) (Value, error) {
	if at == len(path) {
		return fn(v)
	}
	step, old := path[at], v.At(path[at:at+1])
	index := step.Index
	switch {
	case !v.IsNil() && !v.IsTable():
		return v, &PathError{path[:at], fmt.Sprintf("is %s, not a table", v.kind)}
	case !old.IsNil() && v.kind == KindMap:
		index = 0
	case !old.IsNil():
		index = step.ListIndex()
	case index == 0 && v.kind == KindList:
		return v, &PathError{path[:at], fmt.Sprintf("is a list, so it cannot have the field %q", step.Key)}
	case index != 0 && (len(v.Fields()) > 0 || index < 1 || index > v.Len()+1):
		return v, outOfRange(path[:at], v, index)
	}
	part, err := d.descend(old, path, at+1, fn)
	if err != nil {
		return v, err
	}
	t := d.own(v)
	switch {
	case index == 0 && part.IsNil():
		delete(t.fields, step.Text())
	case index == 0 && t.fields == nil:
		t.fields = map[string]Value{step.Text(): part}
	case index == 0:
		t.fields[step.Text()] = part
	case part.IsNil():
		t.items = slices.Delete(t.items, index-1, index)
	case index > len(t.items):
		t.items = append(t.items, part)
	default:
		t.items[index-1] = part
	}
	return t.value(), nil
}

func outOfRange(path Path, v Value, index int) error {
	if v.kind == KindList {
		return &PathError{path, fmt.Sprintf("has %d items, so %d is out of range", v.Len(), index)}
	}
	return &PathError{path, fmt.Sprintf("has no item %d; for a key, give the path as a list that holds the text \"%d\"", index, index)}
}

// isEmpty reports whether v can become either a list or a map.
func (v Value) isEmpty() bool { return v.IsNil() || v.IsTable() && v.Len() == 0 }

// own returns a table with the contents of v that the draft may change.
func (d *Draft) own(v Value) *table {
	if d.owned[v.table] {
		return v.table
	}
	t := &table{items: slices.Clone(v.Items()), fields: maps.Clone(v.Fields())}
	d.owned[t] = true
	return t
}

func (t *table) value() Value {
	if len(t.items) > 0 {
		return Value{kind: KindList, table: t}
	}
	t.items = nil
	return Value{kind: KindMap, table: t}
}
