package transfer

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// batchHeader begins a sent batch. It changes whenever the encoding of an item does.
const batchHeader = "moudserver batch 1\n"

// Send writes the batch for Receive, in the process of a running server.
func (b *Batch) Send(w io.Writer, progress Progress) error {
	out := bufio.NewWriterSize(w, 256<<10)
	_, _ = out.WriteString(batchHeader) // a bufio.Writer repeats its first error
	var done int64
	err := b.each(func(it *item) error {
		done++
		progress("sending to the server", done, b.Count)
		stored, err := b.value(it)
		if err == nil {
			_, _ = it.write(out)
			_, err = out.Write(stored)
		}
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// Receive reads what Send wrote. r must fail, and not just end, if the sender did.
func Receive(r io.Reader) (*Batch, error) {
	in := bufio.NewReaderSize(r, 256<<10)
	if first, _ := in.ReadSlice('\n'); string(first) != batchHeader {
		return nil, errors.New("the running server is another version of moudserver; restart it, or import with its own binary")
	}
	return buildBatch(func(b *Batch) error {
		var it item
		var stored bytes.Buffer
		for {
			if err := it.read(in); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if _, err := addressOf(it.Ref); err != nil {
				return err
			}
			stored.Reset()
			if _, err := stored.ReadFrom(io.LimitReader(in, int64(it.size))); err != nil {
				return err
			} else if stored.Len() < it.size {
				return io.ErrUnexpectedEOF
			}
			if err := b.add(it, stored.Bytes()); err != nil {
				return err
			}
		}
	})
}
