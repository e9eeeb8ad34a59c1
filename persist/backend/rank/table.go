package rank

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// shards is how many parts a table has. Each is resized by itself, which takes
// under a millisecond at ten million rows.
const shards = 256

// A table finds the record of a key, by open addressing.
type table struct {
	seed   maphash.Seed
	shards [shards]shard
	bytes  int
}

type shard struct {
	slots []slot // a power of two of them, from an eighth to three quarters in use
	used  int
}

const (
	slotBytes = 8
	minSlots  = 4
)

// A slot has enough of its key's hash to be moved without a look at the record.
type slot struct {
	hash uint32
	row  id // 0 if the slot is free
}

// A probe is where a key is in the table, or would be added.
type probe struct {
	shard *shard
	hash  uint32
	at    uint32
}

func (t *table) home(hash uint64) probe {
	s := &t.shards[hash>>32%shards]
	return probe{s, uint32(hash), uint32(hash) & s.mask()}
}

func (s *shard) mask() uint32 { return uint32(len(s.slots) - 1) }

// find returns the record of a key, or 0.
func (t *table) find(key string, records *records) (id, probe) {
	p := t.home(maphash.String(t.seed, key))
	for slots := p.shard.slots; len(slots) > 0 && slots[p.at].row != 0; p.at = (p.at + 1) & p.shard.mask() {
		if s := slots[p.at]; s.hash == p.hash && string(records.key(s.row)) == key {
			return s.row, p
		}
	}
	return 0, p
}

// renumber gives the record of a key a new id.
func (t *table) renumber(key []byte, from, to id) {
	p := t.home(maphash.Bytes(t.seed, key))
	for p.shard.slots[p.at].row != from {
		p.at = (p.at + 1) & p.shard.mask()
	}
	p.shard.slots[p.at].row = to
}

// add stores a record where find did not find its key.
func (t *table) add(p probe, row id) {
	s := p.shard
	if s.used++; 4*s.used > 3*len(s.slots) {
		t.resize(s, max(2*len(s.slots), minSlots))
	}
	s.place(slot{p.hash, row})
}

// fill adds records to an empty table.
func (t *table) fill(rows []id, records *records) {
	if each := len(rows) / shards; each > minSlots {
		for i := range t.shards {
			t.resize(&t.shards[i], 1<<bits.Len(uint(each*4/3)))
		}
	}
	// With the hashes worked out first, the cache misses on the slots overlap.
	var probes [256]probe
	for batch := range slices.Chunk(rows, len(probes)) {
		for i, row := range batch {
			probes[i] = t.home(maphash.Bytes(t.seed, records.key(row)))
		}
		for i, row := range batch {
			t.add(probes[i], row)
		}
	}
}

func (s *shard) place(item slot) {
	at := item.hash & s.mask()
	for s.slots[at].row != 0 {
		at = (at + 1) & s.mask()
	}
	s.slots[at] = item
}

// remove frees a slot, and moves back those that had been pushed past it.
func (t *table) remove(p probe) {
	s, free, mask := p.shard, p.at, p.shard.mask()
	for at := (free + 1) & mask; s.slots[at].row != 0; at = (at + 1) & mask {
		if pushed := (at - s.slots[at].hash) & mask; pushed >= (at-free)&mask {
			s.slots[free], free = s.slots[at], at
		}
	}
	s.slots[free] = slot{}
	if s.used--; 8*s.used < len(s.slots) && len(s.slots) > minSlots {
		t.resize(s, len(s.slots)/2)
	}
}

func (t *table) resize(s *shard, size int) {
	old := s.slots
	s.slots = make([]slot, size)
	t.bytes += slotBytes * (size - len(old))
	for _, item := range old {
		if item.row != 0 {
			s.place(item)
		}
	}
}
