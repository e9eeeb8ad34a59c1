package schema

import "moudserver/internal/jsontext"

// An earlier walks the text that a table had when its schema last accepted it,
// beside the table as it is now. The zero earlier has no entries.
type earlier struct {
	in    jsontext.Scanner
	keyed bool
	open  bool   // in is at the value of an entry
	key   []byte // of that entry
}

// newEarlier returns a walk of text, unless that is not a table of this kind.
func newEarlier(text []byte, kind jsontext.Kind) (e earlier) {
	if len(text) == 0 {
		return e
	}
	if e.in = jsontext.NewScanner(text); e.in.Peek() == kind {
		e.keyed = kind == jsontext.KindMap
		e.in.Enter()
		e.advance()
	}
	return e
}

func (e *earlier) advance() {
	if e.open = e.in.More(); e.open && e.keyed {
		e.key = e.in.Key()
	}
}

// take returns the text of the next item of a list, or of the field with this key,
// or nil. Keys are written in order, so it never looks back.
func (e *earlier) take(key string) []byte {
	for e.open && (!e.keyed || string(e.key) <= key) {
		found := !e.keyed || string(e.key) == key
		text := e.in.Skip()
		if e.advance(); found {
			return text
		}
	}
	return nil
}
