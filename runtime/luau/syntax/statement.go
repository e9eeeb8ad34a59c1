package syntax

import "slices"

func (p *parser) atBlockEnd() bool {
	switch p.tok.kind {
	case tEOF, tElse, tElseif, tEnd, tUntil:
		return true
	}
	return false
}

// block parses statements in a scope of their own, which begins with the given locals.
func (p *parser) block(locals ...*Local) []Stmt {
	mark := len(p.locals)
	p.declare(locals...)
	body := p.statements(nil)
	p.leave(mark)
	return body
}

// statements parses to the end of a block, and calls after, if not nil, after each statement.
func (p *parser) statements(after func()) (body []Stmt) {
	for !p.atBlockEnd() {
		p.descend("block")
		s := p.statement()
		p.depth--
		p.accept(';')
		if after != nil {
			after()
		}
		switch s.(type) {
		case nil:
		case *Return, *Break, *Continue:
			return append(body, s)
		default:
			body = append(body, s)
		}
	}
	return body
}

// statement returns nil for a declaration of a type.
func (p *parser) statement() Stmt {
	switch start := p.tok; start.kind {
	case tIf:
		return p.ifStatement()
	case tWhile:
		p.next()
		return &While{start.at(), p.expression(), p.loopBody("while loop")}
	case tDo:
		p.next()
		s := &Do{start.at(), p.block()}
		p.closeBlock(tEnd, start)
		return s
	case tFor:
		return p.forStatement()
	case tRepeat:
		return p.repeatStatement()
	case tFunction:
		return p.functionStatement()
	case tLocal:
		return p.local(p.next(), false)
	case tReturn:
		return p.returnStatement()
	case tBreak:
		if p.loop == nil {
			p.fail("break statement must be inside a loop")
		}
		return &Break{p.next().at()}
	case tAttribute, tAttributeList:
		return p.attributedStatement()
	}
	return p.simpleStatement()
}

var compoundOps = [256]Op{
	tAddAssign: Add, tSubAssign: Sub, tMulAssign: Mul, tDivAssign: Div,
	tFloorDivAssign: FloorDiv, tModAssign: Mod, tPowAssign: Pow, tConcatAssign: Concat,
}

// simpleStatement parses a call, an assignment, or a statement whose keyword is also a valid name.
func (p *parser) simpleStatement() Stmt {
	start := p.tok
	if start.is("type") || start.is("export") || start.is("continue") || start.is("const") {
		if !continuesExpression(p.peek().kind) {
			return p.contextualStatement()
		}
	}
	e := p.suffixed()
	if call, ok := e.(*Call); ok {
		return &CallStmt{start.at(), call}
	}
	if op := compoundOps[p.tok.kind]; op != 0 {
		p.assignTo(e, start)
		p.next()
		return &Compound{start.at(), op, e, p.expression()}
	}
	if p.tok.kind != ',' && p.tok.kind != '=' {
		p.failAt(start.position, incomplete)
	}
	p.assignTo(e, start)
	s := &Assign{At: start.at(), Targets: []Expr{e}}
	for p.accept(',') {
		start = p.tok
		e = p.suffixed()
		p.assignTo(e, start)
		s.Targets = append(s.Targets, e)
	}
	p.expect('=', "assignment")
	at, before := 0, p.uses
	endValue := func() {
		p.noteRereads(s, at, before)
		at, before = at+1, p.uses
	}
	s.Values = p.expressionsWith(endValue)
	endValue()
	return s
}

// noteRereads adds to s.Reread once the value at has been parsed, which took p.uses on from before.
func (p *parser) noteRereads(s *Assign, at, before int) {
	own := func(i int) *Local {
		if i < len(s.Targets) {
			if ref, ok := s.Targets[i].(*LocalRef); ok && ref.Local.owner == p.fn {
				return ref.Local
			}
		}
		return nil
	}
	for i := range min(len(s.Targets), maxTargets) {
		if l := own(i); l != nil && l.lastUse > before && (i < at || own(at) == nil) && !slices.Contains(s.Reread, l) {
			s.Reread = append(s.Reread, l)
		}
	}
}

// maxTargets bounds that search. An assignment with more targets does not compile.
const maxTargets = 255

const incomplete = "Incomplete statement: expected assignment or a function call"

// continuesExpression reports whether a name followed by k begins a call or an assignment.
func continuesExpression(k kind) bool {
	switch k {
	case '.', '[', ':', '(', '{', '<', tString, tLongString, ',', '=':
		return true
	}
	return compoundOps[k] != 0
}

func (p *parser) contextualStatement() Stmt {
	start := p.next()
	switch {
	case start.is("continue"):
		if p.loop == nil {
			p.failAt(start.position, "continue statement must be inside a loop")
		}
		if p.loop.continueLine == 0 {
			p.loop.continueLine = start.line
		}
		return &Continue{start.at()}
	case start.is("const"):
		return p.local(start, true)
	case start.is("type"):
		p.typeDeclaration()
	case p.tok.is("type"):
		p.next()
		p.typeDeclaration()
	case p.tok.kind == tLocal, p.tok.kind == tFunction, p.tok.is("const"):
		return p.export(start)
	default:
		p.failAt(start.position, incomplete)
	}
	return nil
}

func (p *parser) ifStatement() Stmt {
	s := &If{At: p.next().at(), Cond: p.expression()}
	open := p.expect(tThen, "if statement")
	s.Then = p.block()
	switch p.tok.kind {
	case tElseif:
		p.descend("elseif")
		s.Else = []Stmt{p.ifStatement()}
		p.depth--
		return s
	case tElse:
		open = p.next()
		s.Else = p.block()
	}
	p.closeBlock(tEnd, open)
	return s
}

// loopBody parses "do ... end".
func (p *parser) loopBody(context string, vars ...*Local) []Stmt {
	open, outer := p.expect(tDo, context), p.loop
	p.loop = &loop{}
	body := p.block(vars...)
	p.loop = outer
	p.closeBlock(tEnd, open)
	return body
}

func (p *parser) forStatement() Stmt {
	at := p.next().at()
	vars := p.bindings()
	if len(vars) > 1 || !p.accept('=') {
		p.expect(tIn, "for loop")
		return &ForIn{at, vars, p.expressions(), p.loopBody("for loop", vars...)}
	}
	s := &For{At: at, Var: vars[0], From: p.expression()}
	p.expect(',', "index range")
	s.To = p.expression()
	if p.accept(',') {
		s.Step = p.expression()
	}
	s.Body = p.loopBody("for loop", s.Var)
	return s
}

func (p *parser) repeatStatement() Stmt {
	open, mark := p.next(), len(p.locals)
	outer, inner := p.loop, &loop{}
	p.loop = inner
	safe := -1 // how many locals are declared by the time of the first continue
	body := p.statements(func() {
		if safe < 0 && inner.continueLine != 0 {
			safe = len(p.locals)
		}
	})
	p.loop = outer
	p.closeBlock(tUntil, open)
	if safe >= 0 {
		for _, l := range p.locals[safe:] {
			p.skipped[l] = inner.continueLine
		}
	}
	s := &Repeat{open.at(), body, p.expression()}
	p.leave(mark)
	return s
}

func (p *parser) returnStatement() Stmt {
	start := p.next()
	s := &Return{At: start.at()}
	if !p.atBlockEnd() && p.tok.kind != ';' {
		s.Values = p.expressions()
	}
	if p.fn == p.file.Main {
		if p.table != nil {
			p.failAt(start.position, exportConflict)
		}
		p.returned = true
	}
	return s
}

// local parses what follows "local" or "const".
func (p *parser) local(start token, constant bool) Stmt {
	if p.tok.kind == tFunction {
		return p.localFunction(start, constant)
	}
	return p.declaration(start, constant)
}

func (p *parser) declaration(start token, constant bool) *Declare {
	s := &Declare{At: start.at(), Names: p.bindings()}
	if p.accept('=') {
		s.Values = p.expressions()
	}
	if n := len(s.Values); constant && n != len(s.Names) && (n == 0 || !IsMulti(s.Values[n-1])) {
		p.failAt(start.position, "Missing initializer in const declaration")
	}
	for _, l := range s.Names {
		l.constant = constant
	}
	p.declare(s.Names...)
	return s
}

// binding parses "name: type", and leaves it to the caller to declare the local.
func (p *parser) binding() *Local {
	l := &Local{Name: p.name("variable name").text}
	if p.accept(':') {
		p.skipType()
	}
	return l
}

func (p *parser) bindings() []*Local {
	locals := []*Local{p.binding()}
	for p.accept(',') {
		locals = append(locals, p.binding())
	}
	return locals
}
