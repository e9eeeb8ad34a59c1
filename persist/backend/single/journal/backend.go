// Package journal is the backend of a lone server. It holds the logic, and its
// neighbour sqlite is the Disk beneath it.
//
// A commit changes memory and returns (commit.go). One writer then appends the
// commits to the disk's journal, in order and in groups (writer.go), which opens
// the gate, and later folds them into the disk's tables (fold.go).
package journal

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"moudserver/persist/backend"

	"github.com/tidwall/btree"
)

// ErrClosed is returned by calls made after Close.
var ErrClosed = errors.New("the database is closed")

// bounds are the sizes, in bytes, and the times that pace a Backend.
type bounds struct {
	cache   int // rows kept only for reading
	queue   int // changes that are not yet durable
	dirty   int // changed rows that are not yet folded; a fold begins at half
	journal int // changes in the journal; a fold begins at a third
	step    int // rows folded in one transaction

	linger time.Duration // how long a group gathers while nobody waits for it
	idle   time.Duration // the time without writes after which a fold begins
	stale  time.Duration // the longest time between folds under steady writing
	retry  time.Duration // the pause after a failure
}

var defaultBounds = bounds{
	cache: 64 << 20, queue: 4 << 20, dirty: 128 << 20, journal: 576 << 20, step: 128 << 10,
	linger: 10 * time.Millisecond, idle: 250 * time.Millisecond, stale: 5 * time.Second, retry: 250 * time.Millisecond,
}

// Backend implements backend.Backend, backend.Gate and backend.Monitor.
type Backend struct {
	backend.CommitMeter
	backend.Followers

	source  Source  // nil when there is only memory
	writer  *writer // nil when nothing is saved
	options backend.Options
	bounds  bounds

	life       context.Context // ends when Close begins
	stop       context.CancelFunc
	background sync.WaitGroup

	accepted atomic.Uint64 // the revision of the last commit that must reach the disk
	durable  atomic.Uint64 // the revision of the last one that has

	mu       sync.Mutex
	spaces   map[backend.Space]*space
	rev      backend.Rev
	cache    cache
	expiring *btree.BTreeG[*entry] // volatile rows with a lifetime, soonest first
	bulk     *bulk                 // the bulk write under way, or nil
	bulks    int                   // how many have been stored
	closed   bool
}

// Open returns a backend that saves to disk, and closes it when it is closed
// itself. What the journal holds is in force at once, and is folded later.
func Open(disk Disk, options backend.Options) (*Backend, error) {
	return open(disk, options, defaultBounds)
}

func open(disk Disk, options backend.Options, bounds bounds) (*Backend, error) {
	b := newBackend(disk, options, bounds)
	w := &writer{Backend: b, disk: disk, wake: make(chan struct{}, 1), foldState: foldState{number: 1}}
	b.writer = w
	rev, err := disk.Replay(func(last backend.Rev, changes []Change) {
		b.Restore(changes)
		w.takeGroup(last)
		w.markDurable()
	})
	if err != nil {
		b.stop()
		return nil, err
	}
	b.rev = rev
	b.accepted.Store(b.durable.Load())
	b.background.Go(w.run)
	return b, nil
}

// Memory returns a backend that saves nothing.
func Memory(options backend.Options) *Backend {
	return newBackend(nil, options, defaultBounds)
}

// Scratch returns a backend that reads from source and keeps its own changes in
// memory. It sees none of the source's volatile rows, and closes the source.
func Scratch(source Source, options backend.Options) *Backend {
	b := newBackend(source, options, defaultBounds)
	b.rev = 1 << 62 // beyond any revision of the source
	return b
}

func newBackend(source Source, options backend.Options, bounds bounds) *Backend {
	b := &Backend{
		source:   source,
		options:  options.WithDefaults(),
		bounds:   bounds,
		spaces:   make(map[backend.Space]*space),
		expiring: btree.NewBTreeGOptions(expiresSooner, btree.Options{NoLocks: true}),
	}
	b.cache.init()
	b.life, b.stop = context.WithCancel(context.Background())
	b.background.Go(b.sweepLoop)
	return b
}

// Stats implements backend.Monitor.
func (b *Backend) Stats() backend.Stats {
	b.mu.Lock()
	defer b.mu.Unlock()
	stats := backend.Stats{Commits: b.Commits(), CacheBytes: b.cache.bytes, HeapBytes: b.cache.bytes}
	for _, s := range b.spaces {
		stats.HeapBytes += s.rankBytes()
	}
	if w := b.writer; w != nil {
		stats.QueueBytes, stats.BacklogBytes, stats.Failure = w.queueBytes+w.group.bytes, w.journalBytes, w.failure
		stats.HeapBytes += w.dirtyBytes
	}
	return stats
}

// Close implements backend.Backend.
func (b *Backend) Close() error {
	b.mu.Lock()
	closed := b.closed
	b.closed = true
	b.mu.Unlock()
	if closed {
		return nil
	}
	b.stop()
	b.background.Wait()
	var err error
	if b.writer != nil {
		err = b.writer.close()
	}
	if b.source != nil {
		err = errors.Join(err, b.source.Close())
	}
	return err
}

// Notify implements backend.Backend. Followers are called before it returns.
func (b *Backend) Notify(_ context.Context, notice backend.Notice) error {
	b.Deliver(notice)
	return nil
}

// unlocked runs fn without b.mu, which the caller holds.
func (b *Backend) unlocked(fn func()) {
	b.mu.Unlock()
	defer b.mu.Lock()
	fn()
}
