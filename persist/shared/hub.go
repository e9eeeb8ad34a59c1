// Package shared keeps values that no server owns, such as a guild's bank. Any
// server may write any key: each write is a transaction that runs the store's
// rules and guards against the newest stored value, and runs again on conflict.
//
// Everything here is safe for concurrent use, but for a Tx. The functions that a
// caller supplies run only inside a Request's Run, a Snapshot's At, and Deliver,
// so a caller with a single script thread can keep them all on it.
package shared

import (
	"context"
	"sync"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// topic begins the topic of a notice whose payload is a key that has changed.
const topic = "shared/"

// A Hub holds the shared stores of one server, and the changes queued for their observers.
type Hub struct {
	db       *persist.DB
	wake     func()
	life     context.Context
	stop     context.CancelFunc
	unfollow func()

	mu      sync.Mutex // also guards the caches of the stores
	stores  map[string][]*Store
	ops     map[string]*Op
	pending []func()
	cached  int // bytes in all caches
}

// NewHub returns a hub over db. It calls wake, which must not block, from any
// goroutine when Deliver has work to do.
func NewHub(db *persist.DB, wake func()) *Hub {
	h := &Hub{db: db, wake: wake, stores: map[string][]*Store{}, ops: map[string]*Op{}}
	h.life, h.stop = context.WithCancel(context.Background())
	h.unfollow = db.Backend().Follow(h.onNotice)
	return h
}

// Close stops listening to other servers.
func (h *Hub) Close() {
	h.unfollow()
	h.stop()
}

// Deliver calls observers with the changes so far, in order, and passes on
// reports. An observer may call it again, but two goroutines may not at once.
func (h *Hub) Deliver() {
	for {
		h.mu.Lock()
		if len(h.pending) == 0 {
			h.pending = nil
			h.mu.Unlock()
			return
		}
		next := h.pending[0]
		h.pending = h.pending[1:]
		h.mu.Unlock()
		next()
	}
}

// Pending reports whether Deliver has work to do.
func (h *Hub) Pending() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.pending) > 0
}

// enqueue leaves fn for Deliver. It needs h.mu.
func (h *Hub) enqueue(fn func()) {
	if h.pending = append(h.pending, fn); len(h.pending) == 1 {
		h.wake()
	}
}

// onNotice invalidates the key that another server wrote, or every key if notices were lost.
func (h *Hub) onNotice(notice backend.Notice) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if notice.Topic != "" {
		for _, s := range h.stores[notice.Topic] {
			s.cache[string(notice.Payload)].invalidate()
		}
		return
	}
	for _, stores := range h.stores {
		for _, s := range stores {
			for _, e := range s.cache {
				e.invalidate()
			}
		}
	}
}
