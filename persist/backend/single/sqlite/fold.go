package sqlite

import (
	"strings"
	"sync"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
)

// widths are the numbers of rows for which statements are prepared.
var widths = [...]int{64, 8, 1}

// A statement changes several rows of one space, and has a query for each of widths.
// Its first two parameters are the kind and the name of the space.
type statement struct {
	queries func() [len(widths)]string
	bind    func(args []any, change *journal.Change) []any
}

func newStatement(head, row, tail string, bind func(args []any, change *journal.Change) []any) *statement {
	return &statement{bind: bind, queries: sync.OnceValue(func() (queries [len(widths)]string) {
		for i, width := range widths {
			queries[i] = head + row + strings.Repeat(", "+row, width-1) + tail
		}
		return queries
	})}
}

const (
	insertEntries = "INSERT INTO entries (kind, store, key, schema, rev, value) VALUES "
	updateEntries = " ON CONFLICT (kind, store, key) DO UPDATE SET rev = excluded.rev, value = excluded.value"
	entryValues   = "(?1, ?2, ?, ?, ?, ?)"
	intoScores    = " INTO scores (kind, store, key, score, rev) VALUES "
	scoreValues   = "(?1, ?2, ?, ?, ?)"
	whereKeyIn    = " WHERE kind = ?1 AND store = ?2 AND key IN ("
)

var (
	putEntries     = newStatement(insertEntries, entryValues, updateEntries+", schema = excluded.schema", bindEntry)
	putKeepSchemas = newStatement(insertEntries, entryValues, updateEntries, bindEntry)
	putScores      = newStatement("INSERT OR REPLACE"+intoScores, scoreValues, "", bindScore)
	deleteEntries  = newStatement("DELETE FROM entries"+whereKeyIn, "?", ")", bindKey)
	deleteScores   = newStatement("DELETE FROM scores"+whereKeyIn, "?", ")", bindKey)
)

func bindKey(args []any, c *journal.Change) []any { return append(args, c.Key) }
func bindScore(args []any, c *journal.Change) []any {
	return append(args, c.Key, c.Score, int64(c.Rev))
}

// bindEntry stores JSON as TEXT, which is what SQLite's JSON functions read.
func bindEntry(args []any, c *journal.Change) []any {
	args = append(args, c.Key, int64(max(c.Schema, 0)), int64(c.Rev))
	if backend.Compressed(c.Value) {
		return append(args, c.Value)
	}
	return append(args, string(c.Value))
}

func statementFor(c *journal.Change) *statement {
	switch scored := c.Space.Kind.Scored(); {
	case scored && c.Exists():
		return putScores
	case scored:
		return deleteScores
	case !c.Exists():
		return deleteEntries
	case c.Schema == backend.KeepSchema:
		return putKeepSchemas
	}
	return putEntries
}

// Fold implements journal.Disk.
func (f *File) Fold(changes []journal.Change) error {
	return explain(f.path, f.transact(func() error { return f.writeRows(changes, statementFor) }))
}

// writeRows applies changes to the tables, inside a transaction.
func (f *File) writeRows(changes []journal.Change, statementFor func(*journal.Change) *statement) error {
	var args []any
	for len(changes) > 0 {
		space, statement := changes[0].Space, statementFor(&changes[0])
		run := 1
		for run < min(len(changes), widths[0]) && changes[run].Space == space && statementFor(&changes[run]) == statement {
			run++
		}
		size := 0
		for widths[size] > run {
			size++
		}
		args = append(args[:0], int64(space.Kind), space.Name)
		for i := range widths[size] {
			args = statement.bind(args, &changes[i])
		}
		if err := f.writer.exec(statement.queries()[size], args...); err != nil {
			return err
		}
		changes = changes[widths[size]:]
	}
	return nil
}
