package compile

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"moudserver/runtime/luau/syntax"
)

const (
	maxRegisters = 255
	maxUpvalues  = 200
	// maxFixedParams is how many missing arguments go-lua has stack room to set to nil
	// for a function that takes "...". One with more parameters copies them from "..." itself.
	maxFixedParams = 3
)

// Compile compiles file. The error, a *syntax.Error, says which limit a function is past.
func Compile(file *syntax.File) (chunk *Chunk, err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *syntax.Error:
			err = p
		default:
			panic(p)
		}
	}()
	names := slices.Collect(maps.Keys(file.AssignedGlobals))
	u := &unit{file: file, globals: Globals{&names}, known: map[*syntax.Local]Constant{}, folded: map[syntax.Expr]Constant{}, shapes: map[string]*Shape{}}
	return &Chunk{Main: u.compile(nil, file.Main, nil)}, nil
}

// A unit is the state of compiling one file.
type unit struct {
	file    *syntax.File
	globals Globals
	known   map[*syntax.Local]Constant // the locals that are constants, and so take no register
	folded  map[syntax.Expr]Constant
	shapes  map[string]*Shape // so that the rows of a data table share one
}

// A function is the state of compiling one function body.
type function struct {
	*unit
	out    *Function
	parent *function
	self   *syntax.Local // the name given by "local function"

	line      int // for the next instruction
	top       int // the first free register
	registers map[*syntax.Local]int
	upvalues  map[*syntax.Local]int
	constants map[Constant]int
	shared    []int // the registers in scope that closures may refer to
	loop      *loop
}

func (u *unit) compile(parent *function, source *syntax.Function, self *syntax.Local) *Function {
	params := len(source.Params)
	f := &function{
		unit: u, parent: parent, self: self, line: source.Line(),
		registers: map[*syntax.Local]int{}, constants: map[Constant]int{},
		out: &Function{
			Source: u.file.Name, Name: source.Name, Line: source.Line(),
			Params: params, FixedParams: params, Vararg: source.Variadic, Registers: 2,
		},
	}
	for _, param := range source.Params {
		f.declare(param, f.reserve(1))
	}
	if source.Variadic && params > maxFixedParams {
		f.out.FixedParams = 0
		f.emit(OpVararg, 0, params+1, 0)
	}
	f.statements(source.Body)
	f.line = source.EndLine
	f.returnValues(nil)
	return f.out
}

func (f *function) fail(format string, args ...any) {
	panic(&syntax.Error{File: f.file.Name, Line: f.line, Message: fmt.Sprintf(format, args...)})
}

// reserve takes the next n registers, and returns the first.
func (f *function) reserve(n int) int {
	if f.top += n; f.top > maxRegisters {
		f.fail("Out of registers when trying to allocate %d registers: exceeded limit %d", n, maxRegisters)
	}
	f.out.Registers = max(f.out.Registers, f.top)
	return f.top - n
}

func (f *function) declare(local *syntax.Local, register int) {
	f.registers[local] = register
	if local.Assigned && local.Captured {
		f.shared = append(f.shared, register)
	}
}

// upvalue returns the index by which f knows a local of an enclosing function.
func (f *function) upvalue(local *syntax.Local) int {
	if index, ok := f.upvalues[local]; ok {
		return index
	}
	var capture Capture
	switch register, ok := f.parent.registers[local]; {
	case !ok:
		capture = Capture{CaptureUpvalue, f.parent.upvalue(local)}
	case local.Assigned:
		capture = Capture{CaptureShared, register}
	case local == f.self:
		capture = Capture{Kind: CaptureSelf}
	default:
		capture = Capture{CaptureValue, register}
	}
	index := len(f.out.Captures)
	if index == maxUpvalues {
		f.fail("Out of upvalue registers when trying to allocate %s: exceeded limit %d", local.Name, maxUpvalues)
	}
	if f.upvalues == nil {
		f.upvalues = map[*syntax.Local]int{}
	}
	f.upvalues[local], f.out.Captures = index, append(f.out.Captures, capture)
	return index
}

// numberBits keys a Number in the table of constants, where 0 and -0 differ.
type numberBits uint64

func (numberBits) constant() {}

// constant returns the index of c among f's constants.
func (f *function) constant(c Constant) int {
	key := c
	if n, ok := c.(Number); ok {
		key = numberBits(math.Float64bits(float64(n)))
	}
	index, ok := f.constants[key]
	if !ok {
		if index = len(f.out.Constants); index > maxBx {
			f.fail("Exceeded constant limit; simplify the code to compile")
		}
		f.constants[key], f.out.Constants = index, append(f.out.Constants, c)
	}
	return index
}
