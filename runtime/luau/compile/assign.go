package compile

import (
	"cmp"
	"slices"

	"moudserver/runtime/luau/syntax"
)

// An lvalue is something that can be assigned, with its parts evaluated: a local
// of this or an enclosing function, or else object[key].
type lvalue struct {
	local       *syntax.Local
	object, key int      // a register and an operand
	field       Constant // the Field that stands in for key, if any
	line        int
}

func (f *function) lvalue(e syntax.Expr) lvalue {
	switch e := e.(type) {
	case *syntax.Global:
		return lvalue{object: f.pushConstant(f.globals), key: noOperand, field: Field(e.Name), line: e.Line()}
	case *syntax.Index:
		return f.entry(f.register(e.Object), e.Key, e.Line())
	}
	return lvalue{local: e.(*syntax.LocalRef).Local, line: e.Line()}
}

// entry returns the lvalue of a key in the table that a register holds.
func (f *function) entry(object int, key syntax.Expr, line int) lvalue {
	if name, ok := f.fold(key).(String); ok {
		return lvalue{object: object, key: noOperand, field: Field(name), line: line}
	}
	return lvalue{object: object, key: f.operand(key), line: line}
}

// noOperand is an operand that is not used, and so is no register.
const noOperand = ConstantBit

// read loads an lvalue that is not one of f's own locals.
func (f *function) read(p lvalue, target int) {
	f.line = p.line
	if p.local != nil {
		f.emit(OpGetUpvalue, target, f.upvalue(p.local), 0)
		return
	}
	if p.field != nil {
		f.delegate(p.field)
	}
	f.emit(OpGetTable, target, p.object, p.key)
}

// write stores value, which is a register if p is a local and otherwise an operand.
func (f *function) write(p lvalue, value int) {
	f.line = p.line
	if p.local == nil {
		f.delegate(cmp.Or[Constant](p.field, HelpSet))
		f.emit(OpSetTable, p.object, p.key, value)
	} else if register, ok := f.registers[p.local]; ok {
		f.move(register, value)
	} else {
		f.emit(OpSetUpvalue, value, f.upvalue(p.local), 0)
	}
}

func (f *function) assign(s *syntax.Assign) {
	if len(s.Targets) == 1 && len(s.Values) == 1 {
		if register, ok := f.local(s.Targets[0]); ok {
			f.evaluate(s.Values[0], register)
		} else if p := f.lvalue(s.Targets[0]); p.local != nil {
			f.write(p, f.register(s.Values[0]))
		} else {
			f.write(p, f.operand(s.Values[0]))
		}
		return
	}
	targets := make([]lvalue, len(s.Targets))
	for i, target := range s.Targets {
		targets[i] = f.lvalue(target)
	}
	// As in Luau, a local gets its value at once unless the rest of the statement
	// names it. The order is visible to a function that a later value calls.
	values, all := s.Values, slices.Clone(targets)
	targets, base := targets[:0], f.top
	for i, p := range all {
		register, isLocal := f.registers[p.local]
		isPart := func(other lvalue) bool {
			return other.local == nil && (other.object == register || other.key == register)
		}
		switch {
		case len(values) <= 1:
			targets = append(targets, p)
			continue
		case isLocal && !slices.Contains(s.Reread, p.local) && !slices.ContainsFunc(all, isPart):
			f.evaluate(s.Values[i], register)
		default:
			targets = append(targets, p)
			f.push(s.Values[i])
		}
		values = values[1:]
	}
	f.pushExactly(len(targets)-(f.top-base), values)
	// Locals go last, since the other targets may use them as their object or key.
	for _, locals := range []bool{false, true} {
		for i, p := range targets {
			if _, isLocal := f.registers[p.local]; isLocal == locals {
				f.write(p, base+i)
			}
		}
	}
}

func (f *function) compound(s *syntax.Compound) {
	p := f.lvalue(s.Target)
	result, isLocal := f.registers[p.local]
	switch {
	case s.Op == syntax.Concat:
		base := f.pushConstant(HelpConcat)
		if isLocal {
			f.move(f.reserve(1), result)
		} else {
			f.read(p, f.reserve(1))
		}
		f.concat(base, s.Value)
		result = base
	case !isLocal:
		result = f.reserve(1)
		f.read(p, result)
		fallthrough
	default:
		f.arithmetic(s.Op, result, result, s.Value)
	}
	f.write(p, result)
}

func (f *function) declareLocals(s *syntax.Declare) {
	if len(s.Names) != len(s.Values) {
		base := f.pushExactly(len(s.Names), s.Values)
		for i, name := range s.Names {
			f.declare(name, base+i)
		}
		return
	}
	for i, name := range s.Names {
		if c := f.fold(s.Values[i]); c != nil && !name.Assigned {
			f.known[name] = c
		} else {
			f.declare(name, f.push(s.Values[i]))
		}
	}
}
