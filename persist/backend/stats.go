package backend

import (
	"sync/atomic"
	"time"
)

// Stats describe the state of a DB's writes.
type Stats struct {
	Commits      uint64 // durable commits so far; on a lone server, one for each group
	QueueBytes   int    // accepted and not yet on disk
	BacklogBytes int    // in the journal, and not yet folded into the tables
	CacheBytes   int    // rows kept in memory for reading
	HeapBytes    int    // roughly what all copies of stored rows take in memory, ranks included
	Failure      error  // why writes fail at present, or nil
}

// A Monitor reports on commits. A backend that groups them itself implements it.
type Monitor interface {
	Stats() Stats
	// ObserveCommits has fn called with the duration of each durable commit, in
	// place of any earlier function. fn must not block.
	ObserveCommits(fn func(time.Duration))
}

// A CommitMeter is the counting half of a Monitor. It is safe for concurrent use.
type CommitMeter struct {
	count    atomic.Uint64
	observer atomic.Pointer[func(time.Duration)]
}

// ObserveCommits implements Monitor.
func (m *CommitMeter) ObserveCommits(fn func(time.Duration)) { m.observer.Store(&fn) }

// Committed records a commit that began at start.
func (m *CommitMeter) Committed(start time.Time) {
	m.count.Add(1)
	if fn := m.observer.Load(); fn != nil {
		(*fn)(time.Since(start))
	}
}

// Commits returns how many commits have been recorded.
func (m *CommitMeter) Commits() uint64 { return m.count.Load() }
