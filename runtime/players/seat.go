package players

import (
	"sync"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/tree"
	"moudserver/runtime/wire"
)

// A Seat is one connection of a player.
type Seat struct {
	Identity
	// Teleporting is set while a teleport reserves a seat elsewhere.
	Teleporting bool
	// Object is the Player as scripts hold it: one value for as long as the seat lasts.
	Object vm.Value

	hub    *Hub
	client Client
	run    func() // dispatch, allocated once

	mu        sync.Mutex // guards this group
	notFull   sync.Cond  // signalled when the backlog shrinks, or the seat ends
	backlog   []wire.Message
	next      int // the first of backlog that has not been handled
	bytes     int
	scheduled bool // dispatch will run without another Post
	ended     bool // no more messages are taken

	player       *Player   // on the latest stage that the seat has entered
	heading      tree.Vec3 // the direction of the last move
	replacement  *Seat     // a newer connection of the player, which waits for this one to leave
	evicted      bool      // the server, and not the client, ended the seat
	reason       string    // and why
	disconnected bool      // the client's Close has been queued
	synced       bool      // the client has this stage's snapshot
	held         [][]byte  // frames that must follow the next patch
	waiting      bool      // in Hub.waiting
}

func newSeat(h *Hub, who Identity, client Client) *Seat {
	s := &Seat{Identity: who, hub: h, client: client}
	s.run, s.notFull.L = s.dispatch, &s.mu
	return s
}

// Player returns the seat's player on the latest stage that it has entered.
func (s *Seat) Player() *Player { return s.player }

func (s *Seat) onStage() bool { return s.player != nil && !s.player.left }

// Ping returns the round trip to the client in seconds.
func (s *Seat) Ping() float64 { return s.client.Ping().Seconds() }

// Leave says that the client has gone. The messages that it sent are still
// handled. Any goroutine may call it, more than once.
func (s *Seat) Leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	s.notFull.Broadcast()
	s.hub.host.Loop.Post(s.run)
}

// Gone reports whether the connection has ended, or is about to.
func (s *Seat) Gone() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ended
}

// evict is Leave on the server's behalf. The client is told the first reason given.
func (s *Seat) evict(reason string) {
	if !s.Gone() {
		s.evicted, s.reason = true, reason
	}
	s.Leave()
}

// Kick disconnects the player, and drops the messages that have yet to be handled.
// With no reason, the client may connect again.
func (s *Seat) Kick(reason string) {
	s.evict(reason)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backlog, s.next, s.bytes = nil, 0, 0
}

// kickable reports whether Hub.Kick would still change anything.
func (s *Seat) kickable() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.ended || s.next < len(s.backlog) || s.replacement != nil
}

// rejectReplacement disconnects the connection that waits for this seat, if one does.
func (s *Seat) rejectReplacement(reason string) {
	if s.replacement != nil {
		s.replacement.disconnect(reason)
		s.replacement = nil
	}
}
