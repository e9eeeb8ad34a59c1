package syntax

// exports turns "export local x = 1" into fields of one hidden table, which the file returns frozen.
type exports struct {
	table    *Local // nil until something is exported
	names    map[string]bool
	pending  []Stmt // stores of the exported functions, for the end of the file
	returned bool   // the file has a return of its own
}

const exportConflict = "Exporting values is not compatible with top-level return (export/return conflict)"

// export parses what follows the word "export", other than a type.
func (p *parser) export(start token) Stmt {
	if p.depth != 1 {
		p.failAt(start.position, "'export' may only be applied to top-level statements")
	}
	if p.returned {
		p.failAt(start.position, exportConflict)
	}
	if p.table == nil {
		p.table, p.names = &Local{Name: "(exports)", owner: p.fn}, map[string]bool{}
	}
	at := start.at()
	if p.tok.kind == tFunction {
		// A function cannot be reassigned, so the file goes on using the local.
		s := p.localFunction(start, true)
		p.noteExport(start, s.Name)
		p.pending = append(p.pending, &Assign{At: at, Targets: []Expr{p.exportedField(at, s.Name)}, Values: []Expr{p.use(at, s.Name)}})
		return s
	}
	constant := p.tok.is("const")
	if constant && p.peek().kind == tFunction {
		p.failAt(start.position, "'export' must be followed by an identifier or 'function'")
	}
	if p.next(); p.tok.kind == tFunction {
		p.failAt(start.position, "'export' must be followed by an identifier or 'function'; try removing 'local'")
	}
	d := p.declaration(start, constant)
	s := &Assign{At: at, Values: d.Values}
	for _, l := range d.Names {
		p.noteExport(start, l)
		l.exported = true
		s.Targets = append(s.Targets, p.exportedField(at, l))
	}
	if len(s.Values) == 0 {
		s.Values = []Expr{&Nil{at}}
	}
	return s
}

func (p *parser) noteExport(start token, l *Local) {
	if p.names[l.Name] {
		p.failAt(start.position, "Duplicate exported identifier '%s'", l.Name)
	}
	p.names[l.Name] = true
}

func (p *parser) exportedField(at At, l *Local) Expr {
	return &Index{at, p.use(at, p.table), &String{at, l.Name}}
}

// withExports wraps the file's statements in the making and returning of its exports, if it has any.
func (p *parser) withExports(body []Stmt) []Stmt {
	if p.table == nil {
		return body
	}
	end := At(p.fn.EndLine)
	freeze := &Index{end, &Global{end, "table"}, &String{end, "freeze"}}
	body = append([]Stmt{&Declare{1, []*Local{p.table}, []Expr{&Table{At: 1}}}}, body...)
	body = append(body, p.pending...)
	return append(body, &Return{end, []Expr{&Call{At: end, Func: freeze, Args: []Expr{p.use(end, p.table)}}}})
}
