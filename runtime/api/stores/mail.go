package stores

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"moudserver/persist/sessions"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

// A mailbox holds a session's handlers, and the messages that none has processed.
type mailbox struct {
	handlers   []vm.Value
	waiting    []*pendingMessage
	last       int64 // the ID of the newest message fetched
	delivering bool
	waiters    int // tasks that wait for the handlers' work to be stored
}

type pendingMessage struct {
	sessions.Message
	offered   int // to this many handlers
	processed bool
}

func message(t *vm.Thread, st *store) int {
	key, data := checkKey(t, 2), encode(t, t.Arg(3))
	if data == nil {
		t.ArgError(3, "a message cannot be nil")
	}
	err := st.call(t, func(ctx context.Context, saves sessions.Store) error { return saves.Send(ctx, key, data) })
	if s := st.open[key]; s != nil && err == nil && t.CanPause() {
		s.receive(t)
	}
	return t.Return(outcome(err).Value())
}

func onMessage(t *vm.Thread, s *session) int {
	s.mailbox.handlers = append(s.mailbox.handlers, t.CheckFunction(2))
	if t.CanPause() {
		s.receive(t)
	} else {
		s.store.env.Post(s.collectMail)
	}
	return 0
}

func (s *session) collectMail() { s.store.env.Go(s.receive) }

// receive fetches new mail, offers it to the handlers, and waits until their work is stored.
func (s *session) receive(t *vm.Thread) {
	box, env := &s.mailbox, s.store.env
	if len(box.handlers) == 0 || !s.active() {
		return
	}
	// If this task is cancelled or the read fails, another try follows.
	retry := env.After(time.Second, s.collectMail)
	var fetched []sessions.Message
	after := box.last
	if script.Call(t, func(ctx context.Context) (err error) {
		fetched, err = s.Mail(ctx, after)
		return err
	}) != nil {
		return
	}
	for _, m := range fetched {
		if m.ID > box.last {
			box.last, box.waiting = m.ID, append(box.waiting, &pendingMessage{Message: m})
		}
	}
	if s.changing != "" || box.delivering {
		return
	}
	retry.Stop()
	if s.deliver(t) || box.waiters > 0 {
		box.waiters++
		defer func() { box.waiters-- }()
		_ = s.flushChange(t) // what is not stored now is stored later, or delivered again
	}
}

// deliver offers each message to the handlers that have yet to see it, and reports whether one was processed.
func (s *session) deliver(t *vm.Thread) (progress bool) {
	box := &s.mailbox
	box.delivering = true
	defer func() {
		box.delivering = false
		box.waiting = slices.DeleteFunc(box.waiting, func(m *pendingMessage) bool { return m.processed })
	}()
	for _, m := range box.waiting {
		for !m.processed && m.offered < len(box.handlers) && s.active() {
			m.offered++
			s.offer(t, m, box.handlers[m.offered-1])
		}
		progress = progress || m.processed
	}
	return progress
}

func (s *session) offer(t *vm.Thread, m *pendingMessage, handler vm.Value) {
	running, taken := true, false
	defer func() { running = false }()
	processed := vm.NewFunc("processed", func(t *vm.Thread) int {
		if !running {
			t.Errorf("processed must be called before the message's handler returns")
		}
		taken = true
		return 0
	})
	c := newChange(t, "a message handler", s)
	c.parts[0].message = m.ID
	err := c.apply(t, func(t *vm.Thread) bool {
		t.Call(handler, codec.Stored(t, m.Data), processed)
		return taken
	})
	m.processed = taken && err == nil
	if raised, ok := errors.AsType[*vm.Error](err); ok {
		s.store.env.Report(raised)
	} else if err != nil {
		s.store.env.Warn(fmt.Sprintf("a message stays in the queue: %v", err))
	}
}
