package sqlite

import (
	codes "modernc.org/sqlite/lib"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
)

var (
	addEntries = newStatement(insertEntries, entryValues, "", bindEntry)
	addScores  = newStatement("INSERT"+intoScores, scoreValues, "", bindScore)
)

// statementForNew is statementFor for rows that must not exist yet.
func statementForNew(c *journal.Change) *statement {
	if c.Space.Kind.Scored() {
		return addScores
	}
	return addEntries
}

// Bulk implements journal.Disk.
func (f *File) Bulk(rev backend.Rev, chunks backend.Chunks, verify func() error) error {
	defer ShrinkLog(f.path)
	err := f.transact(func() error {
		for chunk, err := range chunks {
			if err != nil {
				return err
			}
			if err := f.writeChunk(rev, chunk); err != nil {
				return err
			}
		}
		if err := f.writer.exec("UPDATE folded SET rev = ?", int64(rev)); err != nil {
			return err
		}
		return verify()
	})
	switch Code(err) {
	case 0:
		return err // none, or the caller's own
	case codes.SQLITE_CONSTRAINT:
		return backend.ErrConflict
	}
	return explain(f.path, err)
}

func (f *File) writeChunk(rev backend.Rev, chunk backend.Chunk) error {
	for _, prefix := range chunk.Clear {
		low, high := backend.Span{Prefix: prefix.Key}.Bounds()
		const query = "DELETE FROM entries WHERE kind = ? AND store = ? AND key >= ? AND key < ?"
		if err := f.writer.exec(query, int64(prefix.Kind), prefix.Name, low, high); err != nil {
			return err
		}
	}
	changes := make([]journal.Change, len(chunk.Rows))
	for i, row := range chunk.Rows {
		row.Rev = rev
		changes[i] = journal.Change{Space: chunk.Space, Row: row}
	}
	if chunk.Replace {
		return f.writeRows(changes, statementFor)
	}
	return f.writeRows(changes, statementForNew)
}
