package codec

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"moudserver/internal/jsontext"
	"moudserver/runtime/luau/vm"
)

type entry struct {
	name  string
	value vm.Value
	index int // if the key was a whole number
}

// anyKeys appends a table that is keyed by text and numbers.
func (e *encoder) anyKeys(t *vm.Table) bool {
	entries := make([]entry, 0, len(t.List())+t.KeyedLen())
	add := func(key, v vm.Value) bool {
		name, ok := key.ToStr()
		number, isNumber := key.Number()
		switch {
		case !ok:
			return e.fault("has "+describe(key)+" as a key; keys must be text or numbers") || !e.stopped()
		case math.IsInf(number, 0):
			return e.fault("has an infinite number as a key") || !e.stopped()
		case isNumber && !t.Field(name).IsNil():
			return e.fault(fmt.Sprintf("has both %s and %q as keys, which would be saved as one", name, name)) || !e.stopped()
		}
		f := entry{name: name, value: v}
		if number == math.Trunc(number) && math.Abs(number) < 1<<53 {
			f.index = int(number)
		}
		entries = append(entries, f)
		return true
	}
	for i, v := range t.List() {
		if !v.IsNil() && !add(vm.Int(i+1), v) {
			return false
		}
	}
	for key, v := range t.Keyed() {
		if !add(key, v) {
			return false
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })

	start := len(e.text)
	for _, f := range entries {
		from := len(e.text)
		if !e.fits(len(f.name)) {
			return false
		}
		if e.text = appendKey(e.text, f.name); !e.member(from, f.value, jsontext.Step{Key: f.name, Index: f.index}) {
			return false
		}
	}
	e.enclose(start, '{', '}')
	return true
}
