package vm

import (
	"fmt"

	lua "github.com/Shopify/go-lua"
)

// A Func is a Go function that scripts can call. It reads its arguments from t,
// and ends with "return t.Return(...)", or "return 0" for no results.
type Func func(t *Thread) int

type native struct {
	goFunction
	name   string
	helper bool // it executes an instruction, so tracebacks and error levels skip it
}

// NewFunc returns f as a script function. The name appears in argument errors.
func NewFunc(name string, f Func) Value {
	return tagged(nativeTag, &native{name: name, goFunction: goFunction{adapt(f)}})
}

// adapt returns f as go-lua calls it.
func adapt(f Func) lua.Function {
	return func(l *lua.State) int {
		// A callInfo has a Lua half and a Go half. For each call go-lua allocates the
		// one it needs, if missing, and drops the other. Keeping both between calls saves
		// that. The Lua half is hidden during the call, since it would mark a script frame.
		t := threadOf(l)
		ci := t.callInfo
		spare := ci.luaCallInfo
		ci.luaCallInfo = nil
		n := f(t)
		if spare == nil {
			spare = new(luaCallInfo)
		}
		ci.luaCallInfo = spare
		return n
	}
}

func newHelper(f Func) Value {
	v := NewFunc("", f)
	pointee[native](v).helper = true
	return v
}

// Args returns the arguments of the running Func. The slice is part of the
// stack: copy it to keep it after the Func returns.
func (t *Thread) Args() []Value { return t.stack[t.callInfo.function+1 : t.top : t.top] }

// Arg returns argument n, counted from 1, or nil if there are fewer.
func (t *Thread) Arg(n int) Value {
	if i := t.callInfo.function + n; i < t.top {
		return t.stack[i]
	}
	return Nil
}

// Return makes values the results of the running Func, and returns their number.
func (t *Thread) Return(values ...Value) int {
	if t.top+len(values) >= t.stackLast {
		t.grow(len(values))
	}
	for i, v := range values {
		t.stack[t.top+i] = v
	}
	t.top += len(values)
	return len(values)
}

// grow makes room for n more values on the stack.
func (t *Thread) grow(n int) {
	if !t.lua().CheckStack(n) {
		t.Errorf("stack overflow")
	}
}

// argument describes argument n of the running Func.
func (t *Thread) argument(n int) string {
	if f := t.stack[t.callInfo.function]; f.tag() == nativeTag && pointee[native](f).name != "" {
		return fmt.Sprintf("argument #%d to '%s'", n, pointee[native](f).name)
	}
	return fmt.Sprintf("argument #%d", n)
}

// ArgError raises an error about argument n.
func (t *Thread) ArgError(n int, message string) {
	t.Errorf("invalid %s (%s)", t.argument(n), message)
}

// TypeError raises an error saying that argument n is not of the expected type.
func (t *Thread) TypeError(n int, expected string) {
	if n > len(t.Args()) {
		t.Errorf("missing %s (%s expected)", t.argument(n), expected)
	}
	t.ArgError(n, expected+" expected, got "+t.Arg(n).TypeName())
}

// CheckAny returns argument n, which may be nil but not absent.
func (t *Thread) CheckAny(n int) Value {
	if n > len(t.Args()) {
		t.Errorf("missing argument #%d", n)
	}
	return t.Arg(n)
}

// CheckNumber returns argument n, a number or a string that spells one.
func (t *Thread) CheckNumber(n int) float64 {
	if f, ok := t.Arg(n).Number(); ok {
		return f
	}
	f, ok := t.Arg(n).ToNumber()
	if !ok {
		t.TypeError(n, "number")
	}
	return f
}

// CheckInt is CheckNumber rounded towards zero and held within ±2^53. NaN gives the lower bound.
func (t *Thread) CheckInt(n int) int {
	switch f := t.CheckNumber(n); {
	case f > 1<<53:
		return 1 << 53
	case f >= -1<<53:
		return int(f)
	}
	return -1 << 53
}

// CheckString returns argument n, a string or the text of a number.
func (t *Thread) CheckString(n int) string {
	s, ok := t.Arg(n).ToStr()
	if !ok {
		t.TypeError(n, "string")
	}
	return s
}

// CheckBool returns argument n, a boolean.
func (t *Thread) CheckBool(n int) bool {
	b, ok := t.Arg(n).Bool()
	if !ok {
		t.TypeError(n, "boolean")
	}
	return b
}

// CheckTable returns argument n, a table.
func (t *Thread) CheckTable(n int) *Table {
	table, ok := t.Arg(n).Table()
	if !ok {
		t.TypeError(n, "table")
	}
	return table
}

// CheckFunction returns argument n, a function.
func (t *Thread) CheckFunction(n int) Value {
	if !t.Arg(n).IsFunction() {
		t.TypeError(n, "function")
	}
	return t.Arg(n)
}

// CheckThread returns argument n, a thread.
func (t *Thread) CheckThread(n int) *Thread {
	thread, ok := t.Arg(n).Thread()
	if !ok {
		t.TypeError(n, "thread")
	}
	return thread
}

func optional[T any](t *Thread, n int, fallback T, check func(*Thread, int) T) T {
	if t.Arg(n).IsNil() {
		return fallback
	}
	return check(t, n)
}

// OptNumber is CheckNumber, or fallback if the argument is nil or absent.
func (t *Thread) OptNumber(n int, fallback float64) float64 {
	return optional(t, n, fallback, (*Thread).CheckNumber)
}

// OptInt is CheckInt, or fallback if the argument is nil or absent.
func (t *Thread) OptInt(n, fallback int) int { return optional(t, n, fallback, (*Thread).CheckInt) }

// OptString is CheckString, or fallback if the argument is nil or absent.
func (t *Thread) OptString(n int, fallback string) string {
	return optional(t, n, fallback, (*Thread).CheckString)
}

// OptBool is CheckBool, or fallback if the argument is nil or absent.
func (t *Thread) OptBool(n int, fallback bool) bool {
	return optional(t, n, fallback, (*Thread).CheckBool)
}

// OptTable is CheckTable, or nil if the argument is nil or absent.
func (t *Thread) OptTable(n int) *Table { return optional(t, n, nil, (*Thread).CheckTable) }

// OptFunction is CheckFunction, or Nil if the argument is nil or absent.
func (t *Thread) OptFunction(n int) Value { return optional(t, n, Nil, (*Thread).CheckFunction) }
