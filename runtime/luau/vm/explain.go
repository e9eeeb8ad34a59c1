package vm

import (
	"fmt"
	"strings"

	"moudserver/runtime/luau/compile"
)

var arithmeticNames = map[compile.Op]string{
	compile.OpAdd: "add", compile.OpSub: "sub", compile.OpMul: "mul", compile.OpDiv: "div",
}

// explain rewrites an error of go-lua's in Luau's wording, from the instruction that raised it.
func (t *Thread) explain(original string) string {
	ci := t.callInfo
	switch {
	case strings.HasSuffix(original, "Go stack overflow"):
		return "C stack overflow"
	case strings.HasSuffix(original, "stack overflow"):
		return "stack overflow"
	case !t.isScript(ci):
		return original
	}
	at := ci.luaCallInfo.savedPC - 1
	i, frame, closure := ci.luaCallInfo.code[at], ci.luaCallInfo.frame, t.closureAt(ci)
	rk := func(operand int) Value { return t.operand(ci, operand) }
	switch i.Op() {
	case compile.OpGetTable:
		return cannotIndex(frame[i.B()], rk(i.C()))
	case compile.OpGetUpvalueField:
		return cannotIndex(closure.upValues[i.B()].value(), rk(i.C()))
	case compile.OpAdd, compile.OpSub, compile.OpMul, compile.OpDiv:
		return cannotCompute(arithmeticNames[i.Op()], rk(i.B()), rk(i.C()))
	case compile.OpNegate:
		return cannotCompute("unm", frame[i.B()], frame[i.B()])
	case compile.OpLess:
		return cannotCompare(rk(i.B()), "<", rk(i.C()))
	case compile.OpLessEqual:
		return cannotCompare(rk(i.B()), "<=", rk(i.C()))
	case compile.OpCall, compile.OpIterCall:
		callee := frame[i.A()]
		if name, ok := closure.compiled().Methods[at]; ok && callee.IsNil() {
			return fmt.Sprintf("attempt to call missing method '%s' of %s", name, frame[i.A()+1].TypeName())
		}
		return cannotCall(callee)
	}
	return original
}

// operand returns the register or constant that a B or C operand of the script frame ci names.
func (t *Thread) operand(ci *callInfo, operand int) Value {
	if operand < compile.ConstantBit {
		return ci.luaCallInfo.frame[operand]
	}
	return t.closureAt(ci).prototype.constants[operand-compile.ConstantBit]
}

func cannotIndex(object, key Value) string {
	if name, ok := key.Str(); ok && len(name) <= 64 {
		return fmt.Sprintf("attempt to index %s with '%s'", object.TypeName(), name)
	}
	return fmt.Sprintf("attempt to index %s with %s", object.TypeName(), key.TypeName())
}

func cannotCall(v Value) string { return fmt.Sprintf("attempt to call a %s value", v.TypeName()) }

func cannotCompute(op string, a, b Value) string {
	if a.TypeName() == b.TypeName() {
		return fmt.Sprintf("attempt to perform arithmetic (%s) on %s", op, a.TypeName())
	}
	return fmt.Sprintf("attempt to perform arithmetic (%s) on %s and %s", op, a.TypeName(), b.TypeName())
}

func cannotCompare(a Value, op string, b Value) string {
	return fmt.Sprintf("attempt to compare %s %s %s", a.TypeName(), op, b.TypeName())
}

func chainTooLong(event string) string {
	return fmt.Sprintf("'%s' chain too long; possible loop", event)
}
