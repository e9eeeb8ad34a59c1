package lib

import (
	"math"
	"slices"

	"moudserver/runtime/luau/vm"
)

var tableFunctions = functions{
	"insert": tableInsert, "remove": tableRemove, "move": tableMove, "sort": tableSort, "clear": tableClear,
	"concat": tableConcat, "find": tableFind, "pack": tablePack, "unpack": tableUnpack, "create": tableCreate,
	"clone": tableClone, "freeze": tableFreeze, "isfrozen": tableIsFrozen,
	"getn": tableGetn, "maxn": tableMaxn, "foreach": tableForeach, "foreachi": tableForeachi,
}

// The memory that a table takes for a list item, and about what it takes for any other entry.
const (
	itemSize  = 16
	entrySize = 64
)

// maxList is the length of Luau's longest list.
const maxList = 1 << 26

func tableInsert(t *vm.Thread) int {
	table, args := t.CheckTable(1), t.Args()
	length, v := table.Len(), args[len(args)-1]
	at := length + 1
	if len(args) == 3 {
		at = checkInt(t, 2)
	} else if len(args) != 2 {
		t.Errorf("wrong number of arguments to 'insert'")
	}
	t.CheckWritable(table)
	if 1 <= at && at <= length {
		last := table.At(length)
		items := table.Edit()[at-1:]
		scan(t, copy(items[1:], items)*itemSize)
		items[0] = v
		at, v = length+1, last
	}
	table.SetAt(at, v)
	return 0
}

func tableRemove(t *vm.Thread) int {
	table := t.CheckTable(1)
	length := table.Len()
	at := optInt(t, 2, length)
	if at < 1 || at > length {
		return 0
	}
	t.CheckWritable(table)
	items := table.Edit()[at-1:]
	removed := items[0]
	scan(t, copy(items, items[1:])*itemSize)
	table.SetAt(length, vm.Nil)
	return t.Return(removed)
}

func tableMove(t *vm.Thread) int {
	from := t.CheckTable(1)
	first, last, at := checkInt(t, 2), checkInt(t, 3), checkInt(t, 4)
	to := from
	if !t.Arg(5).IsNil() {
		to = t.CheckTable(5)
	}
	count := last - first + 1
	if count <= 0 {
		return t.Return(to.Value())
	}
	require(t, count <= math.MaxInt32, 3, "too many elements to move")
	require(t, at+count-1 <= math.MaxInt32, 4, "destination wrap around")
	t.CheckWritable(to)
	if count > 2*(entries(from)+entries(to))+32 {
		moveSparse(t, from, first, count, to, at)
		return t.Return(to.Value())
	}
	// By way of a copy, ranges may overlap and the target still grows from its front.
	items := copyRange(t, make([]vm.Value, 0, 16), from, first, count)
	if at >= 1 && at <= to.Len() {
		n := copy(to.Edit()[at-1:], items)
		items, at = items[n:], at+n
	}
	for i, v := range items {
		t.Poll()
		to.SetAt(at+i, v)
	}
	return t.Return(to.Value())
}

// entries is at least the number of keys in table.
func entries(table *vm.Table) int { return len(table.List()) + table.KeyedLen() }

// moveSparse is table.move for a range that is mostly empty. It looks only at the keys that exist.
func moveSparse(t *vm.Thread, from *vm.Table, first, count int, to *vm.Table, at int) {
	within := func(table *vm.Table, first int) map[int]vm.Value {
		found := map[int]vm.Value{}
		for key, v := range table.All() {
			t.Poll()
			if f, ok := key.Number(); ok && f == math.Floor(f) && f >= float64(first) && f < float64(first+count) {
				found[int(f)-first] = v
			}
		}
		return found
	}
	moved := within(from, first)
	for offset := range within(to, at) {
		to.SetAt(at+offset, vm.Nil)
	}
	for offset, v := range moved {
		to.SetAt(at+offset, v)
	}
}

// copyRange appends count values of table to out, from the index first on.
func copyRange(t *vm.Thread, out []vm.Value, table *vm.Table, first, count int) []vm.Value {
	t.Reserve(count * itemSize)
	if list := table.List(); first >= 1 && first-1+count <= len(list) {
		return append(out, list[first-1:first-1+count]...)
	}
	for i := range count {
		out = append(out, table.At(first+i))
	}
	return out
}

func tableUnpack(t *vm.Thread) int {
	table := t.CheckTable(1)
	first := optInt(t, 2, 1)
	count := max(optInt(t, 3, table.Len())-first+1, 0)
	if count+len(t.Args()) > maxResults {
		t.Errorf("too many results to unpack")
	}
	return t.Return(copyRange(t, make([]vm.Value, 0, 16), table, first, count)...)
}

var keyN = vm.String("n")

func tablePack(t *vm.Thread) int {
	table := vm.NewList(slices.Clone(t.Args()))
	table.Set(keyN, vm.Int(len(t.Args())))
	return t.Return(table.Value())
}

func tableConcat(t *vm.Thread) int {
	separator, table := t.OptString(2, ""), t.CheckTable(1)
	first, last := optInt(t, 3, 1), optInt(t, 4, table.Len())
	items := table.List()
	if first >= 1 && first <= last && last <= len(items) {
		items = items[first-1 : last]
	} else {
		// A range longer than the table has a nil in it, which ends the call.
		items = copyRange(t, nil, table, first, max(min(last-first, entries(table))+1, 0))
	}
	size := len(items) * len(separator)
	for i, v := range items {
		if s, ok := v.Str(); ok {
			size += len(s)
		} else if v.Kind() == vm.KindNumber {
			size += 4 // a guess; the result grows if need be
		} else {
			t.Errorf("invalid value (%s) at index %d in table for 'concat'", v.TypeName(), first+i)
		}
	}
	out := grow(t, nil, size)
	for i, v := range items {
		if t.Poll(); i > 0 {
			out = add(t, out, separator)
		}
		if s, ok := v.Str(); ok {
			out = add(t, out, s)
		} else {
			out, _ = addText(t, out, v)
		}
	}
	return t.Return(adopt(out))
}

func tableCreate(t *vm.Thread) int {
	size, fill := checkInt(t, 1), t.Arg(2)
	require(t, size >= 0, 1, "size out of range")
	if size > maxList {
		t.Raise(vm.String("table overflow"))
	}
	t.Reserve(size * itemSize)
	if fill.IsNil() {
		return t.Return(vm.NewTable(size, 0).Value())
	}
	return t.Return(vm.NewList(slices.Repeat([]vm.Value{fill}, size)).Value())
}

// comparisonCost is how much work it can be to compare v with another value.
func comparisonCost(v vm.Value) int {
	s, _ := v.Str()
	return 1 + len(s)/bytesPerStep
}

func tableFind(t *vm.Thread) int {
	table, wanted, i := t.CheckTable(1), t.CheckAny(2), optInt(t, 3, 1)
	require(t, i >= 1, 3, "index out of range")
	cost, raw := comparisonCost(wanted), t.Metatable(wanted) == nil || wanted.Kind() == vm.KindString
	for v := table.At(i); !v.IsNil(); v = table.At(i) {
		if raw && v == wanted || !raw && t.Equal(wanted, v) {
			return t.Return(vm.Int(i))
		}
		t.Charge(cost)
		i++
	}
	return t.Return(vm.Nil)
}

func tableClear(t *vm.Thread) int {
	table := t.CheckTable(1)
	t.CheckWritable(table)
	scan(t, entries(table)*itemSize)
	table.Clear()
	return 0
}

const protected = "table has a protected metatable"

func tableClone(t *vm.Thread) int {
	table := t.CheckTable(1)
	require(t, !isProtected(t, table), 1, protected)
	t.Reserve(len(table.List())*itemSize + table.KeyedLen()*entrySize)
	return t.Return(table.Clone().Value())
}

func tableFreeze(t *vm.Thread) int {
	table := t.CheckTable(1)
	require(t, !table.Frozen(), 1, "table is already frozen")
	require(t, !isProtected(t, table), 1, protected)
	table.Freeze()
	return t.Return(table.Value())
}

func tableIsFrozen(t *vm.Thread) int { return t.Return(vm.Bool(t.CheckTable(1).Frozen())) }

func tableGetn(t *vm.Thread) int { return t.Return(vm.Int(t.CheckTable(1).Len())) }

func tableMaxn(t *vm.Thread) int {
	most := 0.0
	for key := range t.CheckTable(1).All() {
		t.Poll()
		if f, ok := key.Number(); ok {
			most = max(most, f)
		}
	}
	return returnNumber(t, most)
}

func tableForeach(t *vm.Thread) int {
	table, fn := t.CheckTable(1), t.CheckFunction(2)
	for key, v := range table.All() {
		if result := callback(t, fn, key, v); !result.IsNil() {
			return t.Return(result)
		}
	}
	return 0
}

func tableForeachi(t *vm.Thread) int {
	table, fn := t.CheckTable(1), t.CheckFunction(2)
	for i := range table.Len() {
		if result := callback(t, fn, vm.Int(i+1), table.At(i+1)); !result.IsNil() {
			return t.Return(result)
		}
	}
	return 0
}
