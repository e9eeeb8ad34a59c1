package transfer

import (
	"bufio"
	"container/heap"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// runItems is how many items are sorted in memory at a time.
const runItems = 32 << 10

// A Batch is the checked rows of one import, waiting in temporary files. Values
// lie in one, as they came. Items lie in the other, in sorted runs.
type Batch struct {
	Count int64    // of rows
	Notes []string // what the user should know of how the file was read

	values, items *spill
	pending       []item
	runEnds       []int64
}

// A spill is a temporary file that is written from its start to its end, and then read.
type spill struct {
	*bufio.Writer
	file *os.File
	size int64
}

func newSpill() (*spill, error) {
	file, err := os.CreateTemp("", "moudserver-import-")
	if err != nil {
		return nil, spillError(err)
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing; on Windows that waits for close
	return &spill{Writer: bufio.NewWriterSize(file, 256<<10), file: file}, nil
}

func (s *spill) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

func spillError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("an import needs room in the temporary folder, which TMPDIR can move: %w", err)
}

// buildBatch returns the batch that fill adds rows to, or an error if a row is in it twice.
func buildBatch(fill func(*Batch) error) (_ *Batch, err error) {
	b := new(Batch)
	if b.values, err = newSpill(); err != nil {
		return nil, err
	}
	if b.items, err = newSpill(); err != nil {
		b.values.close()
		return nil, err
	}
	if err = fill(b); err == nil {
		err = b.finish()
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Close removes the temporary files.
func (b *Batch) Close() {
	b.values.close()
	b.items.close()
}

// add takes a row, with its value as that will be stored.
func (b *Batch) add(it item, stored []byte) error {
	it.offset, it.size = b.values.size, len(stored)
	b.values.size += int64(len(stored))
	if _, err := b.values.Write(stored); err != nil {
		return spillError(err)
	}
	b.Count++
	if b.pending = append(b.pending, it); len(b.pending) == runItems {
		return b.endRun()
	}
	return nil
}

func (b *Batch) endRun() error {
	slices.SortFunc(b.pending, compareItems)
	for i := range b.pending {
		n, _ := b.pending[i].write(b.items.Writer) // Flush returns the first error
		b.items.size += int64(n)
	}
	b.pending, b.runEnds = b.pending[:0], append(b.runEnds, b.items.size)
	return spillError(b.items.Flush())
}

func (b *Batch) finish() error {
	if err := errors.Join(b.endRun(), spillError(b.values.Flush())); err != nil {
		return err
	}
	b.pending = nil
	var last, first, again item
	err := b.each(func(it *item) error {
		if it.Ref == last.Ref && (again.Kind == 0 || it.line < again.line) {
			first, again = last, *it
		}
		last = *it
		return nil
	})
	switch {
	case err != nil || again.Kind == 0:
		return err
	case first.line == 0:
		return again.errorf("is in the file twice")
	}
	return again.errorf("is in the file twice: line %d has it too", first.line)
}

// each calls fn with the items in order. An item lasts only as long as the call.
func (b *Batch) each(fn func(*item) error) error {
	var open runs
	var start int64
	for _, end := range b.runEnds {
		r := &run{in: bufio.NewReader(io.NewSectionReader(b.items.file, start, end-start))}
		if err := r.head.read(r.in); err == nil {
			heap.Push(&open, r)
		} else if !errors.Is(err, io.EOF) {
			return err
		}
		start = end
	}
	for len(open) > 0 {
		r := open[0]
		if err := fn(&r.head); err != nil {
			return err
		}
		if err := r.head.read(r.in); err == nil {
			heap.Fix(&open, 0)
		} else if heap.Pop(&open); !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

// value returns an item's value, or nil for a score.
func (b *Batch) value(it *item) ([]byte, error) {
	if it.size == 0 {
		return nil, nil
	}
	stored := make([]byte, it.size)
	_, err := b.values.file.ReadAt(stored, it.offset)
	return stored, unexpectedEOF(err)
}

type run struct {
	in   *bufio.Reader
	head item
}

// runs implements heap.Interface.
type runs []*run

func (r runs) Len() int           { return len(r) }
func (r runs) Less(i, j int) bool { return compareItems(r[i].head, r[j].head) < 0 }
func (r runs) Swap(i, j int)      { r[i], r[j] = r[j], r[i] }
func (r *runs) Push(x any)        { *r = append(*r, x.(*run)) }
func (r *runs) Pop() any {
	last := (*r)[len(*r)-1]
	*r = (*r)[:len(*r)-1]
	return last
}
