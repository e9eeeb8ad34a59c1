package codec

import "moudserver/runtime/luau/vm"

// A Checkpoint holds a shallow copy of each of a Tracker's tables as it was before
// its first write. So it costs only as much as is written.
type Checkpoint map[*vm.Table]*vm.Table

// BeginCheckpoint must follow a Snapshot, with no write between them. c, which
// other Trackers may share, records the tables written to until EndCheckpoint.
func (tr *Tracker) BeginCheckpoint(c Checkpoint) { tr.checkpoint = c }

// EndCheckpoint leaves later writes out of the Checkpoint.
func (tr *Tracker) EndCheckpoint() { tr.checkpoint = nil }

// record must be called before a write to t. A nil Checkpoint ignores it.
func (c Checkpoint) record(t *vm.Table) {
	if c != nil && c[t] == nil {
		c[t] = t.Clone()
	}
}

// Restore puts the contents back, in the same tables, so that references to them
// stay good. The Checkpoint must have ended.
func (c Checkpoint) Restore() {
	for t, old := range c {
		t.Clear()
		for key, v := range old.All() {
			t.Set(key, v)
		}
	}
}
