package vm

import "moudserver/runtime/luau/compile"

// Load returns the function that runs chunk. The globals that the script reads
// are looked up now, so set them first. Those that it assigns are its own.
func (vm *VM) Load(chunk *compile.Chunk) Value { return vm.LoadWith(chunk, nil) }

// LoadWith is Load with further globals for this script alone.
func (vm *VM) LoadWith(chunk *compile.Chunk, globals map[string]Value) Value {
	l := linker{vm: vm, extra: globals}
	return l.constant(chunk.Main)
}

// A linker turns a chunk's constants into the values of one VM.
type linker struct {
	vm       *VM
	extra    map[string]Value
	assigned *Table
}

func (l *linker) global(name string) Value {
	if v, ok := l.extra[name]; ok {
		return v
	}
	return l.vm.globals.Field(name)
}

// name returns the VM's one Name for a key, so that most comparisons need not read its text.
func (l *linker) name(key string) Name {
	name, ok := l.vm.names[key]
	if !ok {
		name = NewName(key)
		l.vm.names[key] = name
	}
	return name
}

// usesName reports whether scripts spell out a key. A table that begins with
// any other is likely to be read by computed keys, which go-lua finds sooner in a map.
func (vm *VM) usesName(key Value) bool {
	name, _ := key.Str()
	_, ok := vm.names[name]
	return ok
}

func (l *linker) constant(c compile.Constant) Value {
	switch c := c.(type) {
	case compile.Bool:
		return Bool(bool(c))
	case compile.Number:
		return Number(float64(c))
	case compile.String:
		return String(string(c))
	case compile.Field:
		return newInlineCache(l.name(string(c)))
	case compile.Helper:
		return helpers[c]
	case compile.Import:
		v := l.global(c.Global)
		if library, ok := v.Table(); ok && c.Member != "" {
			return library.Field(c.Member)
		}
		return v
	case compile.Globals:
		if l.assigned == nil {
			l.assigned = new(Table)
			for _, name := range *c.Names {
				l.assigned.SetField(name, l.global(name))
			}
		}
		return l.assigned.Value()
	case *compile.Shape:
		s := &shape{keys: make([]Name, len(c.Keys)), items: c.Items, keyed: c.Keyed}
		for i, key := range c.Keys {
			s.keys[i] = l.name(key)
		}
		return Value{s}
	case *compile.Function:
		// This is the function itself if it captures nothing, and otherwise the model for its closures.
		return tagged(closureTag, &luaClosure{prototype: l.prototype(c)})
	}
	return Nil
}

// unnamedUpvalues serves every prototype: go-lua reads only the names, for messages that explain replaces.
var unnamedUpvalues [256]upValueDesc

func (l *linker) prototype(f *compile.Function) *prototype {
	constants := make([]Value, len(f.Constants)+1)
	for i, c := range f.Constants {
		constants[i] = l.constant(c)
	}
	constants[len(f.Constants)] = Value{f}
	return &prototype{
		constants: constants, code: f.Code, lineInfo: f.Lines, upValues: unnamedUpvalues[:len(f.Captures)],
		parameterCount: f.FixedParams, maxStackSize: f.Registers, isVarArg: f.Vararg,
	}
}
