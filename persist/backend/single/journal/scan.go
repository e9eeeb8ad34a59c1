package journal

import (
	"context"

	"moudserver/persist/backend"

	"github.com/tidwall/btree"
)

const (
	// A step of a scan takes up to so many removed rows: few at first, and then twice
	// as many each time. That bounds both its waste and its hold on the lock.
	firstStep, longestStep = 16, 1024

	// shortestGap is how many removed rows in a row are worth skipping, which costs a query.
	shortestGap = 64

	// manyRemovals is how many removed rows a scan may step over before it asks for
	// a fold, and checks its context.
	manyRemovals = 1000
)

// A scan lays the dirty rows of a space over those of the source, a step at a time.
type scan struct {
	*Backend
	name backend.Space
	rest backend.Span // what is left to do
	rows []backend.Row

	removals int // how many it has stepped over
	finder   *gapFinder
	from, to string // the removed rows since the last one that exists...
	run      int    // ...and how many they are
}

// A listing is the dirty rows of one step, removed ones too.
type listing struct {
	rows     []backend.Row
	removals int
	backed   bool   // the source may hold others
	cut      bool   // the step ends at the last of rows, which is a removed one
	skipTo   string // if set, no row exists from there up to this key
}

// Scan implements backend.Backend.
func (b *Backend) Scan(ctx context.Context, name backend.Space, span backend.Span) ([]backend.Row, error) {
	if name.Kind.Volatile() {
		b.sweepAll() // or each scan would step over the same expired rows
	}
	s := scan{Backend: b, name: name, rest: span}
	defer s.end()
	for size := firstStep; ; size = min(2*size, longestStep) {
		// Changes are listed first, so one that is folded meanwhile is seen twice, not missed.
		changed := s.list(size)
		if !changed.backed {
			return changed.rows, nil
		}
		page := s.rest
		if changed.cut {
			page.Limit = min(page.Limit, size)
		}
		page.Limit = max(page.Limit, page.Limit+changed.removals) // unless that overflows
		stored, err := b.source.Scan(ctx, name, page)
		if err != nil || len(changed.rows)+len(s.rows) == 0 {
			return stored, err
		}
		if s.merge(changed, stored, len(stored) == page.Limit) {
			return s.rows, nil
		}
		if changed.skipTo != "" && s.rest.After == changed.skipTo {
			size = firstStep / 2
		}
		if s.removals > manyRemovals && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
}

// merge takes rows for as far as both lists are known to be complete, and reports
// whether the scan is done. more says that the source may have rows beyond stored.
func (s *scan) merge(changed listing, stored []backend.Row, more bool) (done bool) {
	for dirty := changed.rows; s.rest.Limit > 0; {
		var order int
		switch {
		case len(dirty) == 0 && changed.cut:
			if changed.skipTo != "" {
				s.rest.After, s.to, s.run = changed.skipTo, changed.skipTo, s.run+shortestGap
			}
			return false
		case len(stored) == 0 && (more || len(dirty) == 0):
			return !more
		case len(stored) == 0:
			order = -1
		case len(dirty) == 0:
			order = 1
		default:
			order = s.rest.Compare(dirty[0].Key, stored[0].Key)
		}
		var row backend.Row
		if order >= 0 {
			row, stored = stored[0], stored[1:]
		}
		if schema := row.Schema; order <= 0 {
			if row, dirty = dirty[0], dirty[1:]; row.Schema == backend.KeepSchema {
				row.Schema = schema
			}
		}
		s.take(row)
	}
	return true
}

func (s *scan) take(row backend.Row) {
	s.rest.After = row.Key
	if row.Exists() {
		s.endRun()
		s.rows = append(s.rows, row)
		s.rest.Limit--
		return
	}
	if s.run == 0 {
		s.from = row.Key
	}
	s.to = row.Key
	s.run++
	s.removals++
}

func (s *scan) endRun() {
	if s.finder != nil && s.run >= shortestGap {
		s.finder.found = append(s.finder.found, gap{min(s.from, s.to), max(s.from, s.to)})
	}
	s.run = 0
}

// end records the gaps that the scan has found, even if it failed.
func (s *scan) end() {
	if s.finder == nil {
		return
	}
	s.endRun()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finder.end()
	if s.removals > manyRemovals {
		s.writer.foldSoon()
	}
}

// list returns the next dirty rows, until enough of them exist or size are removed ones.
func (s *scan) list(size int) (l listing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	space := s.space(s.name)
	defer s.dropIfEmpty(space)
	if l.backed = space.backed; space.changed == 0 {
		return l
	}
	space.eachDirty(s.rest, func(e *entry) bool {
		if s.expired(e) {
			return true
		}
		if l.rows = append(l.rows, e.Row); e.Exists() {
			return len(l.rows)-l.removals < s.rest.Limit
		}
		l.removals++
		l.skipTo = s.gapEnd(space, e.Key)
		l.cut = l.skipTo != "" || l.removals == size
		return !l.cut
	})
	return l
}

// gapEnd returns the far end of the gap that a removed row is in, if there is one. It needs b.mu.
func (s *scan) gapEnd(space *space, key string) string {
	if s.writer == nil {
		return "" // another process may add rows to the source
	}
	if space.gaps == nil {
		space.gaps = &gaps{dirty: space.order}
	}
	if s.finder == nil {
		s.finder = space.gaps.begin()
	}
	switch found, ok := space.gaps.around(key); {
	case !ok:
		return ""
	case s.rest.Reverse:
		return found.first
	default:
		return found.last
	}
}

// eachDirty calls fn with the dirty entries in a span, until it returns false. It needs b.mu.
func (s *space) eachDirty(span backend.Span, fn func(*entry) bool) {
	if s.order == nil {
		s.order = new(btree.Map[string, *entry])
		for key, e := range s.entries {
			if e.dirty {
				s.order.Set(key, e)
			}
		}
	}
	low, high := span.Bounds()
	visit := func(key string, e *entry) bool {
		if key < low || high != "" && key >= high {
			return span.Reverse && key == high
		}
		return fn(e)
	}
	switch {
	case !span.Reverse:
		s.order.Ascend(low, visit)
	case high == "":
		s.order.Reverse(visit)
	default:
		s.order.Descend(high, visit)
	}
}
