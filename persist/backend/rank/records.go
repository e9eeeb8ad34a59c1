package rank

import (
	"encoding/binary"
	"math"

	"moudserver/persist/backend"
)

const (
	chunkRows = 1024

	// A record is a score, a revision and then the bytes of a key.
	revAt = 8
	keyAt = 16
)

// An id names a record by its chunk and its place there. It is never 0.
type id uint32

// A chunk holds up to chunkRows records whose keys have one length.
type chunk struct {
	data   []byte
	leaves []uint32 // the number of each record's leaf; apart from data, so that both can be fetched at once
	stride int
}

func (c *chunk) bytes() int { return cap(c.data) + 4*cap(c.leaves) }

// records holds the rows, in memory that the collector need not scan. It has no
// gaps: the last record of a length takes the place of one that is removed.
type records struct {
	chunks  numbered[chunk]
	byWidth map[int][]uint32 // the chunks for each length of key; all but the last are full
	bytes   int
}

func (r *records) record(row id) []byte {
	c := &r.chunks.items[row/chunkRows]
	start := int(row%chunkRows) * c.stride
	return c.data[start : start+c.stride]
}

// width returns the length of a record's key.
func (r *records) width(row id) int { return r.chunks.items[row/chunkRows].stride - keyAt }

// key returns bytes that are valid until a record is removed.
func (r *records) key(row id) []byte { return r.record(row)[keyAt:] }

func (r *records) score(row id) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(r.record(row)))
}

func (r *records) rev(row id) backend.Rev {
	return backend.Rev(binary.LittleEndian.Uint64(r.record(row)[revAt:]))
}

func (r *records) leaf(row id) *uint32 { return &r.chunks.items[row/chunkRows].leaves[row%chunkRows] }

func (r *records) set(row id, score float64, rev backend.Rev) {
	record := r.record(row)
	binary.LittleEndian.PutUint64(record, math.Float64bits(score))
	binary.LittleEndian.PutUint64(record[revAt:], uint64(rev))
}

func (r *records) add(key string, score float64, rev backend.Rev) id {
	numbers := r.byWidth[len(key)]
	if len(numbers) == 0 || len(r.chunks.items[numbers[len(numbers)-1]].leaves) == chunkRows {
		fresh := chunk{stride: keyAt + len(key)}
		if len(numbers) > 0 {
			fresh.data, fresh.leaves = make([]byte, 0, chunkRows*fresh.stride), make([]uint32, 0, chunkRows)
		}
		r.bytes += fresh.bytes()
		numbers = append(numbers, r.chunks.add(fresh))
		r.byWidth[len(key)] = numbers
	}
	number := numbers[len(numbers)-1]
	c := &r.chunks.items[number]
	row := id(number)*chunkRows + id(len(c.leaves))
	r.bytes -= c.bytes()
	c.data, c.leaves = append(append(c.data, make([]byte, keyAt)...), key...), append(c.leaves, 0)
	r.bytes += c.bytes()
	r.set(row, score, rev)
	return row
}

// remove drops a record, and returns the id of the one that took its place, as it
// was before. That is row itself if none did.
func (r *records) remove(row id) (moved id) {
	width := r.width(row)
	numbers := r.byWidth[width]
	number := numbers[len(numbers)-1]
	c := &r.chunks.items[number]
	left := len(c.leaves) - 1
	moved = id(number)*chunkRows + id(left)
	copy(r.record(row), r.record(moved))
	*r.leaf(row) = c.leaves[left]
	c.data, c.leaves = c.data[:left*c.stride], c.leaves[:left]
	if left == 0 {
		r.bytes -= c.bytes()
		r.chunks.remove(number)
		r.byWidth[width] = numbers[:len(numbers)-1]
	}
	return moved
}

// numbered gives each of its items a number above 0, and uses the numbers again.
type numbered[T any] struct {
	items []T
	free  []uint32
}

func (n *numbered[T]) add(item T) uint32 {
	if last := len(n.free) - 1; last >= 0 {
		number := n.free[last]
		n.items[number], n.free = item, n.free[:last]
		return number
	}
	if n.items == nil {
		n.items = make([]T, 1, 2)
	}
	n.items = append(n.items, item)
	return uint32(len(n.items) - 1)
}

func (n *numbered[T]) remove(number uint32) {
	clear(n.items[number : number+1])
	n.free = append(n.free, number)
}
