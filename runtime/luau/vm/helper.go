package vm

import (
	"math"

	"moudserver/runtime/luau/compile"
	"moudserver/runtime/luau/numeric"
)

// helpers holds the Go functions that compiled code calls in place of the
// instructions that go-lua gets wrong.
var helpers [compile.HelperCount]Value

func init() {
	for helper, f := range [...]Func{
		compile.HelpSet:         helpSet,
		compile.HelpMod:         helpArithmetic("mod", modulo),
		compile.HelpFloor:       helpArithmetic("idiv", func(a, b float64) float64 { return math.Floor(a / b) }),
		compile.HelpPow:         helpArithmetic("pow", numeric.Pow),
		compile.HelpPowConstant: helpArithmetic("pow", powerOfConstant),
		compile.HelpLen:         helpLen,
		compile.HelpEqual:       helpEqual,
		compile.HelpClosure:     helpClosure,
		compile.HelpClose:       helpClose,
		compile.HelpRange:       helpRange,
		compile.HelpIterate:     helpIterate,
		compile.HelpStep:        helpStep,
		compile.HelpTable:       helpTable,
		compile.HelpItems:       helpItems,
		compile.HelpConcat:      helpConcat,
		compile.HelpInterpolate: helpInterpolate,
		compile.HelpSkip:        func(t *Thread) int { return max(len(t.Args())-1-t.CheckInt(1), 0) },
		compile.HelpReturn:      helpReturn,
	} {
		helpers[helper] = newHelper(f)
	}
}

// takeInstruction returns the instruction that the running helper executes, and
// advances the calling script past it. A call may reallocate the stack, so read
// the script's frame again after one.
func (t *Thread) takeInstruction() (*callInfo, *luaCallInfo, compile.Instruction) {
	ci := t.callInfo.previous
	script := ci.luaCallInfo
	script.savedPC++
	return ci, script, script.code[script.savedPC-1]
}

// base returns the stack index of a script frame's first register.
func (ci *callInfo) base() int { return ci.top - len(ci.luaCallInfo.frame) }

// helpSet stores under a computed key. An inlineCache stores under a constant one.
func helpSet(t *Thread) int {
	ci, script, i := t.takeInstruction()
	object, key, v := script.frame[i.A()], t.operand(ci, i.B()), t.operand(ci, i.C())
	if table, ok := object.Table(); ok && table.mode&^watched == 0 && table.meta == nil {
		if key.tag() == stringTag {
			if table.beforeWrite(); table.hash == nil && table.fields == nil && !t.vm.usesName(key) {
				table.convertToMap(0)
			}
			table.setKey(key, v)
			return 0
		} else if index, ok := key.index(); ok {
			table.beforeWrite()
			table.setIndex(index, v)
			return 0
		}
	}
	t.SetIndex(object, key, v)
	return 0
}

func modulo(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }

// powerOfConstant has the shortcuts that Luau takes for a constant exponent, which round differently.
func powerOfConstant(a, b float64) float64 {
	switch b {
	case 2:
		return a * a
	case 3:
		return a * a * a
	case 0.5:
		return math.Sqrt(a)
	}
	return numeric.Pow(a, b)
}

func helpArithmetic(name string, compute func(a, b float64) float64) Func {
	event := NewName("__" + name)
	return func(t *Thread) int {
		ci, script, i := t.takeInstruction()
		a, b := t.operand(ci, i.B()), t.operand(ci, i.C())
		var result Value
		if a.tag() == numberTag && b.tag() == numberTag {
			result = Number(compute(*pointee[float64](a), *pointee[float64](b)))
		} else if x, y, ok := coerce(a, b); ok {
			result = Number(compute(x, y))
		} else {
			result = t.computeByMetamethod(name, event, a, b)
		}
		script.frame[i.A()] = result
		return 0
	}
}

func coerce(a, b Value) (x, y float64, ok bool) {
	if x, ok = a.ToNumber(); ok {
		y, ok = b.ToNumber()
	}
	return x, y, ok
}

// binaryMetamethod returns the metamethod of a for a binary event, or failing that b's.
func (t *Thread) binaryMetamethod(a, b Value, event Name) Value {
	if handler := t.Metamethod(a, event); !handler.IsNil() {
		return handler
	}
	return t.Metamethod(b, event)
}

func helpLen(t *Thread) int {
	_, script, i := t.takeInstruction()
	v := script.frame[i.B()]
	if table, ok := v.Table(); ok && table.meta == nil {
		v = Int(table.Len())
	} else if s, ok := v.Str(); ok {
		v = Int(len(s))
	} else {
		v = t.Length(v)
	}
	script.frame[i.A()] = v
	return 0
}

func helpEqual(t *Thread) int {
	ci, script, i := t.takeInstruction()
	if t.Equal(t.operand(ci, i.B()), t.operand(ci, i.C())) == (i.A() != 0) {
		script.savedPC += script.code[script.savedPC].Offset()
	}
	script.savedPC++
	return 0
}

var rangeParts = [3]string{"initial value", "limit", "step"}

func helpRange(t *Thread) int {
	_, script, i := t.takeInstruction()
	loop := script.frame[i.A():][:4]
	var n [3]float64
	for j, v := range loop[:3] {
		var ok bool
		if n[j], ok = v.Number(); ok {
			continue
		}
		if n[j], ok = v.ToNumber(); !ok {
			t.Errorf("invalid 'for' %s (number expected, got %s)", rangeParts[j], v.TypeName())
		}
		loop[j] = Number(n[j])
	}
	if from, to, up := n[0], n[1], n[2] > 0; up && from <= to || !up && to <= from {
		loop[3] = loop[0]
	} else {
		script.savedPC += i.Offset()
	}
	return 0
}

// A shape is a compile.Shape with its keys ready.
type shape struct {
	keys         []Name
	items, keyed int
}

func helpTable(t *Thread) int {
	args := t.Args()
	if len(args) == 0 {
		return t.Return(new(Table).Value())
	}
	s := args[0].v.(*shape)
	fields, items := args[1:1+len(s.keys)], args[1+len(s.keys):]
	table := NewTable(max(s.items, len(items)), s.keyed)
	if table.hash == nil {
		table.fields = table.fields[:len(fields)]
		for i, v := range fields {
			table.fields[i] = Field{s.keys[i], v}
		}
		table.updateDispatch()
	} else {
		for i, v := range fields {
			table.setKey(s.keys[i].Value(), v)
		}
	}
	table.array = append(table.array, items...)
	return t.Return(table.Value())
}

func helpItems(t *Thread) int {
	args := t.Args()
	table, offset, items := pointee[Table](args[0]), t.CheckInt(2), args[2:]
	if size := offset + len(items); size > len(table.array) {
		table.extend(size)
	}
	copy(table.array[offset:], items)
	return 0
}
