// Package syntax parses Luau source into a small tree whose names are already resolved.
//
// Types, attributes and casts are checked for form and then dropped. No tree is deeper
// than [MaxDepth], so later passes may recurse freely. A tree is never changed after
// [Parse] returns it, and any number of goroutines may parse at once.
package syntax

// MaxDepth bounds the height of a tree. Each link of a chain such as a+b+c or a.b.c counts.
const MaxDepth = 1000

// A File is one parsed script.
type File struct {
	Name string
	Main *Function // takes "..." and no parameters
	// AssignedGlobals holds each global that the file assigns anywhere, by "=", "+=" or "function name".
	AssignedGlobals map[string]bool
}

// A Local is one declared variable. Every use of it points at the same Local.
type Local struct {
	Name     string
	Assigned bool // assigned anywhere after its declaration
	Captured bool // used by a function inside the one that declares it

	owner    *Function // that declares it
	constant bool
	exported bool
	shadows  *Local
	slot     int // its place among the locals in scope
	lastUse  int // scope.uses when it was last named
}

// At is the line, from 1, on which a node begins, unless the node says otherwise.
type At int

// Line returns the line that a runtime error in the node reports.
func (a At) Line() int { return int(a) }

// An Expr is a pointer to one of the expression types below.
type Expr interface {
	Line() int
	expr()
}

// A Stmt is a pointer to one of the statement types below.
type Stmt interface {
	Line() int
	stmt()
}

// Expressions.
type (
	// Nil is "nil".
	Nil struct{ At }
	// Bool is "true" or "false".
	Bool struct {
		At
		Value bool
	}
	// Number is a numeric literal.
	Number struct {
		At
		Value float64
	}
	// String is a string literal, with its escapes decoded.
	String struct {
		At
		Value string
	}
	// Interp is `a{x}b`. It has at least one value, and one part more than values.
	Interp struct {
		At
		Parts  []string
		Values []Expr
	}
	// Varargs is "...".
	Varargs struct{ At }
	// LocalRef is a use of a local of this function or of an enclosing one.
	LocalRef struct {
		At
		Local *Local
	}
	// Global is a name that no local declares.
	Global struct {
		At
		Name string
	}
	// Index is Object[Key] or, with a *String for Key, Object.name. At is the key's line.
	Index struct {
		At
		Object, Key Expr
	}
	// Call is Func(Args) or, if Method is set, Func:Method(Args). At is the line where the callee ends.
	Call struct {
		At
		Func   Expr
		Method string
		Args   []Expr
	}
	// Function is a function's parameters and body.
	Function struct {
		At
		Name     string   // as tracebacks show it; empty if anonymous
		Params   []*Local // "self" first, in a method
		Variadic bool
		Body     []Stmt
		EndLine  int
	}
	// Table is a table constructor.
	Table struct {
		At
		Items []Item
	}
	// Unary is Op X.
	Unary struct {
		At
		Op Op
		X  Expr
	}
	// Binary is Left Op Right. Concat and Pow associate to the right, the others to the left.
	Binary struct {
		At
		Op          Op
		Left, Right Expr
	}
	// IfExpr is "if Cond then Then else Else". An elseif is an IfExpr in Else.
	IfExpr struct {
		At
		Cond, Then, Else Expr
	}
	// Paren cuts a *Call or *Varargs to one value. Other parentheses leave no node.
	Paren struct {
		At
		X Expr
	}
)

// An Item is one entry of a table constructor. Key is nil for a list item.
type Item struct{ Key, Value Expr }

// Statements.
type (
	// Do is "do Body end".
	Do struct {
		At
		Body []Stmt
	}
	// Declare is "local Names = Values", or the same with "const".
	Declare struct {
		At
		Names  []*Local
		Values []Expr
	}
	// LocalFunction is "local function Name", whose body sees Name.
	LocalFunction struct {
		At
		Name *Local
		Func *Function
	}
	// Assign is "Targets = Values", or "function a.b()". A target is a *LocalRef, *Global or *Index.
	Assign struct {
		At
		Targets, Values []Expr
		Reread          []*Local // the local targets that a later value names, or the value of a target that is no local
	}
	// Compound is "Target Op= Value". The parts of Target are evaluated once.
	Compound struct {
		At
		Op            Op
		Target, Value Expr
	}
	// CallStmt is a call whose results are dropped.
	CallStmt struct {
		At
		Call *Call
	}
	// If is an if statement. An elseif is an Else of one *If.
	If struct {
		At
		Cond       Expr
		Then, Else []Stmt
	}
	// While is "while Cond do Body end".
	While struct {
		At
		Cond Expr
		Body []Stmt
	}
	// Repeat is "repeat Body until Cond". Cond sees the locals of Body, and no continue skips one that it uses.
	Repeat struct {
		At
		Body []Stmt
		Cond Expr
	}
	// For is "for Var = From, To, Step do Body end". Step may be nil.
	For struct {
		At
		Var            *Local
		From, To, Step Expr
		Body           []Stmt
	}
	// ForIn is "for Vars in Values do Body end".
	ForIn struct {
		At
		Vars   []*Local
		Values []Expr
		Body   []Stmt
	}
	// Return is "return Values". Like Break and Continue, it is the last statement of its block.
	Return struct {
		At
		Values []Expr
	}
	// Break leaves the innermost loop.
	Break struct{ At }
	// Continue starts the next round of the innermost loop.
	Continue struct{ At }
)

// An Op is a unary or binary operator.
type Op uint8

// The binary operators, then the unary ones.
const (
	Add Op = iota + 1
	Sub
	Mul
	Div
	FloorDiv
	Mod
	Pow
	Concat
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	And
	Or
	Neg
	Not
	Len
)

// IsMulti reports whether e may yield any number of values at the end of a list.
func IsMulti(e Expr) bool {
	switch e.(type) {
	case *Call, *Varargs:
		return true
	}
	return false
}

func (*Nil) expr()      {}
func (*Bool) expr()     {}
func (*Number) expr()   {}
func (*String) expr()   {}
func (*Interp) expr()   {}
func (*Varargs) expr()  {}
func (*LocalRef) expr() {}
func (*Global) expr()   {}
func (*Index) expr()    {}
func (*Call) expr()     {}
func (*Function) expr() {}
func (*Table) expr()    {}
func (*Unary) expr()    {}
func (*Binary) expr()   {}
func (*IfExpr) expr()   {}
func (*Paren) expr()    {}

func (*Do) stmt()            {}
func (*Declare) stmt()       {}
func (*LocalFunction) stmt() {}
func (*Assign) stmt()        {}
func (*Compound) stmt()      {}
func (*CallStmt) stmt()      {}
func (*If) stmt()            {}
func (*While) stmt()         {}
func (*Repeat) stmt()        {}
func (*For) stmt()           {}
func (*ForIn) stmt()         {}
func (*Return) stmt()        {}
func (*Break) stmt()         {}
func (*Continue) stmt()      {}
