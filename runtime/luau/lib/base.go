package lib

import (
	"math"
	"runtime/metrics"
	"strconv"
	"strings"

	"moudserver/runtime/luau/vm"
)

var nameMetatable = vm.NewName("__metatable")

func (s *state) baseFunctions() functions {
	return functions{
		"print": s.print, "assert": assert, "tostring": tostring, "tonumber": tonumber, "type": typeOf, "typeof": typeName,
		"getmetatable": getmetatable, "setmetatable": setmetatable, "newproxy": newproxy, "unpack": tableUnpack,
		"rawequal": rawequal, "rawget": rawget, "rawset": rawset, "rawlen": rawlen,
		"gcinfo": gcinfo, "collectgarbage": collectgarbage,
		"getfenv": refuse("getfenv"), "setfenv": refuse("setfenv"), "loadstring": refuse("loadstring"),
	}
}

func refuse(name string) vm.Func {
	return func(t *vm.Thread) int {
		t.Errorf("%s is not available", name)
		return 0
	}
}

func (s *state) print(t *vm.Thread) int {
	s.Print(t, Line(t))
	return 0
}

// Line joins the arguments of the running function as print does, if the memory limit allows.
func Line(t *vm.Thread) string {
	line := make([]byte, 0, 256)
	for n := range len(t.Args()) {
		if n > 0 {
			line = add(t, line, "\t")
		}
		line = add(t, line, t.ToString(t.Arg(n+1)))
	}
	return string(line)
}

func assert(t *vm.Thread) int {
	if !t.CheckAny(1).Truthy() {
		t.Errorf("%s", beforeZero(t.OptString(2, "assertion failed!")))
	}
	return len(t.Args()) // the arguments, where they stand, are the results
}

func tostring(t *vm.Thread) int {
	v := t.CheckAny(1)
	if v.Kind() != vm.KindString {
		v = vm.String(t.ToString(v))
	}
	return t.Return(v)
}

func tonumber(t *vm.Thread) int {
	base, v := optInt(t, 2, 10), t.Arg(1)
	if s, ok := v.Str(); ok {
		scan(t, len(s))
	}
	var f float64
	var ok bool
	if base == 10 {
		f, ok = t.CheckAny(1).ToNumber()
	} else {
		text := t.CheckString(1)
		require(t, 2 <= base && base <= 36, 2, "base out of range")
		f, ok = parseInBase(text, base)
	}
	if !ok {
		return t.Return(vm.Nil)
	}
	return returnNumber(t, f)
}

// parseInBase reads an unsigned 64-bit integer as C does: a minus sign wraps round, and overflow gives the greatest.
func parseInBase(text string, base int) (float64, bool) {
	text = strings.ToLower(strings.Trim(beforeZero(text), " \t\n\v\f\r"))
	text, negative := strings.CutPrefix(text, "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	if base == 16 {
		text = strings.TrimPrefix(text, "0x")
	}
	if text == "" || strings.Trim(text, "0123456789abcdefghijklmnopqrstuvwxyz"[:base]) != "" {
		return 0, false
	}
	n, overflow := strconv.ParseUint(text, base, 64)
	if negative && overflow == nil {
		n = -n
	}
	return float64(n), true
}

var kindNames = func() (names [vm.KindThread + 1]vm.Value) {
	for k := range names {
		names[k] = vm.String(vm.Kind(k).String())
	}
	return names
}()

func typeOf(t *vm.Thread) int   { return returnType(t, vm.Value.Type) }
func typeName(t *vm.Thread) int { return returnType(t, vm.Value.TypeName) }

func returnType(t *vm.Thread, ofUserdata func(vm.Value) string) int {
	v := t.CheckAny(1)
	if kind := v.Kind(); kind != vm.KindUserdata {
		return t.Return(kindNames[kind])
	}
	return t.Return(vm.String(ofUserdata(v)))
}

func getmetatable(t *vm.Thread) int {
	v := t.CheckAny(1)
	meta := t.Metatable(v)
	if _, isBuffer := bufferClass.From(v); meta == nil || isBuffer {
		return t.Return(vm.Nil)
	}
	if shown := meta.Get(nameMetatable.Value()); !shown.IsNil() {
		return t.Return(shown)
	}
	return t.Return(meta.Value())
}

func isProtected(t *vm.Thread, table *vm.Table) bool {
	return !t.Metamethod(table.Value(), nameMetatable).IsNil()
}

func setmetatable(t *vm.Thread) int {
	table := t.CheckTable(1)
	meta, ok := t.Arg(2).Table()
	if !ok && (len(t.Args()) < 2 || !t.Arg(2).IsNil()) {
		t.TypeError(2, "nil or table")
	}
	if isProtected(t, table) {
		t.Errorf("cannot change a protected metatable")
	}
	t.CheckWritable(table)
	table.SetMetatable(meta)
	return t.Return(table.Value())
}

func newproxy(t *vm.Thread) int {
	v := t.Arg(1)
	if v.Kind() != vm.KindNil && v.Kind() != vm.KindBool {
		t.TypeError(1, "nil or boolean")
	}
	if v.Truthy() {
		return t.Return(vm.NewProxy(vm.NewTable(0, 0)))
	}
	return t.Return(vm.NewProxy(nil))
}

func rawequal(t *vm.Thread) int { return t.Return(vm.Bool(t.CheckAny(1) == t.CheckAny(2))) }

func rawget(t *vm.Thread) int { return t.Return(t.CheckTable(1).Get(t.CheckAny(2))) }

func rawset(t *vm.Thread) int {
	t.RawSet(t.CheckTable(1), t.CheckAny(2), t.CheckAny(3))
	return t.Return(t.Arg(1))
}

func rawlen(t *vm.Thread) int {
	if table, ok := t.Arg(1).Table(); ok {
		return t.Return(vm.Int(table.Len()))
	}
	s, ok := t.Arg(1).Str()
	require(t, ok, 1, "table or string expected")
	return t.Return(vm.Int(len(s)))
}

// gcinfo returns the kilobytes on the heap, which scripts share with the rest of the server.
func gcinfo(t *vm.Thread) int {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return returnNumber(t, math.Ceil(float64(sample[0].Value.Uint64())/1024))
}

// collectgarbage leaves collecting to Go: with no weak tables or finalizers, a script cannot tell.
func collectgarbage(t *vm.Thread) int {
	option := t.OptString(1, "collect")
	if option == "count" {
		return gcinfo(t)
	}
	if option != "collect" {
		t.Errorf("collectgarbage must be called with 'count' or 'collect'")
	}
	return 0
}
