package vm

import lua "github.com/Shopify/go-lua"

// dispatch is the metatable that go-lua sees on any value that it cannot handle alone.
// go-lua knows nothing of fields or lazy tables, and has its own rules for metamethods,
// so it never sees a script's metatable. These functions apply Luau's rules instead.
var dispatch = newMap(0)

func init() {
	dispatch.Set(nameCall.Value(), newHelper(callObject))
	for event, f := range map[string]Func{
		"__index": func(t *Thread) int { return t.Return(t.Index(t.Arg(1), t.Arg(2))) },
		"__lt":    func(t *Thread) int { return t.Return(Bool(t.Less(t.Arg(1), t.Arg(2)))) },
		"__le":    func(t *Thread) int { return t.Return(Bool(t.lessOrEqual(t.Arg(1), t.Arg(2)))) },
		"__add":   arithmeticOn("add"),
		"__sub":   arithmeticOn("sub"),
		"__mul":   arithmeticOn("mul"),
		"__div":   arithmeticOn("div"),
		"__unm":   arithmeticOn("unm"),
	} {
		dispatch.SetField(event, newHelper(func(t *Thread) int {
			t.nestedGoCallCount-- // the script's metamethod is the only one that counts
			n := f(t)
			t.nestedGoCallCount++
			return n
		}))
	}
}

// updateDispatch sets the metatable that go-lua sees. It must follow a change to
// meta, or to whether t has fields. With none, go-lua reads lists and maps by itself.
func (t *Table) updateDispatch() {
	if t.metaTable = nil; t.meta != nil || len(t.fields) > 0 {
		t.metaTable = dispatch
	}
}

func arithmeticOn(op string) Func {
	event := NewName("__" + op)
	return func(t *Thread) int { return t.Return(t.computeByMetamethod(op, event, t.Arg(1), t.Arg(2))) }
}

func (t *Thread) computeByMetamethod(op string, event Name, a, b Value) Value {
	handler := t.binaryMetamethod(a, b, event)
	if handler.IsNil() {
		t.Errorf("%s", cannotCompute(op, a, b))
	}
	return t.Call1(handler, a, b)
}

// callObject calls a value that is not a function.
func callObject(t *Thread) int {
	handler := t.Metamethod(t.Arg(1), nameCall)
	if !handler.IsFunction() {
		t.Raise(String(t.Where(0) + cannotCall(t.Arg(1))))
	}
	at := t.top
	t.Return(handler)
	t.Return(t.stack[t.callInfo.function+1 : at]...)
	t.call(at, lua.MultipleReturns)
	return t.top - at
}
