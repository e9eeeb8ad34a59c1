package syntax

import (
	"slices"
	"strings"
)

// functionStatement parses "function a.b:c() end".
func (p *parser) functionStatement() Stmt {
	open := p.next()
	start := p.tok
	outer := p.beginChain()
	target := p.variable("function name")
	name := start
	name.text = strings.Clone(name.text)
	field := func(context string) {
		name = p.name(context)
		target = &Index{name.at(), target, &String{name.at(), name.text}}
		p.link("function name")
	}
	for p.accept('.') {
		field("field name")
	}
	method := p.accept(':')
	if method {
		field("method name")
	}
	p.endChain(outer)
	p.assignTo(target, start)
	return &Assign{At: open.at(), Targets: []Expr{target}, Values: []Expr{p.function(open, name.text, method, nil)}}
}

// localFunction parses "function name() end" after the keyword start.
func (p *parser) localFunction(start token, constant bool) *LocalFunction {
	open := p.next()
	if open.line == start.line {
		open.column = start.column // its "end" lines up with the start of the statement
	}
	l := &Local{Name: p.name("variable name").text, constant: constant}
	return &LocalFunction{start.at(), l, p.function(open, l.Name, false, l)}
}

// function parses from after the name to "end". If own is not nil, it is declared in time for the body.
func (p *parser) function(open token, name string, method bool, own *Local) *Function {
	f := &Function{At: open.at(), Name: name}
	if method {
		f.Params = []*Local{{Name: "self"}}
	}
	p.skipGenerics(false)
	p.parameters(f)
	p.skipReturnAnnotation()
	if own != nil {
		p.declare(own)
	}
	outer, outerLoop := p.fn, p.loop
	p.fn, p.loop = f, nil
	f.Body = p.block(f.Params...)
	p.fn, p.loop = outer, outerLoop
	f.EndLine = p.tok.line
	p.closeBlock(tEnd, open)
	return f
}

func (p *parser) parameters(f *Function) {
	open := p.expect('(', "function")
	for more := p.tok.kind != ')'; more; more = p.accept(',') {
		if f.Variadic = p.accept(tDots); f.Variadic {
			if p.accept(':') && !p.skipGenericPack() {
				p.skipType()
			}
			break
		}
		f.Params = append(f.Params, p.binding())
	}
	p.closeBracket(')', open)
}

func (p *parser) attributedStatement() Stmt {
	p.skipAttributes()
	start := p.tok
	switch {
	case start.kind == tFunction:
		return p.functionStatement()
	case start.kind == tLocal, start.is("const"):
		if p.next(); p.tok.kind != tFunction {
			p.fail("Expected 'function' after local declaration with attribute, but got %s instead", p.tok)
		}
		return p.localFunction(start, start.kind != tLocal)
	case start.is("export"):
		if p.next(); p.tok.kind != tFunction {
			p.fail("Expected 'function' after export declaration with attribute, but got %s instead", p.tok)
		}
		return p.export(start)
	}
	p.fail("Expected 'function', 'local function', 'const function', 'declare function' or a function type declaration after attribute, but got %s instead", p.tok)
	return nil
}

// skipAttributes parses a run of "@name" and "@[name args, ...]". None changes what a script does.
func (p *parser) skipAttributes() {
	var seen []string
	check := func(name token) {
		switch {
		case name.text == "":
			p.failAt(name.position, "Attribute name is missing")
		case name.text != "checked" && name.text != "native" && name.text != "deprecated":
			p.failAt(name.position, "Invalid attribute '@%s'", name.text)
		case slices.Contains(seen, name.text):
			p.failAt(name.position, "Cannot duplicate attribute '@%s'", name.text)
		}
		seen = append(seen, name.text)
	}
	for p.tok.kind == tAttribute || p.tok.kind == tAttributeList {
		open := p.next()
		if open.kind == tAttribute {
			check(open)
			continue
		}
		if p.tok.kind == ']' {
			p.failAt(open.position, "Attribute list cannot be empty")
		}
		for more := true; more; more = p.accept(',') {
			check(p.name("attribute name"))
			if start := p.tok; startsArguments(start.kind) && !allLiteral(p.arguments()...) {
				p.failAt(start.position, "Only literals can be passed as arguments for attributes")
			}
		}
		p.closeBracket(']', open)
	}
}

func allLiteral(list ...Expr) bool {
	for _, e := range list {
		switch e := e.(type) {
		case nil, *Nil, *Bool, *Number, *String:
		case *Table:
			if slices.ContainsFunc(e.Items, func(i Item) bool { return !allLiteral(i.Key, i.Value) }) {
				return false
			}
		default:
			return false
		}
	}
	return true
}
