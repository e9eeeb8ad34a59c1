package vm

var nameConcat = NewName("__concat")

func isText(v Value) bool { return v.tag() == stringTag || v.tag() == numberTag }

// helpConcat works from the right, joining each run of strings and numbers at once.
func helpConcat(t *Thread) int {
	for first := t.callInfo.function + 1; t.top-first > 1; {
		from := t.top
		for from > first && isText(t.stack[from-1]) {
			from--
		}
		var result Value
		if t.top-from >= 2 {
			result = t.join(t.stack[from:t.top])
		} else {
			from = t.top - 2
			a, b := t.stack[from], t.stack[from+1]
			handler := t.binaryMetamethod(a, b, nameConcat)
			if handler.IsNil() {
				t.Errorf("attempt to concatenate %s with %s", a.TypeName(), b.TypeName())
			}
			result = t.Call1(handler, a, b)
		}
		t.stack[from], t.top = result, from+1
	}
	return 1
}

func helpInterpolate(t *Thread) int {
	for i := t.callInfo.function + 1; i < t.top; i++ {
		if v := t.stack[i]; !isText(v) {
			v = String(t.ToString(v))
			t.stack[i] = v
		}
	}
	return t.Return(t.join(t.Args()))
}

// join concatenates strings and numbers.
func (t *Thread) join(parts []Value) Value {
	size := 0
	for _, v := range parts {
		s, _ := v.Str()
		size += len(s)
	}
	const maxNumberText, maxScratch = 32, 1024
	bound := size + maxNumberText*len(parts)
	if bound > maxScratch {
		t.Reserve(size)
		if size > maxScratch {
			return AdoptString(appendText(make([]byte, 0, bound), parts))
		}
	}
	t.vm.scratch = appendText(t.vm.scratch[:0], parts)
	return copyString(t.vm.scratch)
}

func appendText(b []byte, parts []Value) []byte {
	for _, v := range parts {
		if s, ok := v.Str(); ok {
			b = append(b, s...)
		} else {
			b = AppendNumber(b, *pointee[float64](v))
		}
	}
	return b
}

// copyString returns text as a Value. A short one, such as a key, takes one allocation.
func copyString(text []byte) Value {
	const short = 16
	if len(text) > short {
		return String(string(text))
	}
	box := new(struct {
		s    string
		room [short]byte
	})
	box.s = unsafeString(box.room[:copy(box.room[:], text)])
	return StringAt(&box.s)
}
