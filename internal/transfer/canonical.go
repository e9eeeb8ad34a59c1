package transfer

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"slices"

	"moudserver/internal/jsontext"
)

// normalize returns the text that a store would keep for JSON from elsewhere.
func normalize(text []byte) ([]byte, error) {
	v, err := jsontext.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("the value cannot be stored: %w", err)
	}
	return jsontext.Append(make([]byte, 0, len(text)), v), nil
}

// A canonicalizer leaves the values that a server wrote as they are, whatever the
// order of their keys, and normalizes those that a person or a tool has edited.
type canonicalizer struct {
	keys []uint64 // hashes of the keys of the open maps
}

var keySeed = maphash.MakeSeed()

// canonical returns the text to store for a value of an export.
func (c *canonicalizer) canonical(text []byte) ([]byte, error) {
	in := jsontext.NewScanner(text)
	if c.keys = c.keys[:0]; c.asWritten(&in) && in.End() == nil {
		return text, nil
	}
	return normalize(text)
}

// asWritten reads a value, and reports whether it has none of the marks of another
// writer: white space before a value, a null field, an empty list, a repeated key
// or a whole number with a point.
func (c *canonicalizer) asWritten(in *jsontext.Scanner) bool {
	start := in.Offset()
	kind := in.Peek()
	switch {
	case in.Offset() != start:
		return false
	case kind == jsontext.KindList:
		last := jsontext.KindNil // a list has holes only before its last item
		for in.Enter(); in.More(); {
			start = in.Offset()
			if last = in.Peek(); in.Offset() != start || !c.asWritten(in) {
				return false
			}
		}
		return last != jsontext.KindNil
	case kind == jsontext.KindMap:
		return c.mapAsWritten(in)
	}
	return !bytes.HasSuffix(in.Skip(), []byte(".0"))
}

func (c *canonicalizer) mapAsWritten(in *jsontext.Scanner) bool {
	outer := len(c.keys)
	for in.Enter(); in.More(); {
		c.keys = append(c.keys, maphash.Bytes(keySeed, in.Key()))
		start := in.Offset()
		if in.Peek() == jsontext.KindNil || in.Offset() != start || !c.asWritten(in) {
			return false
		}
	}
	keys := c.keys[outer:]
	c.keys = c.keys[:outer]
	slices.Sort(keys)
	return len(slices.Compact(keys)) == len(keys)
}
