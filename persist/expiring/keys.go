package expiring

import (
	"crypto/rand"
	"encoding/binary"
	"math"
	"sync/atomic"
	"time"
)

// appendSortable appends eight bytes that sort as the numbers do.
func appendSortable(dst []byte, f float64) []byte {
	bits := math.Float64bits(f + 0)
	if f < 0 {
		return binary.BigEndian.AppendUint64(dst, ^bits)
	}
	return binary.BigEndian.AppendUint64(dst, bits|1<<63)
}

var lastTime atomic.Int64

// uniqueTime returns the time, advanced as needed so that no two are equal.
func uniqueTime(now time.Time) uint64 {
	for {
		last := lastTime.Load()
		if next := max(now.UnixNano(), last+1); lastTime.CompareAndSwap(last, next) {
			return uint64(next)
		}
	}
}

// appendUnique appends n, and then eight bytes that no other server will pick.
func appendUnique(dst []byte, n uint64) []byte {
	var random [8]byte
	_, _ = rand.Read(random[:]) // it never fails
	return append(binary.BigEndian.AppendUint64(dst, n), random[:]...)
}
