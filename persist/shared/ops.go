package shared

import (
	"fmt"
	"math"
	"slices"

	"moudserver/internal/jsontext"
)

// begin records an operation, and reports whether it should go on.
func (tx *Tx) begin(name string, path jsontext.Path) bool {
	if !tx.writable() {
		return false
	}
	tx.ops = append(tx.ops, Use{name, path})
	return true
}

// allows reports whether v may be stored some levels below path.
func (tx *Tx) allows(path jsontext.Path, levels int, v jsontext.Value) bool {
	depth, size := v.Measure()
	tx.checkSize(size)
	switch {
	case tx.store.config.derivedAt(path) >= 0:
		tx.refuse(Rejected, path[:1], "is derived, so it cannot be written")
	case tx.rule != nil && !slices.ContainsFunc(tx.rule.Writes, func(outer jsontext.Path) bool { return inside(path, outer) }):
		tx.refuse(Raised, path, fmt.Sprintf("is not among the fields that %v may write", tx.rule))
	case len(path)+levels+depth > maxDepth:
		tx.refuse(OpFailed, path, fmt.Sprintf("would be nested more than %d deep", maxDepth))
	}
	return tx.err == nil
}

// checkSize fails the transaction once its value is far too large. Copies share
// memory, so a few writes could otherwise make a value that exhausts it when encoded.
func (tx *Tx) checkSize(size int) {
	limit := tx.store.sizeLimit()
	if tx.written += size; tx.written > limit {
		if _, total := tx.draft.At(nil).Measure(); max(total, size) > limit {
			tx.Fail(tx.store.tooLarge(tx.key, max(total, size)))
		}
		tx.written = 0
	}
}

func (tx *Tx) refuse(kind ErrorKind, path jsontext.Path, reason string) {
	tx.Fail(classify(kind, pathError(path, reason)))
}

// put replaces the part at path.
func (tx *Tx) put(path jsontext.Path, v jsontext.Value) {
	if len(path) == 0 {
		v = tx.withoutDerived(v)
	}
	if tx.allows(path, 0, v) {
		if err := tx.draft.Set(path, v); err != nil {
			tx.Fail(classify(OpFailed, err))
		}
	}
}

// withoutDerived lets a whole value that was read be changed and written back.
func (tx *Tx) withoutDerived(root jsontext.Value) jsontext.Value {
	if !root.IsTable() {
		tx.refuse(OpFailed, nil, "must stay a table; delete removes the key")
	}
	draft := jsontext.NewDraft(root)
	for _, d := range tx.store.config.Derived {
		path := jsontext.Path{{Key: d.Name}}
		if given := root.At(path); given.IsNil() || jsontext.Equal(given, tx.Get(path)) {
			tx.Fail(draft.Set(path, jsontext.Value{}))
		} else {
			tx.allows(path, 0, given)
		}
	}
	return draft.At(nil)
}

// Set puts v at path, making the tables that lead to it. Nil removes.
func (tx *Tx) Set(path jsontext.Path, v jsontext.Value) {
	if tx.begin("set", path) {
		tx.put(path, v)
	}
}

// Update replaces the part at path with what fn makes of it.
func (tx *Tx) Update(path jsontext.Path, fn func(jsontext.Value) (jsontext.Value, error)) {
	if tx.begin("update", path) {
		v, err := fn(tx.Get(path))
		tx.Fail(err)
		tx.put(path, v)
	}
}

// Remove removes the part at path. Later items of a list move down.
func (tx *Tx) Remove(path jsontext.Path) {
	if tx.begin("remove", path) {
		tx.put(path, jsontext.Value{})
	}
}

// Clear empties the table at path, if there is one.
func (tx *Tx) Clear(path jsontext.Path) {
	if !tx.begin("clear", path) {
		return
	}
	if old := tx.Get(path); old.IsTable() {
		tx.put(path, jsontext.Map(nil))
	} else if !old.IsNil() {
		tx.refuse(OpFailed, path, fmt.Sprintf("is %s, not a table", old.Kind()))
	}
}

// Merge sets each field of fields in the table at path.
func (tx *Tx) Merge(path jsontext.Path, fields jsontext.Value) {
	if !tx.begin("merge", path) {
		return
	}
	if fields.Kind() != jsontext.KindMap {
		tx.Fail(Errorf(InvalidArgs, "merge needs a table with named fields, not %s", fields.Kind()))
	}
	for _, key := range fields.Keys() {
		tx.put(path.Field(key), fields.Field(key))
	}
}

// Increment adds to the number at path. An absent one counts as 0.
func (tx *Tx) Increment(path jsontext.Path, by float64) { tx.add("increment", path, by) }

// Decrement takes from the number at path. An absent one counts as 0.
func (tx *Tx) Decrement(path jsontext.Path, by float64) { tx.add("decrement", path, -by) }

func (tx *Tx) add(name string, path jsontext.Path, by float64) {
	if !tx.begin(name, path) {
		return
	}
	n, err := amount(path, tx.Get(path))
	switch {
	case math.IsNaN(by) || math.IsInf(by, 0):
		tx.Fail(Errorf(InvalidArgs, "%s needs a finite amount", name))
	case err != nil:
		tx.Fail(classify(OpFailed, err))
	case math.IsInf(n+by, 0):
		tx.refuse(OpFailed, path, "would not be a finite number")
	default:
		tx.put(path, jsontext.Number(n+by))
	}
}

// amount returns the number v, or 0 for nil.
func amount(path jsontext.Path, v jsontext.Value) (float64, error) {
	if n, ok := v.Number(); ok || v.IsNil() {
		return n, nil
	}
	return 0, pathError(path, fmt.Sprintf("is %s, not a number", v.Kind()))
}

// Append adds v to the end of the list at path.
func (tx *Tx) Append(path jsontext.Path, v jsontext.Value) { tx.insert("append", path, 0, v) }

// Insert puts v into the list at path, at an index from 1 to one past its end.
func (tx *Tx) Insert(path jsontext.Path, index int, v jsontext.Value) {
	if index < 1 {
		tx.refuse(OpFailed, path, fmt.Sprintf("has no place %d: a list starts at 1", index))
	}
	tx.insert("insert", path, index, v)
}

func (tx *Tx) insert(name string, path jsontext.Path, index int, v jsontext.Value) {
	if v.IsNil() {
		tx.Fail(Errorf(InvalidArgs, "%s needs a value", name))
	}
	if tx.begin(name, path) && tx.allows(path, 1, v) {
		if err := tx.draft.Insert(path, index, v); err != nil {
			tx.Fail(classify(OpFailed, err))
		}
	}
}
