package script

import (
	"context"
	"sync"
	"time"

	"moudserver/persist/backend"
)

// An OutputGate holds back whatever would leave the process
// until the writes before it are on disk, so that nobody sees a write that a
// crash then takes back. Its methods are safe for concurrent use.
type OutputGate struct {
	gate backend.Gate

	// Waited, if set before the first use, is told how long each group of
	// outputs was held.
	Waited func(time.Duration)

	mu      sync.Mutex
	queue   []output
	sending bool // some goroutine is running outputs, so new ones queue behind it
}

type output struct {
	mark uint64
	send func()
}

// NewOutputGate returns an OutputGate that asks gate what is on disk.
func NewOutputGate(gate backend.Gate) *OutputGate { return &OutputGate{gate: gate} }

// Do runs send once every write so far is durable: at once if they already
// are, and otherwise on another goroutine. Outputs run one at a time, in
// order. If the writes are never saved, send never runs.
func (o *OutputGate) Do(send func()) {
	o.mu.Lock()
	mark := o.gate.Mark()
	idle := !o.sending
	o.sending = true
	if idle && o.gate.Durable(mark) {
		o.mu.Unlock()
		send()
		o.mu.Lock()
		o.sending = len(o.queue) > 0
	} else {
		o.queue = append(o.queue, output{mark, send})
	}
	if idle && o.sending {
		go o.drain()
	}
	o.mu.Unlock()
}

func (o *OutputGate) drain() {
	var batch []output
	for {
		o.mu.Lock()
		batch, o.queue = o.queue, batch[:0]
		o.sending = len(batch) > 0
		o.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		taken := time.Now()
		for _, out := range batch {
			if !o.gate.Durable(out.mark) {
				if o.gate.Wait(context.Background(), out.mark) != nil {
					return // the writes are lost, so nothing more may leave
				}
				if o.Waited != nil {
					o.Waited(time.Since(taken))
				}
			}
			out.send()
		}
		clear(batch)
	}
}

// Flush waits until every write so far is durable and every output so far has run.
func (o *OutputGate) Flush(ctx context.Context) error {
	if err := o.gate.Wait(ctx, o.gate.Mark()); err != nil {
		return err
	}
	sent := make(chan struct{})
	o.Do(func() { close(sent) })
	select {
	case <-sent:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
