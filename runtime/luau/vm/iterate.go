package vm

var nameIter = NewName("__iter")

// As in Luau, what pairs returns does the work of next, but is another function.
var nextFunc, nextPair = NewFunc("next", next), NewFunc("", next)

func next(t *Thread) int {
	key, v, ok := t.CheckTable(1).Next(t.Arg(2))
	if !ok {
		t.Raise(String("invalid key to 'next'"))
	} else if v.IsNil() {
		return t.Return(Nil)
	}
	return t.Return(key, v)
}

func pairs(t *Thread) int { return t.Return(nextPair, t.CheckTable(1).Value(), Nil) }

var nextItem = NewFunc("", func(t *Thread) int {
	table, i := t.CheckTable(1), t.CheckInt(2)+1
	if v := table.At(i); !v.IsNil() {
		return t.Return(Int(i), v)
	}
	return 0
})

func ipairs(t *Thread) int { return t.Return(nextItem, t.CheckTable(1).Value(), Int(0)) }

var stepCursor = newHelper(func(t *Thread) int {
	// The results take the place of the two arguments.
	args := t.Args()
	args[0], args[1] = args[0].v.(*cursor).step()
	return 2
})

// helpIterate turns what follows "in" into a function, its state and its first control value.
func helpIterate(t *Thread) int {
	_, script, i := t.assisted()
	loop := [3]Value(script.frame[i.A():])
	switch subject := loop[0]; {
	case subject.IsFunction():
	case !t.Metamethod(subject, nameIter).IsNil():
		loop = [3]Value{}
		copy(loop[:], t.Call(t.Metamethod(subject, nameIter), subject))
	case !t.Metamethod(subject, nameCall).IsNil():
	case subject.tag() == tableTag:
		loop = [3]Value{nextFunc, subject}
	default:
		t.Errorf("attempt to iterate over a %s value", subject.TypeName())
	}
	if table, ok := loop[1].Table(); ok && (loop[0] == nextPair || loop[0] == nextFunc) && loop[2].IsNil() {
		table.read()
		loop = [3]Value{stepCursor, {&cursor{table: table}}}
	}
	copy(script.frame[i.A():], loop[:])
	return 0
}
