package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"unicode/utf8"

	"moudserver/internal/jsontext"
)

// MaxNesting is the highest nesting limit that Decode can apply, since the frame
// and its array of arguments count towards the depth of a value.
const MaxNesting = jsontext.MaxDepth - 2

// ErrTooDeep is returned by Decode when an argument is past the nesting limit.
var ErrTooDeep = errors.New("an argument is nested too deeply")

// A field is a bit that stands for one key of a frame.
type field uint16

const (
	fieldT field = 1 << iota
	fieldID
	fieldCall
	fieldArgs
	fieldText
	fieldX
	fieldZ
	fieldV
	fieldToken
	fieldJWT
	fieldName
	fieldTicket
)

var fieldNames = [...]string{"t", "id", "call", "args", "text", "x", "z", "v", "token", "jwt", "name", "ticket"}

// String names the lowest field in a set.
func (f field) String() string { return fieldNames[bits.TrailingZeros16(uint16(f))] }

// shapes gives the fields of each kind of frame, besides "t".
var shapes = [...]struct{ required, optional field }{
	Hello:  {fieldV, fieldToken | fieldJWT | fieldName | fieldTicket},
	Fire:   {fieldID, fieldArgs},
	Invoke: {fieldID | fieldCall, fieldArgs},
	Click:  {required: fieldID},
	Submit: {required: fieldID | fieldText},
	Move:   {required: fieldX | fieldZ},
	Ping:   {},
}

// Decode reads one frame from a client, whose arguments may each be nesting
// tables deep. The message shares no memory with frame. An error says what is
// wrong in words that suit the client's author.
func Decode(frame []byte, nesting int) (Message, error) {
	if !utf8.Valid(frame) {
		return Message{}, errors.New("the frame is not UTF-8")
	}
	d := decoder{frame: frame, scanner: jsontext.NewScanner(frame), nesting: nesting}
	if d.scanner.Peek() != jsontext.KindMap {
		return Message{}, errors.New("the frame is not a JSON object")
	}
	for d.scanner.Enter(); d.err == nil && d.scanner.More(); {
		d.readField()
	}
	if err := d.finish(); err != nil {
		return Message{}, err
	}
	return d.message, nil
}

type decoder struct {
	frame    []byte
	scanner  jsontext.Scanner
	nesting  int
	seen     field // every key so far
	given    field // those whose value is not null
	message  Message
	greeting Greeting
	err      error // in what the frame says; the scanner has any in its syntax
}

func (d *decoder) readField() {
	key := d.scanner.Key()
	f := field(1) << indexOf(fieldNames[:], key)
	switch {
	case f > fieldTicket:
		d.err = fmt.Errorf("unknown field %.40q", string(key))
	case d.seen&f != 0:
		d.err = fmt.Errorf("the field %q is repeated", f)
	case d.scanner.Peek() == jsontext.KindNil:
		d.scanner.Null()
	default:
		d.given |= f
		d.readValue(f)
	}
	d.seen |= f
}

func (d *decoder) readValue(f field) {
	switch m := &d.message; f {
	case fieldT:
		m.Kind = d.kind()
	case fieldID:
		m.ID = d.whole(f)
	case fieldCall:
		m.Call = d.whole(f)
	case fieldArgs:
		m.Args = d.args()
	case fieldText:
		m.Text = d.text(f)
	case fieldX:
		m.X = d.number(f)
	case fieldZ:
		m.Z = d.number(f)
	case fieldV:
		d.greeting.Version = int(d.whole(f))
	case fieldToken:
		d.greeting.Token = d.text(f)
	case fieldJWT:
		d.greeting.JWT = d.text(f)
	case fieldName:
		d.greeting.Name = d.text(f)
	case fieldTicket:
		d.greeting.Ticket = d.text(f)
	}
}

// finish checks the frame as a whole, and completes the message.
func (d *decoder) finish() error {
	if d.err != nil && d.scanner.Err() == nil {
		return d.err
	}
	if err := d.scanner.End(); err != nil {
		return fmt.Errorf("the frame is not JSON: %w", err)
	}
	m := &d.message
	if m.Kind == 0 {
		return errors.New(`the frame has no field "t"`)
	}
	shape := shapes[m.Kind]
	if missing := shape.required &^ d.given; missing != 0 {
		return fmt.Errorf("%s needs the field %q", m.Kind, missing)
	}
	if extra := d.seen &^ (fieldT | shape.required | shape.optional); extra != 0 {
		return fmt.Errorf("%s has no field %q", m.Kind, extra)
	}
	switch m.Kind {
	case Hello:
		greeting := d.greeting
		m.Greeting = &greeting
	case Fire, Invoke:
		if m.Args == nil {
			m.Args = []byte("[]")
		}
	case Move:
		// Halving keeps the length of the largest directions finite.
		if half := math.Hypot(m.X/2, m.Z/2); half > 0.5 {
			m.X, m.Z = m.X/2/half, m.Z/2/half
		}
	}
	return nil
}

func (d *decoder) expect(f field, kind jsontext.Kind, what string) bool {
	if d.scanner.Peek() != kind {
		d.err = fmt.Errorf("the field %q must be %s", f, what)
	}
	return d.err == nil
}

func (d *decoder) kind() Kind {
	if !d.expect(fieldT, jsontext.KindString, "a string") {
		return 0
	}
	name := d.scanner.Text()
	kind := Hello + Kind(indexOf(kindNames[Hello:], name))
	if kind > Ping {
		d.err = fmt.Errorf("unknown frame type %.40q", string(name))
	}
	return kind
}

func (d *decoder) text(f field) string {
	if !d.expect(f, jsontext.KindString, "a string") {
		return ""
	}
	text := d.scanner.Text()
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	return string(text)
}

func (d *decoder) number(f field) float64 {
	if !d.expect(f, jsontext.KindNumber, "a number") {
		return 0
	}
	return d.scanner.Number()
}

func (d *decoder) whole(f field) uint64 {
	n := d.number(f)
	if n < 0 || n > 1<<53 || n != math.Trunc(n) {
		d.err = fmt.Errorf("the field %q must be a whole number from 0 to 2^53", f)
	}
	return uint64(n)
}

func (d *decoder) args() []byte {
	if !d.expect(fieldArgs, jsontext.KindList, "an array") {
		return nil
	}
	start := d.scanner.Offset()
	if !d.scanner.Validate(d.nesting + 1) {
		d.err = ErrTooDeep
	}
	if d.scanner.Err() != nil {
		return nil
	}
	return bytes.Clone(d.frame[start:d.scanner.Offset()])
}

// indexOf returns the index of name among names, or len(names).
func indexOf(names []string, name []byte) int {
	for i, n := range names {
		if n == string(name) {
			return i
		}
	}
	return len(names)
}
