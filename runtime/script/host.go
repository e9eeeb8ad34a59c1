package script

import (
	"context"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"moudserver/persist"
)

// A Host is what scripts run on. It outlives reloads.
type Host struct {
	Loop   *Loop
	DB     *persist.DB
	Out    *OutputGate
	Log    *slog.Logger // the server's own log, which does not wait for the output gate
	Stdout io.Writer

	// Ticked, if set, is told how late each tick began and how long it ran.
	Ticked func(late, took time.Duration)
	// Failures counts the errors that have ended tasks. Any goroutine may read it.
	Failures atomic.Uint64

	held     atomic.Int64 // bytes of text behind the output gate
	dropping bool

	errorsSince time.Duration // when the present second of error reports began
	errors      int           // how many it has had
}

const (
	maxHeldText     = 32 << 20
	heldTextCost    = 64 // of a queued line, beside its text
	errorsPerSecond = 50
)

// Print writes text to standard output, behind the output gate.
func (h *Host) Print(text string) {
	h.emit(len(text), func() { _, _ = io.WriteString(h.Stdout, text) }) // a closed output is no reason to stop a game
}

// Warn logs a script's warning, behind the output gate.
func (h *Host) Warn(text string) {
	h.emit(len(text), func() { h.Log.Warn(text) })
}

// Fail logs an error that ended a task, behind the output gate. A flood of
// errors is cut short.
func (h *Host) Fail(text string) {
	h.Failures.Add(1)
	if now := h.Loop.Elapsed(); now-h.errorsSince >= time.Second {
		h.errorsSince, h.errors = now, 0
	}
	switch h.errors++; {
	case h.errors <= errorsPerSecond:
		h.emit(len(text), func() { h.Log.Error(text) })
	case h.errors == errorsPerSecond+1:
		h.Warn("too many script errors: the rest of this second's are not shown")
	}
}

// emit queues text for output. When too much is queued the script thread waits
// for the gate, and if the gate stays shut, text is dropped until it opens.
func (h *Host) emit(size int, send func()) {
	if h.held.Load() < maxHeldText {
		h.dropping = false
	} else if h.dropping = h.dropping || !h.awaitOutput(); h.dropping {
		return
	}
	cost := int64(size + heldTextCost)
	h.held.Add(cost)
	h.Out.Do(func() {
		send()
		h.held.Add(-cost)
	})
}

func (h *Host) awaitOutput() bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if gate := h.DB.Gate(); gate.Wait(ctx, gate.Mark()) != nil {
		h.Log.Warn("script output is being dropped: too much of it waits for writes that are not on disk")
		return false
	}
	return h.Out.Flush(context.Background()) == nil
}
