package syntax

import (
	"fmt"
	"strings"
)

// Parse parses one script. The name appears in errors, which are of type *[Error].
// A UTF-8 byte order mark and a "#!" first line are skipped.
func Parse(name string, source []byte) (file *File, err error) {
	src := strings.TrimPrefix(string(source), "\ufeff")
	if isUTF16(src) {
		return nil, &Error{File: name, Line: 1, Message: "the file is UTF-16 text; save it as UTF-8"}
	}
	p := &parser{
		lex:   lexer{src: src, line: 1},
		file:  &File{Name: name, Main: &Function{At: 1, Variadic: true}, AssignedGlobals: map[string]bool{}},
		scope: scope{visible: map[string]*Local{}, skipped: map[*Local]int{}},
	}
	p.fn = p.file.Main
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			file, err = nil, r
		default:
			panic(r)
		}
	}()
	if strings.HasPrefix(src, "#!") {
		p.lex.skipLine()
	}
	p.next()
	body := p.block()
	p.file.Main.EndLine = p.tok.line
	p.expect(tEOF, "")
	p.file.Main.Body = p.withExports(body)
	return p.file, nil
}

// isUTF16 recognises UTF-16 by its byte order mark, or by the zero half of a first ASCII character.
func isUTF16(src string) bool {
	return len(src) >= 2 && (src[:2] == "\xff\xfe" || src[:2] == "\xfe\xff" || (src[0] == 0) != (src[1] == 0))
}

// A parser stops at the first error, by panicking with an *Error.
type parser struct {
	lex  lexer
	file *File
	scope
	exports

	tok      token
	ahead    token // the token after tok, if peeked is set
	peeked   bool
	tokEnd   position
	previous position // where the token before tok ends
	groupEnd position // where the latest (x) or x<<T>> ends: neither leaves a node, and neither can be assigned

	depth int // levels of the tree above the node being parsed
	// lowest is the greatest depth in the operand being parsed. A chain such as a+b+c
	// grows from the top, and each link pushes all of that operand one level down.
	lowest int
	// suspect is the latest block whose "end" was not in line with its opening.
	suspect token
}

// next moves to the next token, and returns the one it leaves.
func (p *parser) next() token {
	t := p.tok
	if p.peeked {
		p.tok, p.peeked = p.ahead, false
	} else {
		p.tok = p.lex.scan()
	}
	p.previous, p.tokEnd = p.tokEnd, p.lex.position()
	return t
}

func (p *parser) peek() token {
	if !p.peeked {
		p.ahead, p.peeked = p.lex.scan(), true
	}
	return p.ahead
}

func (p *parser) accept(k kind) bool {
	if p.tok.kind != k {
		return false
	}
	p.next()
	return true
}

func (p *parser) failAt(at position, format string, args ...any) {
	rest := p.lex.src
	for range at.line - 1 {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	text, _, _ := strings.Cut(rest, "\n")
	panic(&Error{
		File: p.file.Name, Line: at.line, Column: at.column + 1,
		Message: fmt.Sprintf(format, args...), Source: strings.TrimSuffix(text, "\r"),
	})
}

func (p *parser) fail(format string, args ...any) { p.failAt(p.tok.position, format, args...) }

func (p *parser) unexpected(wanted, context string) {
	if context != "" {
		context = " when parsing " + context
	}
	p.fail("Expected %s%s, got %s", wanted, context, p.tok)
}

func (p *parser) expect(k kind, context string) token {
	if p.tok.kind != k {
		p.unexpected(k.String(), context)
	}
	return p.next()
}

// name takes an identifier, whose text shares no memory with the source.
func (p *parser) name(context string) token {
	if p.tok.kind != tName {
		p.unexpected("identifier", context)
	}
	t := p.next()
	t.text = strings.Clone(t.text)
	return t
}

func (p *parser) unclosed(k kind, open token, hint string) {
	where := fmt.Sprint("line ", open.line)
	if open.line == p.tok.line {
		where = fmt.Sprint("column ", open.column+1)
	}
	p.fail("Expected %s (to close %s at %s), got %s%s", k, open.kind, where, p.tok, hint)
}

// closeBracket takes the bracket that matches open.
func (p *parser) closeBracket(k kind, open token) {
	if !p.accept(k) {
		p.unclosed(k, open, "")
	}
}

// closeBlock takes the "end" or "until" that matches open. If it is missing, indentation tells which block took it.
func (p *parser) closeBlock(k kind, open token) {
	if p.tok.kind != k {
		hint := ""
		if p.suspect.line > open.line {
			hint = fmt.Sprintf("; did you forget to close %s at line %d?", p.suspect.kind, p.suspect.line)
		}
		p.unclosed(k, open, hint)
	}
	if p.tok.line != open.line && p.tok.column != open.column && open.line > p.suspect.line {
		p.suspect = open
	}
	p.next()
}

// descend enters one more level of the tree. The caller undoes it with p.depth--.
func (p *parser) descend(what string) {
	p.depth++
	p.reach(p.depth, what)
}

func (p *parser) reach(depth int, what string) {
	if depth > MaxDepth {
		p.fail("Exceeded allowed recursion depth; simplify your %s to make the code compile", what)
	}
	p.lowest = max(p.lowest, depth)
}

// beginChain starts to measure a chain's height. Its result goes to endChain.
func (p *parser) beginChain() (outer int) {
	outer, p.lowest = p.lowest, p.depth
	return outer
}

// link puts one more node on top of the chain.
func (p *parser) link(what string) { p.reach(p.lowest+1, what) }

func (p *parser) endChain(outer int) { p.lowest = max(p.lowest, outer) }
