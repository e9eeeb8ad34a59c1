package backend

import (
	"slices"
	"sync"
)

// Followers gives a backend its Follow method. The zero value is ready, and it is
// safe for concurrent use.
type Followers struct {
	delivering sync.Mutex // keeps notices one at a time

	mu   sync.Mutex
	list []*func(Notice) // replaced, never changed
}

// Follow implements Backend.
func (f *Followers) Follow(fn func(Notice)) (stop func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.list = append(slices.Clip(f.list), &fn)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.list = slices.DeleteFunc(slices.Clone(f.list), func(other *func(Notice)) bool { return other == &fn })
	}
}

// Deliver calls every follower with the notice.
func (f *Followers) Deliver(notice Notice) {
	f.delivering.Lock()
	defer f.delivering.Unlock()
	f.mu.Lock()
	list := f.list
	f.mu.Unlock()
	for _, fn := range list {
		(*fn)(notice)
	}
}
