package sqlite

import (
	"database/sql"
	"fmt"
	"hash/crc32"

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
