package sqlite

import (
	"bytes"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/klauspost/compress/s2"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
)

// keepBuffersUpTo is the size of the largest group whose buffers Append reuses.
const keepBuffersUpTo = 16 << 20

// Append implements journal.Disk. It replaces a group that was reported to have
// failed and yet was stored.
func (f *File) Append(last backend.Rev, changes []journal.Change) error {
	encoded := appendChanges(f.encoded[:0], changes)
	compressed := s2.Encode(f.compressed[:cap(f.compressed)], encoded)
	if len(encoded) <= keepBuffersUpTo {
		f.encoded, f.compressed = encoded, compressed
	}
	return explain(f.path, f.writer.exec("INSERT OR REPLACE INTO journal (rev, checksum, changes) VALUES (?, ?, ?)",
		int64(last), int64(crc32.ChecksumIEEE(compressed)), compressed))
}

// Trim implements journal.Disk.
func (f *File) Trim(last backend.Rev) error {
	return explain(f.path, f.transact(func() error {
		if err := f.writer.exec("DELETE FROM journal WHERE rev <= ?", int64(last)); err != nil {
			return err
		}
		return f.writer.exec("UPDATE folded SET rev = ?", int64(last))
	}))
}

// Replay implements journal.Disk.
func (f *File) Replay(fn func(last backend.Rev, changes []journal.Change)) (backend.Rev, error) {
	rev, err := f.folded()
	if err == nil {
		rev, err = f.replay(rev, fn)
	}
	return rev, explain(f.path, err)
}

// folded returns the revision up to which the tables hold every commit.
func (t *tables) folded() (rev backend.Rev, err error) {
	err = t.reader.get("SELECT rev FROM folded", nil, (*int64)(&rev))
	return rev, err
}

// replay calls fn with each group after a revision, and returns the last revision.
func (t *tables) replay(rev backend.Rev, fn func(last backend.Rev, changes []journal.Change)) (backend.Rev, error) {
	var checksum int64
	var compressed sql.RawBytes
	var encoded []byte
	var changes []journal.Change
	const query = "SELECT rev, checksum, changes FROM journal WHERE rev > ? ORDER BY rev"
	err := t.reader.each(query, []any{int64(rev)}, []any{(*int64)(&rev), &checksum, &compressed}, func() (err error) {
		if checksum != int64(crc32.ChecksumIEEE(compressed)) {
			return fmt.Errorf("%w (the journal's checksum fails at revision %d)", ErrDamaged, rev)
		}
		if encoded, err = s2.Decode(encoded[:cap(encoded)], compressed); err == nil {
			changes, err = parseChanges(changes[:0], encoded)
		}
		if err != nil {
			return fmt.Errorf("%w (journal, revision %d: %w)", ErrDamaged, rev, err)
		}
		fn(rev, changes)
		return nil
	})
	return rev, err
}

// A group is encoded as one record for each row. Numbers are unsigned varints, and
// text is its length and then its bytes.
//
//	kind, name     or the single number 0, for the space of the record before
//	key, revision  the revision of a removed row is 0, and nothing follows it
//	score          in a scored space: 8 bytes, little-endian
//	schema, value  in any other; the schema is stored plus 1, so that 0 keeps it
func appendChanges(out []byte, changes []journal.Change) []byte {
	var space backend.Space
	for i := range changes {
		c := &changes[i]
		if c.Space == space {
			out = append(out, 0)
		} else {
			space = c.Space
			out = appendText(binary.AppendUvarint(out, uint64(space.Kind)), space.Name)
		}
		out = binary.AppendUvarint(appendText(out, c.Key), uint64(c.Rev))
		switch {
		case !c.Exists():
		case space.Kind.Scored():
			out = binary.LittleEndian.AppendUint64(out, math.Float64bits(c.Score))
		default:
			out = appendText(binary.AppendUvarint(out, uint64(c.Schema+1)), c.Value)
		}
	}
	return out
}

func appendText[T string | []byte](out []byte, text T) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

// parseChanges appends the records in encoded to changes. They share no memory with it.
func parseChanges(changes []journal.Change, encoded []byte) ([]journal.Change, error) {
	in := decoder{rest: encoded}
	var space backend.Space
	for len(in.rest) > 0 {
		if kind := in.number(); kind != 0 {
			space = backend.Space{Kind: backend.Kind(kind), Name: string(in.text())}
		}
		row := backend.Row{Key: string(in.text()), Rev: backend.Rev(in.number())}
		switch {
		case !row.Exists():
		case space.Kind.Scored():
			var bits [8]byte
			copy(bits[:], in.take(8))
			row.Score = math.Float64frombits(binary.LittleEndian.Uint64(bits[:]))
		default:
			row.Schema = int(in.number()) - 1
			row.Value = bytes.Clone(in.text())
		}
		changes = append(changes, journal.Change{Space: space, Row: row})
	}
	return changes, in.err
}

// A decoder reads the fields of records. After its input runs out, it sets err and returns zeros.
type decoder struct {
	rest []byte
	err  error
}

func (in *decoder) fail() { in.rest, in.err = nil, errors.New("a record is cut short") }

func (in *decoder) number() uint64 {
	n, size := binary.Uvarint(in.rest)
	if size <= 0 {
		in.fail()
		return 0
	}
	in.rest = in.rest[size:]
	return n
}

func (in *decoder) text() []byte { return in.take(in.number()) }

func (in *decoder) take(n uint64) []byte {
	if n > uint64(len(in.rest)) {
		in.fail()
		return nil
	}
	taken := in.rest[:n]
	in.rest = in.rest[n:]
	return taken
}
