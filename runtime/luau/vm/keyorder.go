package vm

import (
	"iter"
	"slices"
)

// A keyOrder gives a table's hash a stable iteration order, which Go's
// maps lack. Keys that were removed stay in it, and walks skip them.
type keyOrder struct {
	keys     []Value       // nil until a walk gets past its first key; it only grows
	first    Value         // what next(t) gave while keys was nil
	stale    bool          // keys lacks some that were added
	numbered bool          // keys holds a number
	added    int           // how many keys were appended since it was made
	start    int           // the keys before this one are gone
	last     int           // the position of the key that next gave last
	index    map[Value]int // each key's position; built when a search of over fewKeys misses last
}

// fewKeys is how many keys take less time to list or search than to avoid doing so.
const fewKeys = 32

// add notes a new key of a hash that now has size keys. o may be nil. A key that
// comes back keeps its position, so a walk may remove and restore it. Others are
// appended, until there have been enough of them to pay for listing all again.
func (o *keyOrder) add(key Value, size int) {
	if o == nil || o.keys == nil || o.stale {
		return
	}
	if len(o.keys) >= size { // some are gone
		if at, ok := o.find(key); ok {
			o.start = min(o.start, at)
			return
		}
	}
	if o.added++; o.added > size/2 || size <= fewKeys {
		o.stale = true
		return
	}
	if o.index != nil {
		o.index[key] = len(o.keys)
	}
	o.keys, o.numbered = append(o.keys, key), o.numbered || key.tag() == numberTag
}

// listGrew notes that array may now cover some of the keys, which next must not
// take for keys of hash. o may be nil.
func (o *keyOrder) listGrew() {
	if o != nil && o.numbered {
		o.stale = true
	}
}

func (o *keyOrder) dropIfStale() {
	if o != nil && o.stale {
		*o = keyOrder{first: o.first}
	}
}

// keys returns every key of hash, and perhaps some that are gone.
func (t *Table) keys() []Value {
	if len(t.hash) == 0 {
		return nil
	}
	if t.order == nil {
		t.order = new(keyOrder)
	}
	o := t.order
	if o.keys != nil && !o.stale {
		return o.keys[o.start:]
	}
	keys, front, numbered := make([]Value, 0, len(t.hash)), 0, false
	for key := range t.hash {
		keys, numbered = append(keys, key), numbered || key.tag() == numberTag
		if key.tag() == o.first.tag() && key == o.first {
			front = len(keys) - 1
		}
	}
	keys[0], keys[front] = keys[front], keys[0]
	*o = keyOrder{keys: keys, numbered: numbered}
	return keys
}

// All visits the list in order and then the other keys, in an order that holds
// until a key is added. Keys may be changed or removed on the way.
func (t *Table) All() iter.Seq2[Value, Value] {
	return func(yield func(key, v Value) bool) {
		t.beforeRead()
		c := cursor{table: t}
		for {
			if key, v := c.step(); v.IsNil() || !yield(key, v) {
				return
			}
		}
	}
}

// A cursor is one walk over a table that is not lazy.
type cursor struct {
	table *Table
	at    int   // in array, or -1 once past it
	first Value // a key of hash that was given before keys was made
	keys  []Value

	fields []Field // as they were once array was passed
	slot   int     // in fields
}

// step returns the next entry, or nils at the end.
func (c *cursor) step() (key, v Value) {
	t := c.table
	if c.at >= 0 {
		for c.at < len(t.array) {
			c.at++
			if v := t.array[c.at-1]; !v.IsNil() {
				return Int(c.at), v
			}
		}
		if c.at = -1; len(t.hash) > fewKeys && !t.Frozen() {
			// Many loops want just one key, and should not pay for a list of all.
			c.first, v = t.firstKeyed()
			return c.first, v
		}
		c.keys, c.fields = t.keys(), t.fields
	} else if c.keys == nil && !c.first.IsNil() {
		c.keys = t.keys()
	}
	for c.slot < len(c.fields) {
		f := c.fields[c.slot]
		if t.hash == nil {
			f = t.fields[c.slot]
		} else {
			f.Value = t.named(f.Name) // a new key has moved the fields into a map
		}
		if c.slot++; !f.Value.IsNil() {
			return f.Name.Value(), f.Value
		}
	}
	for i, key := range c.keys {
		if v := t.hash[key]; !v.IsNil() && key != c.first {
			c.keys = c.keys[i+1:]
			return key, v
		}
	}
	return Nil, Nil
}

// Next returns the entry after key, the first if key is nil, or nils at the
// end. ok is false if key cannot ever have been in t.
func (t *Table) Next(key Value) (next, v Value, ok bool) {
	t.beforeRead()
	i, isIndex := key.index()
	if key.IsNil() || isIndex && i <= len(t.array) {
		t.order.dropIfStale()
		for ; i < len(t.array); i++ {
			if v := t.array[i]; !v.IsNil() {
				return Int(i + 1), v, true
			}
		}
		next, v = t.firstKeyed()
		return next, v, true
	}
	if name, ok := key.Str(); ok && t.hash == nil {
		if slot := t.slotOf(name); slot >= 0 {
			next, v = t.fieldFrom(slot + 1)
			return next, v, true
		}
	}
	at, found := t.positionOf(key)
	if !found {
		// The key was the end of array, or the first of hash, and has been removed.
		next, v = t.firstKeyed()
		return next, v, t.removed
	}
	o := t.order
	for o.last = at + 1; o.last < len(o.keys); o.last++ {
		if v := t.hash[o.keys[o.last]]; !v.IsNil() {
			return o.keys[o.last], v, true
		}
	}
	return Nil, Nil, true
}

// firstKeyed starts a walk of hash. It does not list the keys, so that asking
// whether a table is empty stays cheap while keys come and go.
func (t *Table) firstKeyed() (key, v Value) {
	if len(t.hash) == 0 {
		return t.fieldFrom(0)
	}
	if t.order == nil {
		t.order = new(keyOrder)
	}
	o := t.order
	o.dropIfStale()
	for ; o.start < len(o.keys); o.start++ {
		if v := t.hash[o.keys[o.start]]; !v.IsNil() {
			o.last = o.start
			return o.keys[o.start], v
		}
	}
	if v := t.hash[o.first]; !v.IsNil() {
		return o.first, v
	}
	// A map never shrinks, so finding a key in one that is being emptied gets
	// ever slower. Listing the keys is paid for by the removals before it.
	if o.last++; o.last > len(t.hash)/2+8 {
		key = t.keys()[0]
		return key, t.hash[key]
	}
	for o.first, v = range t.hash {
		break
	}
	return o.first, v
}

// positionOf finds key in t.order, which it makes if need be.
func (t *Table) positionOf(key Value) (int, bool) {
	if o := t.order; o != nil && o.keys != nil {
		if at, ok := o.find(key); ok || !o.stale {
			return at, ok
		}
	}
	if t.hash[key].IsNil() {
		return 0, false
	}
	return slices.Index(t.keys(), key), true
}

func (o *keyOrder) find(key Value) (int, bool) {
	if o.last < len(o.keys) && o.keys[o.last] == key {
		return o.last, true
	}
	if len(o.keys) <= fewKeys {
		at := slices.Index(o.keys, key)
		return at, at >= 0
	}
	if o.index == nil {
		o.index = make(map[Value]int, len(o.keys))
		for i, key := range o.keys {
			o.index[key] = i
		}
	}
	at, ok := o.index[key]
	return at, ok
}
