package codec

import (
	"slices"
	"strings"

	"moudserver/internal/jsontext"
	"moudserver/runtime/luau/vm"
)

// A shape is the names of a record, sorted and ready to write. Saves hold many
// records with the same names, and recognising those is quicker than sorting them.
type shape []shapeKey

type shapeKey struct {
	name   vm.Name
	slot   int    // among the record's fields
	prefix []byte // ,"name": with a capacity of at least shortPrefix
}

// shortPrefix is how many bytes are copied without a call.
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

// find returns the shape of fields, or nil if they can have none.
func (c *shapeCache) find(fields []vm.Field) shape {
	recent := &c[len(fields)]
	for _, s := range recent {
		if s != nil && s.fits(fields) {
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

func (s shape) fits(fields []vm.Field) bool {
	for i := range s {
		if name := fields[s[i].slot].Name; name != s[i].name {
			if !name.Is(s[i].name) {
				return false
			}
			s[i].name = name // the next records are likely to have the very same
		}
	}
	return true
}

func appendKey(text []byte, name string) []byte {
	return append(jsontext.AppendString(append(text, ','), name), ':')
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

// rows appends the leading items of a list for as long as they are records of
// one shape that hold only simple values, and returns how many those were. Such
// lists are most of a save, and need none of the checks that other tables do.
func (e *encoder) rows(items []vm.Value) int {
	if e.tracker != nil || len(e.open) == jsontext.MaxDepth {
		return 0
	}
	var s shape
	text := e.text
	for n, item := range items {
		fields, start := item.Record(), len(text)
		if s == nil && len(fields) > 0 {
			s = e.shapes.find(fields)
		}
		ok := s != nil && len(s) == len(fields) && start < maxText
		text = append(text, ',')
		for i := 0; ok && i < len(s); i++ {
			key := &s[i]
			f := &fields[key.slot]
			if ok = f.Name.Is(key.name); ok {
				text, ok = appendSimple(key.appendTo(text), f.Value)
			}
		}
		if !ok {
			e.text = text[:start]
			return n
		}
		text[start+1] = '{'
		text = append(text, '}')
	}
	e.text = text
	return len(items)
}
