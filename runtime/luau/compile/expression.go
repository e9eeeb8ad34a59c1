package compile

import "moudserver/runtime/luau/syntax"

// push evaluates e into a new register.
func (f *function) push(e syntax.Expr) int {
	register := f.top
	f.evaluate(e, register)
	return f.reserve(1)
}

// local returns the register of e, if it is a local of this function that has one.
func (f *function) local(e syntax.Expr) (int, bool) {
	ref, ok := e.(*syntax.LocalRef)
	if !ok {
		return 0, false
	}
	register, ok := f.registers[ref.Local]
	return register, ok
}

// register returns a register that holds e: a local's own, or a new one.
func (f *function) register(e syntax.Expr) int {
	if register, ok := f.local(e); ok {
		return register
	}
	return f.push(e)
}

// operand is register for a B or C operand, which may also name a constant.
func (f *function) operand(e syntax.Expr) int {
	if c := f.fold(e); c != nil {
		return f.constantOperand(c)
	}
	return f.register(e)
}

func (f *function) constantOperand(c Constant) int {
	if index := f.constant(c); index < ConstantBit {
		return index | ConstantBit
	}
	return f.pushConstant(c)
}

// evaluate puts the value of e in target, and leaves the top where it was.
// The target is the first free register, or else one that e may itself read.
func (f *function) evaluate(e syntax.Expr, target int) {
	top := f.top
	f.line = e.Line()
	if c := f.fold(e); c != nil {
		f.load(target, c)
		return
	}
	switch e := e.(type) {
	case *syntax.LocalRef:
		if register, ok := f.local(e); ok {
			f.move(target, register)
		} else {
			f.emit(OpGetUpvalue, target, f.upvalue(e.Local), 0)
		}
	case *syntax.Global:
		f.read(f.lvalue(e), target)
	case *syntax.Index:
		f.index(e, target)
	case *syntax.Function:
		f.closure(e, nil, target)
	case *syntax.Unary:
		f.unary(e, target)
	case *syntax.Binary:
		f.binary(e, target)
	case *syntax.IfExpr:
		otherwise := f.branch(e.Cond, false)
		f.evaluate(e.Then, target)
		end := f.jump()
		f.patchHere(otherwise...)
		f.evaluate(e.Else, target)
		f.patchHere(end)
	case *syntax.Paren:
		f.evaluate(e.X, target)
	case *syntax.Table:
		f.move(target, f.table(e))
	case *syntax.Interp:
		f.move(target, f.interpolate(e))
	case *syntax.Call, *syntax.Varargs:
		f.pushMulti(e, 1)
		f.move(target, top)
	}
	f.top = top
}

func (f *function) index(e *syntax.Index, target int) {
	_, named := f.fold(e.Key).(String)
	if ref, ok := e.Object.(*syntax.LocalRef); ok && !named && !ref.Local.Assigned && f.fold(ref) == nil {
		if _, isLocal := f.local(ref); !isLocal {
			key := f.operand(e.Key)
			f.line = e.Line()
			f.emit(OpGetUpvalueField, target, f.upvalue(ref.Local), key)
			return
		}
	}
	f.read(f.lvalue(e), target)
}

func (f *function) closure(source *syntax.Function, self *syntax.Local, target int) {
	compiled := f.compile(f, source, self)
	if len(compiled.Captures) == 0 {
		f.load(target, compiled)
		return
	}
	f.delegate(HelpClosure)
	f.emitWide(OpClosure, target, f.constant(compiled))
}

func (f *function) unary(e *syntax.Unary, target int) {
	x := f.register(e.X)
	switch e.Op {
	case syntax.Neg:
		f.emit(OpNegate, target, x, 0)
	case syntax.Not:
		f.emit(OpNot, target, x, 0)
	default:
		f.delegate(HelpLen)
		f.emit(OpLen, target, x, 0)
	}
}

func (f *function) binary(e *syntax.Binary, target int) {
	switch e.Op {
	case syntax.And, syntax.Or:
		result := f.push(e.Left)
		f.emit(OpTest, result, 0, flag(e.Op == syntax.Or))
		end := f.jump()
		f.top = result
		f.push(e.Right)
		f.patchHere(end)
		f.move(target, result)
	case syntax.Eq, syntax.Ne, syntax.Lt, syntax.Le, syntax.Gt, syntax.Ge:
		holds := f.compare(e, true)
		f.emit(OpLoadBool, target, 0, 1)
		f.patchHere(holds)
		f.emit(OpLoadBool, target, 1, 0)
	case syntax.Concat:
		base := f.pushConstant(HelpConcat)
		f.push(e.Left)
		f.concat(base, e.Right)
		f.move(target, base)
	default:
		f.arithmetic(e.Op, target, f.operand(e.Left), e.Right)
	}
}

var arithmeticOps = [...]Op{
	syntax.Add: OpAdd, syntax.Sub: OpSub, syntax.Mul: OpMul, syntax.Div: OpDiv,
	syntax.FloorDiv: OpDiv, syntax.Mod: OpMod, syntax.Pow: OpPow,
}

func (f *function) arithmetic(op syntax.Op, target, left int, e syntax.Expr) {
	right := f.operand(e)
	switch op {
	case syntax.FloorDiv:
		f.delegate(HelpFloor)
	case syntax.Mod:
		f.delegate(HelpMod)
	case syntax.Pow:
		if _, ok := f.fold(e).(Number); ok {
			f.delegate(HelpPowConstant)
		} else {
			f.delegate(HelpPow)
		}
	}
	f.emit(arithmeticOps[op], target, left, right)
}

// concat completes a call of HelpConcat, in base, with the operands that rest chains together.
func (f *function) concat(base int, rest syntax.Expr) {
	for {
		e, ok := rest.(*syntax.Binary)
		if !ok || e.Op != syntax.Concat || f.fold(e) != nil {
			break
		}
		f.push(e.Left)
		rest = e.Right
	}
	f.push(rest)
	f.call(base, f.top-base-1, 1)
}

func (f *function) interpolate(e *syntax.Interp) int {
	base := f.pushConstant(HelpInterpolate)
	for i, part := range e.Parts {
		if f.top-base > f.batch()+2 {
			f.call(base, f.top-base-1, 1)
			f.move(f.reserve(1), base)
			f.load(base, HelpInterpolate)
		}
		if part != "" {
			f.pushConstant(String(part))
		}
		if i < len(e.Values) {
			f.push(e.Values[i])
		}
	}
	f.call(base, f.top-base-1, 1)
	return base
}

// branch jumps if the truth of e is want, and returns the jumps for the caller to patch.
func (f *function) branch(e syntax.Expr, want bool) []int {
	if truth, known := truthOf(f.fold(e)); known {
		if truth == want {
			return []int{f.jump()}
		}
		return nil
	}
	switch e := e.(type) {
	case *syntax.Unary:
		if e.Op == syntax.Not {
			return f.branch(e.X, !want)
		}
	case *syntax.Binary:
		switch e.Op {
		case syntax.And, syntax.Or:
			decisive := e.Op == syntax.Or
			left := f.branch(e.Left, decisive)
			right := f.branch(e.Right, want)
			if want == decisive {
				return append(left, right...)
			}
			f.patchHere(left...)
			return right
		case syntax.Eq, syntax.Ne, syntax.Lt, syntax.Le, syntax.Gt, syntax.Ge:
			return []int{f.compare(e, want)}
		}
	}
	top := f.top
	f.emit(OpTest, f.register(e), 0, flag(want))
	f.top = top
	return []int{f.jump()}
}

// compare is branch for a comparison.
func (f *function) compare(e *syntax.Binary, want bool) int {
	top := f.top
	f.line = e.Line()
	left, right := f.operand(e.Left), f.operand(e.Right)
	switch e.Op {
	case syntax.Eq, syntax.Ne:
		if !f.primitive(e.Left) && !f.primitive(e.Right) {
			f.delegate(HelpEqual)
		}
		f.emit(OpEqual, flag(want == (e.Op == syntax.Eq)), left, right)
	case syntax.Lt:
		f.emit(OpLess, flag(want), left, right)
	case syntax.Le:
		f.emit(OpLessEqual, flag(want), left, right)
	case syntax.Gt:
		f.emit(OpLess, flag(want), right, left)
	case syntax.Ge:
		f.emit(OpLessEqual, flag(want), right, left)
	}
	f.top = top
	return f.jump()
}

// primitive reports whether e is sure to have no __eq.
func (f *function) primitive(e syntax.Expr) bool {
	if e, ok := e.(*syntax.Unary); ok && e.Op != syntax.Neg {
		return true
	}
	_, literal := truthOf(f.fold(e))
	return literal
}
