package catalog

import (
	"context"
	"sync"
)

// workers are the goroutines of a Backend. Their context ends with stop.
type workers struct {
	ctx    context.Context
	cancel context.CancelFunc
	mu     sync.Mutex
	group  sync.WaitGroup
}

// start runs fn on a goroutine, unless the workers have been stopped.
func (w *workers) start(fn func()) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() != nil {
		return false
	}
	w.group.Go(fn)
	return true
}

func (w *workers) stop() {
	w.mu.Lock()
	w.cancel()
	w.mu.Unlock()
	w.group.Wait()
}
