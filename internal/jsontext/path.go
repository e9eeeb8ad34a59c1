package jsontext

import (
	"regexp"
	"slices"
	"strconv"
)

// A Step goes one table down: to the item at Index, from 1, or to the field Key
// if Index is 0.
type Step struct {
	Key   string
	Index int
}

// A Path names a part of a value. The empty Path names all of it.
type Path []Step

// Field returns the path of a field below p. It shares no memory with p.
func (p Path) Field(key string) Path { return append(p[:len(p):len(p)], Step{Key: key}) }

// Item returns the path of an item below p. It shares no memory with p.
func (p Path) Item(index int) Path { return append(p[:len(p):len(p)], Step{Index: index}) }

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// String spells the path as a script would, such as inventory[3].onUse.
func (p Path) String() string {
	var text []byte
	for i, step := range p {
		switch {
		case step.Index != 0:
			text = append(strconv.AppendInt(append(text, '['), int64(step.Index), 10), ']')
		case !identifier.MatchString(step.Key):
			text = append(strconv.AppendQuote(append(text, '['), step.Key), ']')
		case i > 0:
			text = append(append(text, '.'), step.Key...)
		default:
			text = append(text, step.Key...)
		}
	}
	return string(text)
}

// A PathError says what is wrong with one part of a value.
type PathError struct {
	Path   Path
	Reason string // completes a sentence whose subject is the part: "is a function"
}

func (e *PathError) Error() string {
	if len(e.Path) == 0 {
		return "the value " + e.Reason
	}
	return e.Path.String() + " " + e.Reason
}

// Under puts step at the front of e's path, and returns e. A recursive walk calls
// it on the way out, so that it builds a path only when there is an error.
func (e *PathError) Under(step Step) *PathError {
	e.Path = slices.Insert(e.Path, 0, step)
	return e
}

// At returns the part of v at path, or nil. An index finds the field of a map
// that its digits name, and the reverse, as number keys are stored as text.
func (v Value) At(path Path) Value {
	for _, step := range path {
		items := v.Items()
		if items == nil {
			v = v.Field(step.Text())
		} else if i := step.ListIndex(); 1 <= i && i <= len(items) {
			v = items[i-1]
		} else {
			return Value{}
		}
	}
	return v
}

// Text returns the step as the key of a map.
func (s Step) Text() string {
	if s.Index != 0 {
		return strconv.Itoa(s.Index)
	}
	return s.Key
}

// ListIndex returns the step as an index of a list, or 0 if it spells none.
func (s Step) ListIndex() int {
	if s.Index != 0 || s.Key == "" || s.Key[0] < '1' || s.Key[0] > '9' {
		return s.Index
	}
	if n, err := strconv.Atoi(s.Key); err == nil {
		return n
	}
	return 0
}
