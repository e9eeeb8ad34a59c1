package schema

import "moudserver/internal/jsontext"

// A cursor steps through the text that a table had when its schema last accepted it,
// while the table's new text is checked. The zero cursor has no entries.
type cursor struct {
	in    jsontext.Scanner
	keyed bool
	open  bool   // in is at the value of an entry
	key   []byte // of that entry
}

// newCursor returns a cursor on text, or the zero cursor if text is not a table of this kind.
func newCursor(text []byte, kind jsontext.Kind) (c cursor) {
	if len(text) == 0 {
		return c
	}
	if c.in = jsontext.NewScanner(text); c.in.Peek() == kind {
		c.keyed = kind == jsontext.KindMap
		c.in.Enter()
		c.advance()
	}
	return c
}

func (c *cursor) advance() {
	if c.open = c.in.More(); c.open && c.keyed {
		c.key = c.in.Key()
	}
}

// take returns the text of the next item of a list, or of the field with this key,
// or nil. Keys are written in order, so it never looks back.
func (c *cursor) take(key string) []byte {
	for c.open && (!c.keyed || string(c.key) <= key) {
		found := !c.keyed || string(c.key) == key
		text := c.in.Skip()
		if c.advance(); found {
			return text
		}
	}
	return nil
}
