package syntax

import "strings"

// binaryOps gives each operator's left and right precedence.
var binaryOps = [256]struct {
	op          Op
	left, right uint8
}{
	tOr: {Or, 1, 1}, tAnd: {And, 2, 2},
	tEq: {Eq, 3, 3}, tNe: {Ne, 3, 3}, '<': {Lt, 3, 3}, tLe: {Le, 3, 3}, '>': {Gt, 3, 3}, tGe: {Ge, 3, 3},
	tConcat: {Concat, 5, 4},
	'+':     {Add, 6, 6}, '-': {Sub, 6, 6},
	'*': {Mul, 7, 7}, '/': {Div, 7, 7}, tFloorDiv: {FloorDiv, 7, 7}, '%': {Mod, 7, 7},
	'^': {Pow, 10, 9},
}

var unaryOps = [256]Op{'-': Neg, tNot: Not, '#': Len}

const unaryHold = 8

func (p *parser) expression() Expr { return p.operators(0) }

func (p *parser) expressions() []Expr { return p.expressionsWith(func() {}) }

// expressionsWith calls atComma between one expression and the next.
func (p *parser) expressionsWith(atComma func()) []Expr {
	list := []Expr{p.expression()}
	for p.accept(',') {
		atComma()
		if p.tok.kind == ')' {
			p.fail("Expected expression after ',' but got ')' instead")
		}
		list = append(list, p.expression())
	}
	return list
}

// operators parses an expression, up to an operator whose left precedence is at most limit.
func (p *parser) operators(limit uint8) Expr {
	p.descend("expression")
	outer, at := p.beginChain(), p.tok.at()
	var e Expr
	if op := unaryOps[p.tok.kind]; op != 0 {
		p.next()
		e = &Unary{at, op, p.operators(unaryHold)}
	} else if e = p.operand(); p.accept(tCast) {
		p.skipType()
		e = single(e)
	}
	for b := binaryOps[p.tok.kind]; b.left > limit; b = binaryOps[p.tok.kind] {
		p.next()
		p.link("expression")
		e = &Binary{at, b.op, e, p.operators(b.right)}
	}
	p.refuseForeignOperator()
	p.endChain(outer)
	p.depth--
	return e
}

// refuseForeignOperator names the Luau spelling of an operator from another language.
func (p *parser) refuseForeignOperator() {
	var second kind
	var meant string
	switch p.tok.kind {
	case '&':
		second, meant = '&', "and"
	case '|':
		second, meant = '|', "or"
	case '!':
		second, meant = '=', "~="
	default:
		return
	}
	if next := p.peek(); next.kind == second && next.position == p.tokEnd {
		p.fail("Unexpected '%c%c'; did you mean '%s'?", rune(p.tok.kind), rune(second), meant)
	}
}

// single cuts e to one value.
func single(e Expr) Expr {
	if IsMulti(e) {
		return &Paren{At(e.Line()), e}
	}
	return e
}

const (
	badString = "Malformed string; did you forget to finish it?"
	badBraces = `Double braces are not permitted within interpolated strings; did you mean '\{'?`
)

func (p *parser) operand() Expr {
	switch start := p.tok; start.kind {
	case tNil:
		return &Nil{p.next().at()}
	case tTrue, tFalse:
		return &Bool{p.next().at(), start.kind == tTrue}
	case tNumber:
		return p.number()
	case tString, tLongString, tInterpWhole:
		return p.stringLiteral()
	case tInterpBegin:
		return p.interpolation()
	case tDots:
		if !p.fn.Variadic {
			p.fail("Cannot use '...' outside of a vararg function")
		}
		return &Varargs{p.next().at()}
	case '{':
		return p.tableConstructor()
	case tIf:
		return p.ifExpression()
	case tAttribute, tAttributeList:
		if p.skipAttributes(); p.tok.kind != tFunction {
			p.failAt(start.position, "Expected 'function' declaration after attribute, but got %s instead", p.tok)
		}
		fallthrough
	case tFunction:
		return p.function(p.next(), "", false, nil)
	case tBadString:
		p.fail(badString)
	case tBadBraces:
		p.fail(badBraces)
	case '!':
		p.fail("Unexpected '!'; did you mean 'not'?")
	}
	return p.suffixed()
}

func (p *parser) number() Expr {
	value, ok := numberValue(p.tok.text)
	if !ok {
		if _, ok := numberValue(strings.TrimSuffix(p.tok.text, "i")); ok {
			p.fail("64-bit integer literals are not supported")
		}
		p.fail("Malformed number")
	}
	return &Number{p.next().at(), value}
}

func (p *parser) stringLiteral() *String {
	value, ok := stringValue(p.tok)
	if !ok {
		p.fail("String literal contains malformed escape sequence")
	}
	return &String{p.next().at(), value}
}

func (p *parser) interpolation() Expr {
	const malformed = "Malformed interpolated string"
	start := p.tok
	e := &Interp{At: start.at()}
	for {
		part := p.next()
		text, ok := stringValue(part)
		if !ok {
			p.failAt(start.position, "Interpolated string literal contains malformed escape sequence")
		}
		e.Parts = append(e.Parts, text)
		if part.kind == tInterpEnd {
			return e
		}
		switch p.tok.kind {
		case tInterpMid, tInterpEnd:
			p.failAt(part.position, malformed+", expected expression inside '{}'")
		case tBadString:
			p.failAt(part.position, malformed+"; did you forget to add a '`'?")
		}
		e.Values = append(e.Values, p.expression())
		switch p.tok.kind {
		case tInterpMid, tInterpEnd:
		case tBadBraces:
			p.failAt(part.position, badBraces)
		case tBadString, tEOF:
			missing := '`'
			if len(p.lex.braces) > 0 {
				missing = '}'
			}
			p.failAt(p.previous, malformed+"; did you forget to add a '%c'?", missing)
		default:
			p.failAt(part.position, malformed+", got %s", p.tok)
		}
	}
}

func (p *parser) ifExpression() Expr {
	const context = "if then else expression"
	e := &IfExpr{At: p.next().at(), Cond: p.expression()}
	p.expect(tThen, context)
	e.Then = p.expression()
	if p.tok.kind == tElseif {
		p.descend("expression")
		e.Else = p.ifExpression()
		p.depth--
	} else {
		p.expect(tElse, context)
		e.Else = p.expression()
	}
	return e
}

func (p *parser) tableConstructor() Expr {
	open := p.next()
	e := &Table{At: open.at()}
	for p.tok.kind != '}' {
		e.Items = append(e.Items, p.item())
		if p.tok.kind == '[' || p.tok.kind == tName {
			p.fail("Expected ',' after table constructor element")
		}
		if !p.accept(',') && !p.accept(';') {
			break
		}
	}
	p.closeBracket('}', open)
	return e
}

func (p *parser) item() Item {
	switch {
	case p.tok.kind == '[':
		key := p.bracketed()
		p.expect('=', "table field")
		return Item{key, p.expression()}
	case p.tok.kind == tName && p.peek().kind == '=':
		name := p.name("")
		p.next()
		value := p.expression()
		if f, ok := value.(*Function); ok {
			f.Name = name.text
		}
		return Item{&String{name.at(), name.text}, value}
	}
	return Item{Value: p.expression()}
}

func (p *parser) bracketed() Expr {
	open := p.next()
	e := p.expression()
	p.closeBracket(']', open)
	return e
}
