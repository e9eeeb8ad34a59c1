package conformance

import (
	"sync/atomic"
	"time"
)

// A Clock moves only when it is told to. The zero Clock shows Monday 2024-01-01
// 00:00 UTC. It is safe for concurrent use.
type Clock struct{ elapsed atomic.Int64 }

// Now returns the clock's time.
func (c *Clock) Now() time.Time {
	return time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(c.elapsed.Load()))
}

// Advance moves the clock forward.
func (c *Clock) Advance(d time.Duration) { c.elapsed.Add(int64(d)) }
