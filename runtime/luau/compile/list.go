package compile

import (
	"fmt"
	"slices"

	"moudserver/runtime/luau/syntax"
)

// pushMulti evaluates a call or "..." into new registers. If results is many,
// the next instruction must take the values, whose end only the interpreter knows.
func (f *function) pushMulti(e syntax.Expr, results int) {
	f.line = e.Line()
	call, isCall := e.(*syntax.Call)
	switch {
	case isCall && call.Method != "":
		f.callMethod(call, results)
	case isCall:
		base := f.push(call.Func)
		args := f.pushAll(base, call.Args)
		f.line = e.Line()
		f.call(base, args, results)
	case f.out.FixedParams < f.out.Params:
		base := f.pushConstant(HelpSkip)
		f.pushConstant(Number(f.out.Params))
		f.emit(OpVararg, f.reserve(1), 0, 0)
		f.call(base, many, results)
	case results != 0:
		base := f.reserve(max(results, 1))
		f.emit(OpVararg, base, results+1, 0)
		f.top = base + max(results, 0)
	}
}

// callMethod looks the method up after it has evaluated the arguments, as Luau does.
func (f *function) callMethod(call *syntax.Call, results int) {
	// If the number of arguments is known only at run time, there is no known free
	// register above them for the Field helper. It then goes below them and is called
	// with them, and its results put them back one register lower.
	base, open := f.top, len(call.Args) > 0 && syntax.IsMulti(call.Args[len(call.Args)-1])
	if open {
		f.pushConstant(Field(call.Method))
	}
	method := f.top
	object := f.register(call.Func)
	f.top = method
	f.reserve(2)
	args := f.pushAll(base, call.Args)
	f.line = call.Line()
	if open {
		f.emit(OpCall, base, many+1, many+1)
	} else {
		f.delegate(Field(call.Method))
	}
	f.emit(OpSelf, method, object, noOperand)
	if f.out.Methods == nil {
		f.out.Methods = map[int]string{}
	}
	f.out.Methods[f.call(base, args, results)] = call.Method
}

// pushAll evaluates list into new registers, and returns how many values then lie above base, or many.
func (f *function) pushAll(base int, list []syntax.Expr) int {
	for i, e := range list {
		if i == len(list)-1 && syntax.IsMulti(e) {
			f.pushMulti(e, many)
			return many
		}
		f.push(e)
	}
	return f.top - base - 1
}

// pushExactly evaluates list into n new registers, dropping values or adding nils.
func (f *function) pushExactly(n int, list []syntax.Expr) int {
	base := f.top
	for i, e := range list {
		if i == len(list)-1 && syntax.IsMulti(e) {
			f.pushMulti(e, max(n-i, 0))
		} else {
			f.push(e)
		}
		f.top = min(f.top, base+n)
	}
	if missing := base + n - f.top; missing > 0 {
		f.emit(OpLoadNil, f.reserve(missing), missing-1, 0)
	}
	return base
}

// batch returns how many values of a long list to hold in registers at once.
func (f *function) batch() int { return max(1, (maxRegisters-f.top)/8) }

// table evaluates a constructor into a new register. One call makes the table
// from its leading fields and items, which for most tables is everything.
func (f *function) table(e *syntax.Table) int {
	base := f.pushConstant(HelpTable)
	if len(e.Items) == 0 {
		f.call(base, 0, 1)
		return base
	}
	shape := f.shape(e.Items)
	f.pushConstant(shape)
	rest := e.Items[len(shape.Keys):]
	for _, field := range e.Items[:len(shape.Keys)] {
		f.push(field.Value)
	}
	stored, args := f.pushItems(base, rest)
	f.call(base, args, 1)

	for rest = rest[stored:]; len(rest) > 0; f.top = base + 1 {
		if item := rest[0]; item.Key != nil {
			p := f.entry(base, item.Key, item.Key.Line())
			f.write(p, f.operand(item.Value))
			rest = rest[1:]
			continue
		}
		helper := f.pushConstant(HelpItems)
		f.move(f.reserve(1), base)
		f.pushConstant(Number(stored))
		n, args := f.pushItems(helper, rest)
		f.call(helper, args, 0)
		stored, rest = stored+n, rest[n:]
	}
	return base
}

// pushItems evaluates a batch of the list items that open items. It returns
// how many it took, and the number of values above base as pushAll does.
func (f *function) pushItems(base int, items []syntax.Item) (taken, args int) {
	for limit := f.batch(); taken < min(limit, len(items)) && items[taken].Key == nil; taken++ {
		if taken == len(items)-1 {
			return len(items), f.pushAll(base, []syntax.Expr{items[taken].Value})
		}
		f.push(items[taken].Value)
	}
	return taken, f.top - base - 1
}

func (f *function) shape(items []syntax.Item) *Shape {
	shape := new(Shape)
	for i, item := range items {
		if item.Key == nil {
			shape.Items++
			continue
		}
		shape.Keyed++
		name, ok := f.fold(item.Key).(String)
		if ok && i == len(shape.Keys) && i < f.batch() && !slices.Contains(shape.Keys, string(name)) {
			shape.Keys = append(shape.Keys, string(name))
		}
	}
	id := fmt.Sprintf("%d %d %q", shape.Items, shape.Keyed, shape.Keys)
	if f.shapes[id] == nil {
		f.shapes[id] = shape
	}
	return f.shapes[id]
}
