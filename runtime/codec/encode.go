// Package codec turns script values into the text that stores keep, and back.
//
// A decoded table is lazy: it is filled in when a script first reads it, and until
// then it is encoded by copying its text. A Tracker encodes only the tables that
// were written to.
package codec

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"moudserver/internal/jsontext"
	"moudserver/runtime/luau/vm"
)

const (
	// maxText is where encoding gives up. It is above every limit on values, so
	// that their errors can give exact sizes, and stops a table that holds
	// another many times over from filling the memory.
	maxText = 32 << 20
	// maxErrors is how many bad values one encoding describes.
	maxErrors = 10
	// maxSimple is the longest string that is appended without checking maxText.
	maxSimple = 32
	// maxPooled is the largest buffer that is kept between calls.
	maxPooled = 1 << 20
)

// Encode returns the text of v. A value that cannot be stored, nil included, is
// a *jsontext.PathError.
func Encode(v vm.Value) ([]byte, error) {
	e := encoders.Get().(*encoder)
	defer e.recycle()
	if !e.value(v) {
		return nil, e.errors[0]
	}
	return bytes.Clone(e.text), nil
}

// CheckKey returns argument n as a store's key: text, or the text of a finite
// number, with every digit. Package persist checks its length.
func CheckKey(t *vm.Thread, n int) string {
	arg := t.Arg(n)
	if text, ok := arg.Str(); ok {
		return text
	}
	number, ok := arg.Number()
	if !ok {
		t.TypeError(n, "string or number")
	}
	if math.IsNaN(number) || math.IsInf(number, 0) {
		t.ArgError(n, "a number that is a key must be finite")
	}
	return vm.FormatNumber(number + 0) // -0 is the key 0, as it is in a table
}

// Items returns the items of t if it is a list, which is a table with the keys 1
// to n and no others. Any other table, an empty one too, is a map in JSON and has none.
func Items(t *vm.Table) []vm.Value {
	items := trimNils(t.List())
	if len(items) == 0 || !t.IsList() || slices.ContainsFunc(items, vm.Value.IsNil) {
		return nil
	}
	return items
}

// Entries visits the entries of t: its list in order, then the rest in any order.
// Unlike t.All, it allocates no key order for a map. Nothing may write to t meanwhile.
func Entries(t *vm.Table) iter.Seq2[vm.Value, vm.Value] {
	return func(yield func(key, v vm.Value) bool) {
		for i, v := range t.List() {
			if !v.IsNil() && !yield(vm.Int(i+1), v) {
				return
			}
		}
		t.Keyed()(yield)
	}
}

// A KeyStatus says whether a table's key can be a key in JSON.
type KeyStatus uint8

// The results of KeyName.
const (
	KeyOK        KeyStatus = iota
	KeyWrongType           // it is neither text nor a number
	KeyDuplicate           // it is a number, and the table has its text as a key too
)

// KeyName returns the text that stands for a key of t in JSON.
func KeyName(t *vm.Table, key vm.Value) (string, KeyStatus) {
	name, ok := key.ToStr()
	switch {
	case !ok:
		return "", KeyWrongType
	case key.Kind() == vm.KindNumber && !t.Field(name).IsNil():
		return name, KeyDuplicate
	}
	return name, KeyOK
}

// storedKey returns the text that a key of t is stored as, or why it cannot be stored.
func storedKey(t *vm.Table, key vm.Value) (name, problem string) {
	name, status := KeyName(t, key)
	switch number, _ := key.Number(); {
	case status == KeyWrongType:
		problem = "has " + describe(key) + " as a key; keys must be text or numbers"
	case math.IsInf(number, 0):
		problem = "has an infinite number as a key"
	case status == KeyDuplicate:
		problem = fmt.Sprintf("has both %s and %q as keys, which would be saved as one", name, name)
	}
	return name, problem
}

// nestingProblem says why t cannot be stored inside the tables open, or returns "".
func nestingProblem(open []*vm.Table, t *vm.Table) string {
	switch {
	case slices.Contains(open, t):
		return "is a table that contains itself (a cycle)"
	case len(open) == jsontext.MaxDepth:
		return fmt.Sprintf("is nested more than %d tables deep", jsontext.MaxDepth)
	}
	return ""
}

type encoder struct {
	text     []byte
	open     []*vm.Table           // the tables being encoded, outermost first
	errors   []*jsontext.PathError // about the first maxErrors bad values
	dropped  int                   // how many bad values there were in all
	overflow bool                  // text has passed maxText
	shapes   shapeCache

	// With a cache, a bad value is left out. Without one, it ends the encoding.
	cache tableCache
}

// A tableCache appends a table to e.text: its earlier text if that is still good,
// and otherwise by calling e.contents.
type tableCache interface {
	appendTable(e *encoder, t *vm.Table) bool
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func (e *encoder) recycle() {
	if cap(e.text) > maxPooled {
		e.text = nil
	}
	e.text, e.errors, e.dropped, e.overflow, e.cache = e.text[:0], nil, 0, false, nil
	encoders.Put(e)
}

// skipsBadValues reports whether the encoding goes on after an error.
func (e *encoder) skipsBadValues() bool { return e.cache != nil && !e.overflow }

// fail records a bad value, and returns false. The path is added as the calls return.
func (e *encoder) fail(reason string) bool {
	if e.dropped++; len(e.errors) < maxErrors {
		e.errors = append(e.errors, &jsontext.PathError{Reason: reason})
	}
	return false
}

// value appends v, and reports whether it could.
func (e *encoder) value(v vm.Value) bool {
	if t, ok := v.Table(); ok {
		return e.table(t)
	} else if text, ok := appendSimple(e.text, v); ok {
		e.text = text
		return true
	} else if s, ok := v.Str(); ok {
		if ok = e.fits(len(s)); ok {
			e.text = jsontext.AppendString(e.text, s)
		}
		return ok
	} else if f, _ := v.Number(); math.IsNaN(f) {
		return e.fail("is NaN")
	} else if math.IsInf(f, 0) {
		return e.fail("is infinite")
	}
	return e.fail("is " + describe(v) + ", which cannot be saved")
}

// appendSimple appends v if nothing can go wrong with it: a finite number, a
// boolean or a short string.
func appendSimple(text []byte, v vm.Value) ([]byte, bool) {
	if f, ok := v.Number(); ok && math.Abs(f) <= math.MaxFloat64 {
		return jsontext.AppendNumber(text, f), true
	} else if s, ok := v.Str(); ok && len(s) <= maxSimple {
		return jsontext.AppendString(text, s), true
	} else if b, ok := v.Bool(); ok {
		return strconv.AppendBool(text, b), true
	}
	return text, false
}

// describe names the type of v, with its article.
func describe(v vm.Value) string {
	switch name := v.TypeName(); {
	case v.IsNil():
		return name
	case name[0] == 'I':
		return "an " + name
	default:
		return "a " + name
	}
}

func (e *encoder) fits(more int) bool {
	if len(e.text)+more <= maxText {
		return true
	}
	e.overflow, e.errors = true, nil
	return e.fail(fmt.Sprintf("makes the value too large to save: it passes %d MiB", maxText>>20))
}

func (e *encoder) copyText(text []byte) bool {
	if !e.fits(len(text)) {
		return false
	}
	e.text = append(e.text, text...)
	return true
}

func (e *encoder) table(t *vm.Table) bool {
	if problem := nestingProblem(e.open, t); problem != "" {
		return e.fail(problem)
	}
	if e.cache != nil {
		return e.cache.appendTable(e, t)
	}
	if src, ok := t.Pending().(*span); ok && !src.foreign && len(e.open) <= int(src.depth) {
		return e.copyText(src.text)
	}
	return e.contents(t)
}

// contents appends t by encoding each of its entries.
func (e *encoder) contents(t *vm.Table) (ok bool) {
	listed, keyed := len(trimNils(t.List())), t.KeyedLen()
	if !e.fits(2*listed + 4*keyed) {
		return false
	}
	var s shape
	if fields := t.Fields(); listed == 0 && keyed == len(fields) {
		s = e.shapes.find(fields)
	}
	e.open = append(e.open, t)
	if s != nil {
		ok = e.record(s, t.Fields())
	} else if items := Items(t); items != nil {
		ok = e.list(items)
	} else {
		ok = e.anyKeys(t)
	}
	e.open[len(e.open)-1] = nil
	e.open = e.open[:len(e.open)-1]
	return ok
}

// trimNils returns a list without the nils at its end.
func trimNils(list []vm.Value) []vm.Value {
	for len(list) > 0 && list[len(list)-1].IsNil() {
		list = list[:len(list)-1]
	}
	return list
}

func (e *encoder) list(items []vm.Value) bool {
	start := len(e.text)
	for i, item := range items {
		if e.text = append(e.text, ','); !e.member(len(e.text)-1, item, jsontext.Step{Index: i + 1}) {
			return false
		}
	}
	e.enclose(start, '[', ']')
	return true
}

// record appends fields of the given shape.
func (e *encoder) record(s shape, fields []vm.Field) bool {
	start, text := len(e.text), e.text // a local spares each field the collector's write barrier
	for i := range s {
		key := &s[i]
		v, from := fields[key.slot].Value, len(text)
		if v.IsNil() {
			continue
		}
		var simple bool
		if text, simple = appendSimple(key.appendTo(text), v); simple {
			continue
		}
		if e.text = text; !e.member(from, v, jsontext.Step{Key: key.name.String()}) {
			return false
		}
		text = e.text
	}
	e.text = text
	e.enclose(start, '{', '}')
	return true
}

// anyKeys appends a table that is neither a list nor a record with a shape.
func (e *encoder) anyKeys(t *vm.Table) bool {
	type entry struct {
		step  jsontext.Step
		value vm.Value
	}
	entries := make([]entry, 0, len(t.List())+t.KeyedLen())
	for key, v := range Entries(t) {
		name, problem := storedKey(t, key)
		if problem != "" {
			if e.fail(problem); !e.skipsBadValues() {
				return false
			}
			continue
		}
		step := jsontext.Step{Key: name}
		if number, _ := key.Number(); number == math.Trunc(number) && math.Abs(number) < 1<<53 {
			step.Index = int(number)
		}
		entries = append(entries, entry{step, v})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.step.Key, b.step.Key) })

	start := len(e.text)
	for _, f := range entries {
		from := len(e.text)
		if !e.fits(len(f.step.Key)) {
			return false
		}
		if e.text = appendKey(e.text, f.step.Key); !e.member(from, f.value, f.step) {
			return false
		}
	}
	e.enclose(start, '{', '}')
	return true
}

// member appends the value of an item or field, whose comma is at start, or removes
// the member if its value is bad. It reports whether to go on.
func (e *encoder) member(start int, v vm.Value, step jsontext.Step) bool {
	earlier := len(e.errors)
	ok := e.value(v)
	if e.overflow {
		earlier = 0 // its error has replaced the others
	}
	for _, err := range e.errors[earlier:] {
		_ = err.Under(step)
	}
	if !ok {
		e.text = e.text[:start]
	}
	return ok || e.skipsBadValues()
}

// enclose turns the members from start on into a table, by replacing the first one's comma.
func (e *encoder) enclose(start int, opener, closer byte) {
	if len(e.text) == start {
		e.text = append(e.text, "{}"...)
		return
	}
	e.text[start] = opener
	e.text = append(e.text, closer)
}

// A shape is the names of a record, sorted and ready to write. Saves hold many
// records with the same names, and recognising those is quicker than sorting them.
type shape []shapeKey

type shapeKey struct {
	name   vm.Name
	slot   int    // among the record's fields
	prefix []byte // ,"name": with a capacity of at least shortPrefix
}

// shortPrefix is the length of a copy that the compiler makes without calling memmove.
const shortPrefix = 16

func (k *shapeKey) appendTo(text []byte) []byte {
	n := len(text)
	if len(k.prefix) > shortPrefix || cap(text)-n < shortPrefix {
		return append(text, k.prefix...)
	}
	*(*[shortPrefix]byte)(text[n : n+shortPrefix]) = [shortPrefix]byte(k.prefix[:shortPrefix])
	return text[:n+len(k.prefix)]
}

const (
	maxShapeName  = 64
	shapesPerSize = 16
)

// A shapeCache holds the latest shapes of each size.
type shapeCache [vm.MaxFields + 1][shapesPerSize]shape

// find returns the shape of fields, or nil if a name is too long to cache.
func (c *shapeCache) find(fields []vm.Field) shape {
	recent := &c[len(fields)]
	for _, s := range recent {
		if s != nil && s.matches(fields) {
			return s
		}
	}
	s := make(shape, len(fields))
	for slot, f := range fields {
		if len(f.Name.String()) > maxShapeName {
			return nil
		}
		s[slot] = shapeKey{f.Name, slot, appendKey(make([]byte, 0, shortPrefix), f.Name.String())}
	}
	slices.SortFunc(s, func(a, b shapeKey) int { return strings.Compare(a.name.String(), b.name.String()) })
	copy(recent[1:], recent[:])
	recent[0] = s
	return s
}

func (s shape) matches(fields []vm.Field) bool {
	for i := range s {
		if name := fields[s[i].slot].Name; name != s[i].name {
			if !name.Is(s[i].name) {
				return false
			}
			s[i].name = name // the next records probably share this pointer, which compares faster
		}
	}
	return true
}

func appendKey(text []byte, name string) []byte {
	return append(jsontext.AppendString(append(text, ','), name), ':')
}
