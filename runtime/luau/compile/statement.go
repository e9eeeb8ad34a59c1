package compile

import "moudserver/runtime/luau/syntax"

// A scope marks the registers and shared variables that were in use when a block began.
type scope struct{ top, shared int }

func (f *function) openScope() scope { return scope{f.top, len(f.shared)} }

func (f *function) closeScope(s scope) {
	f.closeShared(s.shared)
	f.top, f.shared = s.top, f.shared[:s.shared]
}

func (f *function) block(body []syntax.Stmt) {
	s := f.openScope()
	f.statements(body)
	f.closeScope(s)
}

func (f *function) statements(body []syntax.Stmt) {
	for _, s := range body {
		f.statement(s)
	}
}

func (f *function) statement(s syntax.Stmt) {
	top := f.top
	f.line = s.Line()
	switch s := s.(type) {
	case *syntax.Declare:
		f.declareLocals(s)
		return
	case *syntax.LocalFunction:
		f.declare(s.Name, f.reserve(1))
		f.closure(s.Func, s.Name, top)
		return
	case *syntax.Assign:
		f.assign(s)
	case *syntax.Compound:
		f.compound(s)
	case *syntax.CallStmt:
		f.pushMulti(s.Call, 0)
	case *syntax.Do:
		f.block(s.Body)
	case *syntax.If:
		f.ifStatement(s)
	case *syntax.While:
		f.while(s)
	case *syntax.Repeat:
		f.repeat(s)
	case *syntax.For:
		f.numericFor(s)
	case *syntax.ForIn:
		f.genericFor(s)
	case *syntax.Return:
		f.returnValues(s.Values)
	case *syntax.Break:
		f.closeShared(f.loop.sharedAtBreak)
		f.loop.breaks = append(f.loop.breaks, f.jump())
	case *syntax.Continue:
		f.closeShared(f.loop.sharedAtContinue)
		f.loop.continues = append(f.loop.continues, f.jump())
	}
	f.top = top
}

func (f *function) ifStatement(s *syntax.If) {
	otherwise := f.branch(s.Cond, false)
	f.block(s.Then)
	if len(s.Else) == 0 {
		f.patchHere(otherwise...)
		return
	}
	end := f.jump()
	f.patchHere(otherwise...)
	f.block(s.Else)
	f.patchHere(end)
}

// returnValues compiles a return. As in Luau, no call is a tail call.
func (f *function) returnValues(values []syntax.Expr) {
	base := f.top
	switch {
	case len(f.shared) > 0:
		f.pushConstant(HelpReturn)
		f.call(base, f.pushAll(base, values), many)
		f.emit(OpReturn, base, 0, 0)
	case len(values) == 1 && !syntax.IsMulti(values[0]):
		f.emit(OpReturn, f.register(values[0]), 2, 0)
	default:
		f.emit(OpReturn, base, f.pushAll(base-1, values)+1, 0)
	}
}

// A loop collects the jumps out of one loop's body.
type loop struct {
	outer                           *loop
	breaks, continues               []int
	sharedAtBreak, sharedAtContinue int // how many shared variables stay open
}

func (f *function) openLoop() {
	f.loop = &loop{outer: f.loop, sharedAtBreak: len(f.shared), sharedAtContinue: len(f.shared)}
}

func (f *function) closeLoop() {
	f.patchHere(f.loop.breaks...)
	f.loop = f.loop.outer
}

// body compiles a loop's body, whose variables start at the register first, and returns where it begins.
func (f *function) body(body []syntax.Stmt, first int, vars ...*syntax.Local) int {
	f.openLoop()
	start, s, line := f.here(), f.openScope(), f.line
	for i, v := range vars {
		f.declare(v, first+i)
	}
	f.statements(body)
	f.closeScope(s)
	f.patchHere(f.loop.continues...)
	f.line = line
	return start
}

func (f *function) while(s *syntax.While) {
	entry := f.jump()
	start := f.body(s.Body, 0)
	f.patchHere(entry)
	f.patch(start, f.branch(s.Cond, true)...)
	f.closeLoop()
}

func (f *function) repeat(s *syntax.Repeat) {
	f.openLoop()
	start, scope := f.here(), f.openScope()
	for _, statement := range s.Body {
		f.loop.sharedAtContinue = len(f.shared)
		f.statement(statement)
	}
	f.patchHere(f.loop.continues...)
	done := f.branch(s.Cond, true)
	f.closeShared(scope.shared)
	f.patch(start, f.jump())
	f.patchHere(done...)
	f.closeScope(scope)
	f.closeLoop()
}

func (f *function) numericFor(s *syntax.For) {
	base, step := f.push(s.From), s.Step
	if step == nil {
		step = &syntax.Number{At: s.At, Value: 1}
	}
	f.push(s.To)
	f.push(step)
	f.reserve(1)
	f.line = s.Line()
	f.delegate(HelpRange)
	empty := f.emitWide(OpForPrep, base, 0)
	if n, ok := f.fold(step).(Number); ok && !s.Var.Assigned {
		// FORLOOP would box the counter twice, once for the variable.
		f.top--
		start := f.body(s.Body, base, s.Var)
		f.emit(OpAdd, base, base, base+2)
		if n > 0 {
			f.emit(OpLessEqual, 1, base, base+1)
		} else {
			f.emit(OpLessEqual, 1, base+1, base)
		}
		f.patch(start, f.jump())
	} else {
		start := f.body(s.Body, base+3, s.Var)
		f.patch(start, f.emitWide(OpForLoop, base, 0))
	}
	f.patchHere(empty)
	f.closeLoop()
}

func (f *function) genericFor(s *syntax.ForIn) {
	base := f.pushExactly(3, s.Values)
	f.line = s.Line()
	f.delegate(HelpIterate)
	f.emit(OpIterCall, base, 0, 0)
	entry := f.jump()
	f.reserve(max(len(s.Vars), 3)) // TFORCALL copies the three loop registers here
	f.top = base + 3 + len(s.Vars)
	start := f.body(s.Body, base+3, s.Vars...)
	f.patchHere(entry)
	f.delegate(HelpStep)
	f.emit(OpIterCall, base, 0, len(s.Vars))
	f.patch(start, f.emitWide(OpIterLoop, base+2, 0))
	f.closeLoop()
}
