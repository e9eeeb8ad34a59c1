package sqlite

import (
	"database/sql"
	"maps"
	"slices"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
)

// Dump visits every row of the world.sqlite in dir as it is at one moment, journal
// included, whether or not a server runs on it.
func Dump(dir string, visit backend.Visitor) error {
	return snapshot(dir, func(v *View, folded backend.Rev) error {
		newer, err := v.tables.journalRows(folded)
		if err != nil {
			return explain(v.tables.path, err)
		}
		m := merger{newer: newer, visit: visit}
		for kind := backend.KindSave; kind <= backend.KindSystem && err == nil; kind++ {
			err = v.tables.eachOfKind(kind, m.stored)
		}
		if Code(err) != 0 {
			return explain(v.tables.path, err)
		}
		for err == nil && len(m.newer) > 0 {
			err = m.next(0)
		}
		return err
	})
}

// journalRows returns the last change to each row since a revision, in order.
func (t *tables) journalRows(since backend.Rev) ([]journal.Change, error) {
	rows := map[backend.Ref]journal.Change{}
	_, err := t.replay(since, func(_ backend.Rev, changes []journal.Change) {
		for _, change := range changes {
			ref := change.Space.Ref(change.Key)
			if earlier, ok := rows[ref]; ok && change.Schema == backend.KeepSchema {
				change.Schema = earlier.Schema
			}
			rows[ref] = change
		}
	})
	return slices.SortedFunc(maps.Values(rows), func(a, b journal.Change) int {
		return a.Space.Ref(a.Key).Compare(b.Space.Ref(b.Key))
	}), err
}

func (t *tables) eachOfKind(kind backend.Kind, visit backend.Visitor) error {
	space := backend.Space{Kind: kind}
	var row backend.Row
	var name sql.RawBytes
	columns, dest := "schema, CAST(value AS BLOB)", []any{&name, &row.Key, (*int64)(&row.Rev), &row.Schema, &row.Value}
	if kind.Scored() {
		columns, dest = "score", append(dest[:3], &row.Score)
	}
	query := "SELECT store, key, rev, " + columns + " FROM " + tableOf(kind) + " WHERE kind = ? ORDER BY store, key"
	return t.reader.each(query, []any{int64(kind)}, dest, func() error {
		if string(name) != space.Name {
			space.Name = string(name)
		}
		return visit(space, row)
	})
}

// A merger lays the journal's rows over those of the tables.
type merger struct {
	newer []journal.Change
	visit backend.Visitor
}

// stored takes a row of the tables, after the journal's rows that sort before it.
func (m *merger) stored(space backend.Space, row backend.Row) error {
	for len(m.newer) > 0 {
		order := m.newer[0].Space.Ref(m.newer[0].Key).Compare(space.Ref(row.Key))
		if order == 0 {
			return m.next(row.Schema)
		} else if order > 0 {
			break
		}
		if err := m.next(0); err != nil {
			return err
		}
	}
	return m.visit(space, row)
}

// next visits the first of the journal's rows, unless that is a removal.
func (m *merger) next(storedSchema int) error {
	change := m.newer[0]
	m.newer = m.newer[1:]
	if !change.Exists() {
		return nil
	}
	if change.Schema == backend.KeepSchema {
		change.Schema = storedSchema
	}
	return m.visit(change.Space, change.Row)
}
