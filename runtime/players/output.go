package players

import (
	"slices"

	"moudserver/runtime/wire"
)

// Send passes a frame through the output gate, after all that the seat was sent
// before. With afterPatch, it also follows the changes to the tree so far, and
// so waits for the end of the tick if the player has yet to be sent any.
func (s *Seat) Send(frame []byte, afterPatch bool) {
	if s.ready(frame, afterPatch) {
		s.emit(frame)
	}
}

// ready reports whether a frame may go now. If it may go later, it is held.
func (s *Seat) ready(frame []byte, afterPatch bool) bool {
	switch {
	case s.disconnected || !s.onStage():
		return false
	case s.synced && len(s.held) == 0 && (!afterPatch || !s.hub.stage.Tree.Pending(s.player.audience)):
		return true
	}
	s.held = append(s.held, frame)
	s.awaitFlush()
	return false
}

// emit sends a frame once the writes before it are durable.
func (s *Seat) emit(frame []byte) {
	if !s.disconnected {
		s.hub.host.Out.Do(func() { s.client.Send(frame) })
	}
}

// subscribed reports whether the client holds the tree, and so is sent its patches.
func (s *Seat) subscribed() bool { return s.synced && !s.disconnected }

// awaitFlush lists the seat for the next flush, and makes sure that there is one.
func (s *Seat) awaitFlush() {
	if !s.waiting {
		s.waiting = true
		s.hub.waiting = append(s.hub.waiting, s)
		s.hub.stage.env.Ticker.Request()
	}
}

func (h *Hub) emitAll(clients []Client, frame []byte) {
	h.host.Out.Do(func() {
		for _, client := range clients {
			client.Send(frame)
		}
	})
}

// disconnect closes the connection, after what has been emitted.
func (s *Seat) disconnect(reason string) {
	if !s.disconnected {
		s.disconnected = true
		s.Leave()
		s.hub.host.Out.Do(func() { s.client.Close(reason) })
	}
}

// disconnectIfEvicted closes the connection if the server has ended the seat. The
// held frames go first, with the patch that they wait for.
func (s *Seat) disconnectIfEvicted() {
	if !s.evicted || s.disconnected {
		return
	}
	if len(s.held) > 0 {
		s.hub.flush()
	}
	s.disconnect(s.reason)
}

// sendHeld sends the frames that wait for the end of the tick now, after the patch that they wait for.
func (h *Hub) sendHeld() {
	if slices.ContainsFunc(h.waiting, func(s *Seat) bool { return len(s.held) > 0 }) {
		h.flush()
	}
}

// Broadcast sends every player a frame, after the changes to the tree so far.
// Those in except are left out.
func (s *Stage) Broadcast(frame []byte, except map[*Player]bool) {
	clients := make([]Client, 0, len(s.hub.seats))
	for p := range s.Players() {
		if !except[p] && p.ready(frame, true) {
			clients = append(clients, p.client)
		}
	}
	s.hub.emitAll(clients, frame)
}

// flush sends the changes to the tree, snapshots to those who have none, and
// then the frames that waited for either.
func (h *Hub) flush() {
	if h.stage == nil {
		return
	}
	if !slices.ContainsFunc(h.seats, (*Seat).subscribed) && h.stage.Tree.Skip() {
		h.stage.snapshot = nil
	}
	everyone, private := h.stage.Tree.Flush()
	if len(everyone) > 0 {
		clients := make([]Client, 0, len(h.seats))
		for _, seat := range h.seats {
			if seat.subscribed() {
				clients = append(clients, seat.client)
			}
		}
		h.emitAll(clients, wire.PatchFrame(everyone...))
		h.stage.snapshot = nil
	}
	for _, seat := range h.waiting {
		if !seat.synced && !seat.disconnected {
			seat.synced = true
			seat.emit(h.stage.snapshotFrame())
		}
	}
	for _, patch := range private {
		if p := h.stage.viewers[patch.Audience]; p != nil {
			p.emit(wire.PatchFrame(patch.Runs...))
		}
	}
	for _, seat := range h.waiting {
		for _, frame := range seat.held {
			seat.emit(frame)
		}
		seat.held, seat.waiting = nil, false
	}
	h.waiting = nil
}

// snapshotFrame returns one frame for all who join until the tree next changes.
func (s *Stage) snapshotFrame() []byte {
	if s.snapshot == nil {
		s.snapshot = wire.SnapshotFrame(s.Tree.Snapshot())
	}
	return s.snapshot
}
