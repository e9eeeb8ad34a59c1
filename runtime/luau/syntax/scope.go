package syntax

// scope is what the parser knows of the names and loops around it.
type scope struct {
	fn      *Function
	loop    *loop // the innermost loop of fn, or nil
	visible map[string]*Local
	locals  []*Local // those in scope, oldest first
	uses    int      // how often any local has been named

	// inType is set inside typeof(...) and type functions, whose code never runs and so marks no local.
	inType bool
	// typeFloor is how many of locals lie outside the enclosing type function.
	typeFloor int
	// skipped maps each local that a continue may jump over to its line, while "until" is parsed.
	skipped map[*Local]int
}

type loop struct {
	continueLine int // of the first continue, or 0
}

func (s *scope) declare(locals ...*Local) {
	for _, l := range locals {
		l.owner, l.shadows, l.slot = s.fn, s.visible[l.Name], len(s.locals)
		s.visible[l.Name] = l
		s.locals = append(s.locals, l)
	}
}

// leave takes all but the first n locals out of scope.
func (s *scope) leave(n int) {
	for i := len(s.locals) - 1; i >= n; i-- {
		s.visible[s.locals[i].Name] = s.locals[i].shadows
	}
	s.locals = s.locals[:n]
}

// variable parses a name and resolves it.
func (p *parser) variable(context string) Expr {
	name := p.name(context)
	l := p.visible[name.text]
	if l == nil {
		return &Global{name.at(), name.text}
	}
	if l.slot < p.typeFloor {
		p.fail("Type function cannot reference outer local '%s'", l.Name)
	}
	if line, ok := p.skipped[l]; ok && !p.inType {
		p.failAt(name.position, "Local %s used in the repeat..until condition is undefined because continue statement on line %d jumps over it", l.Name, line)
	}
	if l.exported {
		return p.exportedField(name.at(), l)
	}
	return p.use(name.at(), l)
}

func (p *parser) use(at At, l *Local) *LocalRef {
	if l.owner != p.fn && !p.inType {
		l.Captured = true
	}
	p.uses++
	l.lastUse = p.uses
	return &LocalRef{at, l}
}

// assignTo checks that e, which begins with the token start, can be assigned, and notes that it is.
func (p *parser) assignTo(e Expr, start token) {
	if p.previous == p.groupEnd {
		p.failAt(start.position, notAssignable)
	}
	var local *Local
	switch e := e.(type) {
	case *LocalRef:
		local = e.Local
		local.Assigned = true
	case *Global:
		if !p.inType {
			p.file.AssignedGlobals[e.Name] = true
		}
	case *Index:
		if ref, ok := e.Object.(*LocalRef); ok && ref.Local == p.table {
			local = p.visible[start.text]
		}
	default:
		p.failAt(start.position, notAssignable)
	}
	if local != nil && local.constant {
		p.failAt(start.position, "Variable '%s' is constant and may not be reassigned", local.Name)
	}
}

const notAssignable = "Assigned expression must be a variable or a field"
