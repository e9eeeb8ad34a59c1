package gateway

import (
	"context"
	"sync"
	"time"
)

// checksPerTimeout is how many pings a silent client is sent before it is dropped.
const checksPerTimeout = 3

// A watchdog pings a client, and drops it once it has been silent for too long.
type watchdog struct {
	conn   *conn
	period time.Duration

	mu     sync.Mutex
	timer  *time.Timer // nil once stopped
	silent int         // checks in a row that found no activity
}

func (c *conn) startWatchdog() *watchdog {
	w := &watchdog{conn: c, period: time.Duration(c.limits.IdleSeconds) * time.Second / checksPerTimeout}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(0, w.check)
	return w
}

func (w *watchdog) check() {
	if !w.rearm() {
		w.conn.drop()
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), w.period*checksPerTimeout)
	defer cancel()
	if sent := time.Now(); w.conn.ws.Ping(ctx) == nil {
		w.conn.roundTrip.Store(int64(time.Since(sent)))
	}
}

// rearm schedules the next check, unless it finds that the client has timed out.
func (w *watchdog) rearm() (alive bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.silent++; w.conn.active.Swap(false) || w.conn.delivering.Load() {
		w.silent = 0
	}
	alive = w.silent < checksPerTimeout
	if alive && w.timer != nil {
		w.timer.Reset(w.period)
	}
	return alive
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer.Stop()
	w.timer = nil
}
