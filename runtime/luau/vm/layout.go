//nolint:unused // The mirrors need every field to keep their layout.
package vm

import (
	"unsafe"

	lua "github.com/Shopify/go-lua"

	"moudserver/runtime/luau/compile"
)

// This file mirrors go-lua's private structs, and holds every use of unsafe in runtime/luau.
// TestLayout compares each mirror with its original, field by field.
//
// All tables, functions, userdata and states are allocated by this package,
// each with the mirror as its first field, so a pointer that comes back from
// go-lua can be widened to the struct around it.

type tableHead struct {
	array     []Value
	hash      map[Value]Value
	metaTable *Table // nil or dispatch
	flags     byte
}

type userData struct {
	metaTable, env *Table // go-lua never reads env, so it holds the metatable that scripts see
	data           any
}

type goFunction struct {
	Function lua.Function
}

type luaClosure struct {
	prototype *prototype
	upValues  []*upValue
}

type upValue struct {
	home Value // the value itself, or a stackLocation
}

type stackLocation struct {
	state *state
	index int
}

type upValueDesc struct {
	name    string
	isLocal bool
	index   int
}

type prototype struct {
	constants                    []Value
	code                         []compile.Instruction
	prototypes                   []prototype
	lineInfo                     []int32
	localVariables               []struct{}
	upValues                     []upValueDesc
	cache                        *luaClosure
	source                       string
	lineDefined, lastLineDefined int
	parameterCount, maxStackSize int
	isVarArg                     bool
}

type callInfo struct {
	function, top, resultCount int
	previous, next             *callInfo
	callStatus                 byte
	luaCallInfo                *luaCallInfo
	goCallInfo                 unsafe.Pointer
}

type luaCallInfo struct {
	frame   []Value
	savedPC int
	code    []compile.Instruction
}

type state struct {
	error                 error
	shouldYield           bool
	top                   int
	global                *globalState
	callInfo              *callInfo
	oldPC                 int
	stackLast             int
	stack                 []Value
	nonYieldableCallCount int
	nestedGoCallCount     int
	hookMask              byte
	allowHook             bool
	internalHook          bool
	baseHookCount         int
	hookCount             int
	hooker                lua.Hook
	upValues              unsafe.Pointer
	errorFunction         int
	baseCallInfo          callInfo
	protectFunction       func()
}

type globalState struct {
	mainThread     *state
	tagMethodNames [17]string
	metaTables     [lua.TypeCount]*Table
}

// go-lua's own constants.
const (
	maxStack     = 1_000_000
	extraStack   = 5
	maxCallCount = 200
)

// eface is the layout of an empty interface.
type eface struct {
	tag  tag
	data unsafe.Pointer
}

// A tag identifies the dynamic type of a Value.
type tag unsafe.Pointer

func (v Value) tag() tag { return (*eface)(unsafe.Pointer(&v)).tag }

// pointee returns what v points at. The caller has checked the tag.
func pointee[T any](v Value) *T { return (*T)((*eface)(unsafe.Pointer(&v)).data) }

// tagged returns a Value of the given type whose data is at p.
func tagged[T any](t tag, p *T) Value {
	return *(*Value)(unsafe.Pointer(&eface{t, unsafe.Pointer(p)}))
}

func threadOf(l *lua.State) *Thread { return (*Thread)(unsafe.Pointer(l)) }
func stateOf(l *lua.State) *state   { return (*state)(unsafe.Pointer(l)) }
func (t *Thread) lua() *lua.State   { return (*lua.State)(unsafe.Pointer(t)) }

func (v Value) address() uintptr { return uintptr((*eface)(unsafe.Pointer(&v)).data) }

// unsafeString returns b as a string. Nothing may write to b afterwards.
func unsafeString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// samples holds one value of each of go-lua's private types, from which the tags are read.
var samples = collectSamples()

var (
	numberTag   = Value{0.5}.tag()
	stringTag   = Value{""}.tag()
	threadTag   = Value{(*lua.State)(nil)}.tag()
	tableTag    = samples.table.tag()
	closureTag  = samples.closure.tag()
	nativeTag   = samples.native.tag()
	userdataTag = samples.userdata.tag()
	locationTag = samples.location.tag()
)

func collectSamples() (s struct{ table, closure, native, userdata, location Value }) {
	l := lua.NewState()
	if err := lua.LoadString(l, "local see, data = ... see({}, function() return see end, see, data)"); err != nil {
		panic(err)
	}
	l.PushGoFunction(func(l *lua.State) int {
		args := stateOf(l).stack[stateOf(l).callInfo.function+1:]
		s.table, s.closure, s.native, s.userdata = args[0], args[1], args[2], args[3]
		s.location = pointee[luaClosure](s.closure).upValues[0].home
		return 0
	})
	l.PushUserData(nil)
	l.Call(2, 0)
	return s
}
