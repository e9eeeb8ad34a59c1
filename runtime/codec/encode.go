// Package codec turns script values into the text that stores keep, and back.
//
// It does as little as it can. A decoded table is filled in only when a script
// looks at it, one that nobody looked at is encoded by copying its text, and a
// Tracker encodes only the tables that were written to.
package codec

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"moudserver/internal/jsontext"
	"moudserver/runtime/luau/vm"
)

const (
	// maxText is where encoding gives up. It is above every limit on values, so
	// that their errors can give exact sizes, and stops a table that holds
	// another many times over from filling the memory.
	maxText = 32 << 20
	// maxFaults is how many bad values one encoding describes.
	maxFaults = 10
	// maxSimple is the longest string that is appended with no look at maxText.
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
		return nil, e.faults[0]
	}
	return bytes.Clone(e.text), nil
}

type encoder struct {
	text     []byte
	open     []*vm.Table // the tables being encoded, outermost first
	faults   []*jsontext.PathError
	dropped  int  // faults, counting those past maxFaults
	overflow bool // text has passed maxText
	shapes   shapeCache

	// While a Tracker encodes, a bad value is left out and the rest goes on.
	tracker *Tracker
	parent  place
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func (e *encoder) recycle() {
	if cap(e.text) > maxPooled {
		e.text = nil
	}
	e.text, e.faults, e.dropped, e.overflow, e.tracker = e.text[:0], nil, 0, false, nil
	encoders.Put(e)
}

// stopped reports whether there is no point in going on after a fault.
func (e *encoder) stopped() bool { return e.tracker == nil || e.overflow }

func (e *encoder) fault(reason string) bool {
	if e.dropped++; len(e.faults) < maxFaults {
		e.faults = append(e.faults, &jsontext.PathError{Reason: reason})
	}
	return false
}

// locate puts step in front of the paths of the faults from the given one on.
func (e *encoder) locate(from int, step jsontext.Step) {
	for _, f := range e.faults[from:] {
		f.Path = slices.Insert(f.Path, 0, step)
	}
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
		return e.fault("is NaN")
	} else if math.IsInf(f, 0) {
		return e.fault("is infinite")
	}
	return e.fault("is " + describe(v) + ", which cannot be saved")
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
	e.overflow, e.faults = true, nil
	return e.fault(fmt.Sprintf("makes the value too large to save: it passes %d MiB", maxText>>20))
}

func (e *encoder) copyText(text []byte) bool {
	if !e.fits(len(text)) {
		return false
	}
	e.text = append(e.text, text...)
	return true
}

func (e *encoder) table(t *vm.Table) bool {
	switch {
	case slices.Contains(e.open, t):
		return e.fault("is a table that contains itself (a cycle)")
	case len(e.open) == jsontext.MaxDepth:
		return e.fault(fmt.Sprintf("is nested more than %d tables deep", jsontext.MaxDepth))
	case e.tracker != nil:
		return e.tracked(t)
	}
	if src, ok := t.Pending().(*span); ok && !src.foreign && len(e.open) <= int(src.depth) {
		return e.copyText(src.text)
	}
	return e.contents(t)
}

func (e *encoder) contents(t *vm.Table) bool {
	list, keyed := trimmed(t.List()), t.KeyedLen()
	ok := e.fits(2*len(list) + 4*keyed)
	e.open = append(e.open, t)
	switch {
	case !ok:
	case len(list) == 0 && keyed == len(t.Fields()):
		if s := e.shapes.find(t.Fields()); s != nil {
			ok = e.record(s, t.Fields())
		} else {
			ok = e.anyKeys(t)
		}
	case t.IsList() && !slices.ContainsFunc(list, vm.Value.IsNil):
		ok = e.list(list)
	default:
		ok = e.anyKeys(t)
	}
	e.open[len(e.open)-1] = nil
	e.open = e.open[:len(e.open)-1]
	return ok
}

// trimmed returns a list without the nils at its end.
func trimmed(list []vm.Value) []vm.Value {
	for len(list) > 0 && list[len(list)-1].IsNil() {
		list = list[:len(list)-1]
	}
	return list
}

func (e *encoder) list(items []vm.Value) bool {
	start := len(e.text)
	for i := 0; ; i++ {
		if i += e.rows(items[i:]); i == len(items) {
			break
		}
		if e.text = append(e.text, ','); !e.member(len(e.text)-1, items[i], jsontext.Step{Index: i + 1}) {
			return false
		}
	}
	e.enclose(start, '[', ']')
	return true
}

// member appends the value of an item or field, whose comma is at start. It
// reports whether to go on.
func (e *encoder) member(start int, v vm.Value, step jsontext.Step) bool {
	faults := len(e.faults)
	ok := e.value(v)
	if e.overflow {
		faults = 0
	}
	if len(e.faults) > faults {
		e.locate(faults, step)
	}
	if !ok {
		e.text = e.text[:start]
	}
	return ok || !e.stopped()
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
