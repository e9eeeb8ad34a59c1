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

// helpStep takes the steps of a loop over a table, and leaves any other to go-lua.
func helpStep(t *Thread) int {
	script := t.callInfo.previous.luaCallInfo
	call := script.code[script.savedPC]
	loop := script.frame[call.A():][:5]
	var key, v Value
	if c, ok := loop[0].v.(*cursor); ok {
		key, v = c.step()
	} else if table, i, ok := ipairsAt(loop); ok {
		key, v = Int(i+1), table.At(i+1)
		loop[2] = key
	} else {
		return 0
	}
	script.savedPC += 2 // past the TFORCALL and its TFORLOOP
	if v.IsNil() {
		return 0
	}
	script.savedPC += script.code[script.savedPC-1].Offset()
	loop[3], loop[4] = key, v // a loop with one variable has a spare register for v
	if more := call.C() - 2; more > 0 {
		clear(script.frame[call.A()+5:][:more])
	}
	return 0
}

// ipairsAt returns the table and the last index of a loop that ipairs began.
func ipairsAt(loop []Value) (table *Table, last int, ok bool) {
	table, ok = loop[1].Table()
	last, positive := loop[2].index()
	return table, last, ok && loop[0] == nextItem && (positive || loop[2] == Int(0))
}

// helpIterate turns what follows "in" into a function, its state and its first
// control value, or else into a cursor.
func helpIterate(t *Thread) int {
	_, script, i := t.takeInstruction()
	loop := [3]Value(script.frame[i.A():])
	subject := loop[0]
	switch handler := t.Metamethod(subject, nameIter); {
	case subject.IsFunction():
	case !handler.IsNil():
		loop = [3]Value{}
		copy(loop[:], t.Call(handler, subject))
	case !t.Metamethod(subject, nameCall).IsNil():
	case subject.tag() == tableTag:
		loop = [3]Value{nextFunc, subject}
	default:
		t.Errorf("attempt to iterate over a %s value", subject.TypeName())
	}
	if table, ok := loop[1].Table(); ok && (loop[0] == nextPair || loop[0] == nextFunc) && loop[2].IsNil() {
		table.beforeRead()
		loop = [3]Value{{&cursor{table: table}}}
	}
	copy(script.frame[i.A():], loop[:])
	return 0
}
