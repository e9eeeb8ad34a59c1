package players

import (
	"sync"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/tree"
	"moudserver/runtime/wire"
)

// A seat's backlog holds at most this many messages, or one more than this many bytes.
const (
	maxBacklog      = 256
	maxBacklogBytes = 256 << 10
)

// A Seat is one connection of a player.
type Seat struct {
	Identity
	// Travelling is set while a teleport looks for a seat elsewhere.
	Travelling bool
	// Object is the Player as scripts hold it: one value for as long as the seat lasts.
	Object vm.Value

	hub    *Hub
	client Client
	run    func() // advance, allocated once

	mu      sync.Mutex
	room    sync.Cond // signalled when the backlog shrinks, or the seat ends
	backlog []wire.Message
	next    int // the first of backlog that has not been handled
	bytes   int
	awake   bool // advance will run without another Post
	ended   bool // no more messages are taken

	player    *Player   // on the latest stage that the seat has entered
	heading   tree.Vec3 // the direction of the last move
	heir      *Seat     // the connection that replaces this one
	dismissed bool      // the server, and not the client, ended the connection
	reason    string    // and why
	hungUp    bool
	synced    bool     // the client has this stage's snapshot
	held      [][]byte // frames that must follow the next patch
	waiting   bool     // in Hub.waiting
}

func newSeat(h *Hub, who Identity, client Client) *Seat {
	s := &Seat{Identity: who, hub: h, client: client}
	s.run, s.room.L = s.advance, &s.mu
	return s
}

// Deliver hands the world a message from the client. It blocks while the seat's
// backlog is full, so it is called off the script thread unless that is empty.
func (s *Seat) Deliver(m wire.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.ended && (len(s.backlog)-s.next >= maxBacklog || s.bytes > maxBacklogBytes) {
		s.room.Wait()
	}
	if s.ended {
		return
	}
	if s.next > 0 && len(s.backlog) == cap(s.backlog) {
		kept := copy(s.backlog, s.backlog[s.next:])
		clear(s.backlog[kept:])
		s.backlog, s.next = s.backlog[:kept], 0
	}
	s.backlog = append(s.backlog, m)
	s.bytes += len(m.Args) + len(m.Text)
	s.wakeLocked()
}

// Leave says that the client has gone. The messages that it sent are still
// handled. Any goroutine may call it, more than once.
func (s *Seat) Leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	s.room.Broadcast()
	s.hub.host.Loop.Post(s.run)
}

// end is Leave on the server's behalf. The client is told the first reason given.
func (s *Seat) end(reason string) {
	if !s.Gone() {
		s.dismissed, s.reason = true, reason
	}
	s.Leave()
}

// Gone reports whether the connection has ended, or is about to.
func (s *Seat) Gone() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ended
}

// Kick disconnects the player, and drops the messages that have yet to be handled.
func (s *Seat) Kick(reason string) {
	s.end(reason)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backlog, s.next, s.bytes = nil, 0, 0
}

// Dismiss sends a last frame, and disconnects the player without blame.
func (s *Seat) Dismiss(frame []byte) {
	s.Send(frame, false)
	s.Kick("")
}

// Ping returns the round trip to the client in seconds.
func (s *Seat) Ping() float64 { return s.client.Ping().Seconds() }

// wake has advance run again.
func (s *Seat) wake() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.awake = false
	s.wakeLocked()
}

func (s *Seat) wakeLocked() {
	if !s.awake {
		s.awake = true
		s.hub.host.Loop.Post(s.run)
	}
}

// take returns the next message. With none, it reports whether any can still come.
func (s *Seat) take() (m wire.Message, ok, ended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == len(s.backlog) {
		s.awake = false
		return m, false, s.ended
	}
	m, s.backlog[s.next] = s.backlog[s.next], wire.Message{}
	s.next++
	s.bytes -= len(m.Args) + len(m.Text)
	s.room.Signal()
	return m, true, false
}

// Player returns the seat's player on the latest stage that it has entered.
func (s *Seat) Player() *Player { return s.player }

// advance gives the scripts the seat's next events. Whatever stops it has it run
// again later.
func (s *Seat) advance() {
	h := s.hub
	if h.byID[s.ID] != s {
		return
	}
	s.seeOff()
	switch {
	case h.running:
		if !s.onStage() {
			h.stage.enter(s)
		}
		h.stage.env.InGroup(&s.player.lane, s.player.takeTurn)
	case s.player == nil && s.Gone(): // no script ever met the player
		h.remove(s)
	}
}

func (s *Seat) onStage() bool { return s.player != nil && !s.player.left }

// turnAwayHeir disconnects the connection that waits for this seat, if one does.
func (s *Seat) turnAwayHeir(reason string) {
	if s.heir != nil {
		s.heir.hangUp(reason)
		s.heir = nil
	}
}
