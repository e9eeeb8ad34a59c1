// Package compile turns a Luau syntax tree into Lua 5.2 bytecode.
//
// The bytecode avoids the instructions that go-lua gets wrong, and calls a
// Helper in their place. Package vm supplies the helpers when it loads a Chunk.
package compile

// A Chunk is a compiled script. It never changes, so any number of VMs on any
// goroutines may load it.
type Chunk struct {
	Main *Function
}

// A Function is the compiled form of one function body.
type Function struct {
	Source string // the script's name
	Name   string // empty if anonymous
	Line   int
	Params int
	Vararg bool

	// FixedParams is how many of Params the interpreter puts in place. The
	// code itself takes the rest from the variable arguments.
	FixedParams int
	Registers   int
	Code        []Instruction
	Lines       []int32        // the source line of each instruction
	Methods     map[int]string // for each CALL of the form a:b(), by position, the name b
	Constants   []Constant
	Captures    []Capture
}

// A Constant is one of Nil, Bool, Number, String, Import, Globals, Field, Helper,
// *Shape and *Function. All are comparable.
type Constant interface{ constant() }

type (
	// Nil is the constant nil.
	Nil struct{}
	// Bool is a boolean constant.
	Bool bool
	// Number is a numeric constant.
	Number float64
	// String is a string constant.
	String string
	// Import is a global that the script never assigns or, if Member is set,
	// a member of a standard library. It is looked up once, on loading.
	Import struct{ Global, Member string }
	// Globals is the table of the globals that the script assigns.
	Globals struct{ Names *[]string }
	// Field is a helper that executes the GETTABLE, SETTABLE or SELF after its
	// CALL, with this string in place of the instruction's key operand. Any
	// arguments that it is called with are its results.
	Field string
	// Shape describes a table constructor.
	Shape struct {
		Keys         []string // the distinct field names that it opens with
		Items, Keyed int      // how many list items and other entries it has in all
	}
)

func (Nil) constant()       {}
func (Bool) constant()      {}
func (Number) constant()    {}
func (String) constant()    {}
func (Import) constant()    {}
func (Globals) constant()   {}
func (Field) constant()     {}
func (Helper) constant()    {}
func (*Shape) constant()    {}
func (*Function) constant() {}

// A Capture says where a new closure gets one of its upvalues.
type Capture struct {
	Kind  CaptureKind
	Index int // a register of the enclosing function, or one of its upvalues
}

// CaptureKind is the way in which a variable is captured.
type CaptureKind uint8

const (
	CaptureValue   CaptureKind = iota // a copy of a register that is never assigned
	CaptureShared                     // the register itself, until it goes out of scope
	CaptureUpvalue                    // an upvalue of the enclosing function
	CaptureSelf                       // the new closure
)

// A Helper is a Go function that compiled code calls.
type Helper uint8

// These helpers take no arguments. Their operands are those of the instruction
// after the CALL, which they execute and skip; that saves copying each
// operand to an argument register.
const (
	HelpSet         Helper = iota // SETTABLE
	HelpMod                       // MOD
	HelpFloor                     // DIV, rounded down
	HelpPow                       // POW
	HelpPowConstant               // POW, where the exponent is a constant
	HelpLen                       // LEN
	HelpEqual                     // EQ
	HelpClosure                   // CLOSURE, with Bx naming a constant
	HelpClose                     // JMP: closes the upvalues from register A up
	HelpRange                     // FORPREP: checks the three loop registers, and jumps if the loop is empty
	HelpIterate                   // TFORCALL: readies the three loop registers
	HelpStep                      // TFORCALL and its TFORLOOP, unless it leaves both to run
)

// These helpers are called in the ordinary way.
const (
	HelpTable       Helper = iota + HelpStep + 1 // (shape, fields..., items...) table; with no arguments, an empty one
	HelpItems                                    // (table, offset, items...)
	HelpConcat                                   // (values...) value
	HelpInterpolate                              // (values...) string
	HelpSkip                                     // (n, values...) all but the first n values
	HelpReturn                                   // (values...) its arguments, once it has closed all the caller's upvalues
	HelperCount
)
