package conformance

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"moudserver/persist/backend"
)

// A Model is the plainest possible set of rows, to compare a backend with.
type Model map[backend.Ref]backend.Row

// Accepts reports whether every row is at the revision that its write expects.
func (m Model) Accepts(writes []backend.Write) bool {
	return !slices.ContainsFunc(writes, func(w backend.Write) bool { return w.Expect != backend.AnyRev && w.Expect != m[w.Ref].Rev })
}

// Apply makes the changes of a batch that was committed at rev.
func (m Model) Apply(writes []backend.Write, rev backend.Rev) {
	for _, w := range writes {
		old, had := m[w.Ref]
		row := backend.Row{Key: w.Key, Value: w.Value, Score: w.Score, Schema: w.Schema, Rev: rev}
		switch {
		case w.Op == backend.OpCheck:
			continue
		case w.Op == backend.OpDelete:
			delete(m, w.Ref)
			continue
		case w.Schema == backend.KeepSchema:
			row.Schema = old.Schema
		case w.Op == backend.OpAdd:
			row.Score += old.Score
		case had && (w.Op == backend.OpMax && old.Score > w.Score || w.Op == backend.OpMin && old.Score < w.Score):
			row.Score = old.Score
		}
		m[w.Ref] = row
	}
}

func (m Model) rows(space backend.Space) (rows []backend.Row) {
	for ref, row := range m {
		if ref.Space == space {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b backend.Row) int { return strings.Compare(a.Key, b.Key) })
	return rows
}

// Scan answers as Backend.Scan does.
func (m Model) Scan(space backend.Space, span backend.Span) []backend.Row {
	rows := slices.DeleteFunc(m.rows(space), func(row backend.Row) bool {
		passed := span.After != "" && (row.Key == span.After || (row.Key < span.After) != span.Reverse)
		return passed || !strings.HasPrefix(row.Key, span.Prefix)
	})
	if span.Reverse {
		slices.Reverse(rows)
	}
	return rows[:min(len(rows), span.Limit)]
}

// Spaces answers as Backend.Spaces does.
func (m Model) Spaces(kind backend.Kind) []string {
	names := make(map[string]bool)
	for ref := range m {
		if ref.Kind == kind {
			names[ref.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Rank answers as Backend.Rank does.
func (m Model) Rank(space backend.Space, query backend.RankQuery) []backend.Ranked {
	rows := m.rows(space)
	slices.SortStableFunc(rows, func(a, b backend.Row) int {
		if query.Ascending {
			return cmp.Compare(a.Score, b.Score)
		}
		return cmp.Compare(b.Score, a.Score)
	})
	ranked := make([]backend.Ranked, len(rows))
	for i, row := range rows {
		ranked[i] = backend.Ranked{Rank: i + 1, Key: row.Key, Score: row.Score}
	}
	if query.Key == "" {
		ranked = slices.DeleteFunc(ranked, func(r backend.Ranked) bool { return r.Score < query.Min || r.Score > query.Max })
		return ranked[:min(len(ranked), query.Limit)]
	}
	i := slices.IndexFunc(ranked, func(r backend.Ranked) bool { return r.Key == query.Key })
	if i < 0 {
		return nil
	}
	return ranked[max(i-query.Around, 0):min(i+query.Around+1, len(ranked))]
}
