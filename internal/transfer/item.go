package transfer

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"moudserver/persist/backend"
)

// An item is one row of a batch, without its value.
type item struct {
	backend.Ref
	line   int64 // of the file that it came from, or 0 if that has no lines
	score  float64
	schema int
	offset int64 // of the value, in the batch's file of values
	size   int
}

func compareItems(a, b item) int {
	if order := a.Compare(b.Ref); order != 0 {
		return order
	}
	return cmp.Compare(a.line, b.line)
}

// errorf returns an error that begins with the item's line and address.
func (it *item) errorf(format string, args ...any) error {
	address, _ := addressOf(it.Ref) // a batch holds no other rows
	return atLine(it.line, fmt.Errorf("%v %s", address, fmt.Sprintf(format, args...)))
}

func atLine(line int64, err error) error {
	if line == 0 || err == nil {
		return err
	}
	return fmt.Errorf("line %d: %w", line, err)
}

// An item is encoded as these fixed fields, then its name and its key.
const itemHead = 1 + 2 + 2 + 4 + 4 + 8 + 8 + 8

var little = binary.LittleEndian

func (it *item) write(out *bufio.Writer) (int, error) {
	b := append(out.AvailableBuffer(), byte(it.Kind))
	b = little.AppendUint16(little.AppendUint16(b, uint16(len(it.Name))), uint16(len(it.Key)))
	b = little.AppendUint32(little.AppendUint32(b, uint32(it.schema)), uint32(it.size))
	b = little.AppendUint64(little.AppendUint64(b, uint64(it.line)), uint64(it.offset))
	b = little.AppendUint64(b, math.Float64bits(it.score))
	return out.Write(append(append(b, it.Name...), it.Key...))
}

// read replaces the item with the next one. It returns io.EOF if there is none.
func (it *item) read(in *bufio.Reader) error {
	if _, err := in.Peek(1); err != nil {
		return err
	}
	b, err := in.Peek(itemHead)
	if err != nil {
		return unexpectedEOF(err)
	}
	keyAt := itemHead + int(little.Uint16(b[1:]))
	if b, err = in.Peek(keyAt + int(little.Uint16(b[3:]))); err != nil {
		return unexpectedEOF(err)
	}
	if name := b[itemHead:keyAt]; string(name) != it.Name {
		it.Name = string(name)
	}
	it.Kind, it.Key = backend.Kind(b[0]), string(b[keyAt:])
	it.schema, it.size = int(little.Uint32(b[5:])), int(little.Uint32(b[9:]))
	it.line, it.offset = int64(little.Uint64(b[13:])), int64(little.Uint64(b[21:]))
	it.score = math.Float64frombits(little.Uint64(b[29:]))
	_, err = in.Discard(len(b))
	return err
}

func unexpectedEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
