package journal

import (
	"time"

	"moudserver/persist/backend"
)

const (
	sweepEvery = 10 * time.Second
	// evictEvery is how long, at least, an index outlives its last use.
	evictEvery = 10 * time.Minute
)

// sweepLoop frees the memory of expired rows and unused indexes until the backend closes.
func (b *Backend) sweepLoop() {
	sweeps, evictions := time.Tick(sweepEvery), time.Tick(evictEvery)
	for {
		select {
		case <-b.life.Done():
			return
		case <-sweeps:
			b.sweepAll()
		case <-evictions:
			b.evictIndexes()
		}
	}
}

func (b *Backend) sweepAll() {
	for b.sweep() {
	}
}

// sweep removes some expired rows, and reports whether there may be more.
func (b *Backend) sweep() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for range 256 {
		e, ok := b.expiring.Min()
		if !ok || !b.expire(e) {
			return false
		}
		b.release(e)
	}
	return true
}

func expiresSooner(a, b *entry) bool {
	if a.expires != b.expires {
		return a.expires < b.expires
	}
	return a.space.Ref(a.Key).Compare(b.space.Ref(b.Key)) < 0
}

func (b *Backend) expired(e *entry) bool {
	return e.expires != 0 && e.expires <= b.options.Now().UnixNano()
}

// expire empties an entry whose time has passed, and reports whether it did. It needs b.mu.
func (b *Backend) expire(e *entry) bool {
	if !b.expired(e) {
		return false
	}
	e.update(backend.Row{})
	b.setLifetime(e, 0)
	return true
}

// setLifetime has an entry expire after ttl, or never if that is 0. It needs b.mu.
func (b *Backend) setLifetime(e *entry, ttl time.Duration) {
	if e.expires != 0 {
		b.expiring.Delete(e)
		e.expires = 0
	}
	if ttl != 0 && e.Exists() {
		e.expires = b.options.Now().Add(ttl).UnixNano()
		b.expiring.Set(e)
	}
}
