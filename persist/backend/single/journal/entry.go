package journal

import (
	"github.com/tidwall/btree"

	"moudserver/persist/backend"
	"moudserver/persist/backend/rank"
)

// entryOverhead is about what an entry takes in memory beside its key and value.
const entryOverhead = 192

// A space holds the rows of one backend.Space that are in memory.
type space struct {
	backend.Space
	backed  bool // a row with no entry may be in the source
	entries map[string]*entry
	changed int                        // how many entries are dirty
	order   *btree.Map[string, *entry] // the dirty entries; for scores, which scripts never scan, nil until something does
	gaps    *gaps                      // nil until a scan meets a removed row

	index     *rank.Index // every score, once loaded
	load      *indexLoad  // the index being built, or nil
	ranked    bool        // the index was used since the last evictIndexes
	unindexed int         // scores written while there was no index
}

// An entry is one row in memory. A dirty entry is newer than the source, and
// stays; any other is a cached copy.
type entry struct {
	backend.Row
	space   *space
	expires int64 // in Unix nanoseconds, or 0 for never

	newer, older *entry // its neighbours in the cache, if it is there

	pins   int32  // calls that need the entry to stay while they read the source
	fold   uint32 // the last fold that listed it
	known  bool   // Row is set, though its Schema may still be backend.KeepSchema
	dirty  bool
	queued bool
}

func (e *entry) bytes() int { return entryOverhead + len(e.Key) + len(e.Value) }

// complete reports whether the row can be returned without reading the source.
func (e *entry) complete() bool { return e.known && e.Schema != backend.KeepSchema }

// set copies a row into the entry. It leaves Key alone, which is read without the lock.
func (e *entry) set(row backend.Row) {
	e.Value, e.Score, e.Schema, e.Rev, e.known = row.Value, row.Score, row.Schema, row.Rev, true
}

func (e *entry) change() Change { return Change{e.space.Space, e.Row} }

// The methods below need Backend.mu.

// space returns the named space, which release removes again if it stays empty.
func (b *Backend) space(name backend.Space) *space {
	s := b.spaces[name]
	if s == nil {
		s = &space{Space: name, backed: b.source != nil && !name.Kind.Volatile(), entries: make(map[string]*entry)}
		if !name.Kind.Scored() {
			s.order = new(btree.Map[string, *entry])
		}
		b.spaces[name] = s
	}
	return s
}

// entry returns the entry of a row, making one if need be. The caller passes it
// to store or release.
func (b *Backend) entry(ref backend.Ref) *entry {
	s := b.space(ref.Space)
	e := s.entries[ref.Key]
	if e == nil {
		e = &entry{Row: backend.Row{Key: ref.Key}, space: s, known: !s.backed}
		if s.index != nil {
			e.set(s.index.Get(ref.Key))
		}
		s.entries[ref.Key] = e
	}
	b.cache.remove(e)
	return e
}

// release caches or drops an entry that nothing needs any more.
func (b *Backend) release(e *entry) {
	switch {
	case e.dirty || e.pins > 0:
	case e.known && e.space.backed && e.space.index == nil:
		b.cache.add(e)
		for b.cache.bytes > b.bounds.cache {
			b.drop(b.cache.oldest())
		}
	default:
		b.drop(e)
	}
}

func (b *Backend) drop(e *entry) {
	b.cache.remove(e)
	delete(e.space.entries, e.Key)
	b.dropIfEmpty(e.space)
}

func (b *Backend) dropIfEmpty(s *space) {
	if len(s.entries) == 0 && s.index == nil && s.load == nil {
		delete(b.spaces, s.Space)
	}
}

// update gives an entry its new row, and keeps the space's index and gaps in step.
func (e *entry) update(row backend.Row) {
	s := e.space
	e.set(row)
	s.rank(e.Row)
	// A removal needs remembering only while it hides a row of the source.
	e.setDirty(row.Exists() || s.backed)
	if s.gaps != nil && row.Exists() {
		s.gaps.written(e.Key)
	}
}

// rank passes a changed row to the space's index, if it has one or is loading one.
func (s *space) rank(row backend.Row) {
	if s.index != nil {
		s.index.Put(row)
	} else if s.load != nil {
		s.load.record(row)
	}
}

func (e *entry) setDirty(dirty bool) {
	if e.dirty == dirty {
		return
	}
	e.dirty = dirty
	s := e.space
	if dirty {
		s.changed++
	} else {
		s.changed--
	}
	if s.gaps != nil && s.gaps.runs.Len() >= s.changed {
		s.gaps = nil // they never outnumber the dirty rows, so none outlives a bulk write
	}
	switch {
	case s.order == nil:
	case s.changed == 0 && s.Kind.Scored():
		s.order = nil
	case dirty:
		s.order.Set(e.Key, e)
	default:
		s.order.Delete(e.Key)
	}
}

// cache is an LRU list of the entries that may be evicted.
type cache struct {
	head  entry
	bytes int
}

func (c *cache) init() { c.head.newer, c.head.older = &c.head, &c.head }

func (c *cache) oldest() *entry { return c.head.newer }

func (c *cache) add(e *entry) {
	c.remove(e)
	e.newer, e.older = &c.head, c.head.older
	e.newer.older, e.older.newer = e, e
	c.bytes += e.bytes()
}

func (c *cache) remove(e *entry) {
	if e.newer == nil {
		return
	}
	e.newer.older, e.older.newer = e.older, e.newer
	e.newer, e.older = nil, nil
	c.bytes -= e.bytes()
}
