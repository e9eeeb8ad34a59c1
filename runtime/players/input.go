package players

import (
	"errors"
	"fmt"
	"slices"

	"moudserver/runtime/script"
	"moudserver/runtime/tree"
	"moudserver/runtime/wire"
)

const (
	// A seat's backlog holds at most this many messages, or one more than this many bytes.
	maxBacklog      = 256
	maxBacklogBytes = 256 << 10

	// batchSize is how many of one player's events run before the loop serves others.
	batchSize = 16
)

// Deliver queues a message from the client for the script thread. It blocks while the
// seat's backlog is full, so it is called off the script thread unless that is empty.
func (s *Seat) Deliver(m wire.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.ended && (len(s.backlog)-s.next >= maxBacklog || s.bytes > maxBacklogBytes) {
		s.notFull.Wait()
	}
	if s.ended {
		return
	}
	if s.next > 0 && len(s.backlog) == cap(s.backlog) {
		s.backlog, s.next = slices.Delete(s.backlog, 0, s.next), 0
	}
	s.backlog = append(s.backlog, m)
	s.bytes += len(m.Args) + len(m.Text)
	if !s.scheduled {
		s.scheduled = true
		s.hub.host.Loop.Post(s.run)
	}
}

// schedule has the loop call dispatch.
func (s *Seat) schedule() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scheduled = true
	s.hub.host.Loop.Post(s.run)
}

// dispatch gives the scripts the seat's next events. If it leaves some waiting,
// the end of whatever blocked them calls it again.
func (s *Seat) dispatch() {
	h := s.hub
	if h.byID[s.ID] != s {
		return
	}
	s.disconnectIfEvicted()
	switch {
	case h.running:
		if !s.onStage() {
			h.stage.enter(s)
		}
		h.stage.env.InGroup(&s.player.tasks, s.player.runBatch)
	case s.player == nil && s.Gone(): // joined never fired, so leaving need not
		h.remove(s)
	}
}

// runBatch runs the player's events in order, until there is none, a handler
// waits on a store, or the batch is full. After the last come the leaving handlers.
func (p *Player) runBatch() {
	for range batchSize {
		if p.mustWait() {
			return
		}
		if len(p.queue) > 0 {
			p.queue[0]() // it stays queued meanwhile, so that the events it causes come after it
			p.queue = slices.Delete(p.queue, 0, 1)
			continue
		}
		m, ok, ended := p.dequeue()
		switch {
		case ok:
			p.handle(m)
		case !ended:
			return
		case p.leaving == nil:
			p.stage.leaversDone()
			p.leaving = &script.Group{OnProgress: p.resume}
			p.stage.leavers = append(p.stage.leavers, p.leaving)
			p.stage.env.InGroup(p.leaving, func() { p.stage.scripts.Leaving(p) })
		default:
			p.disconnectIfEvicted()
			p.exit()
			p.hub.remove(p.Seat)
			return
		}
	}
	p.schedule()
}

// dequeue returns the next message. With none, it reports whether the seat has ended.
func (s *Seat) dequeue() (m wire.Message, ok, ended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == len(s.backlog) {
		s.scheduled = false
		return m, false, s.ended
	}
	m, s.backlog[s.next] = s.backlog[s.next], wire.Message{}
	s.next++
	s.bytes -= len(m.Args) + len(m.Text)
	s.notFull.Signal()
	return m, true, false
}

// handle checks a message against what the player can see, and passes it to the scripts.
func (p *Player) handle(m wire.Message) {
	if m.Kind == wire.Move {
		p.steer(tree.Vec3{X: m.X, Z: m.Z})
		return
	}
	target, err := p.stage.Tree.Lookup(tree.ID(m.ID), p.audience)
	switch {
	case err != nil:
	case target != nil && target.Class() != targetClasses[m.Kind]:
		err = errors.New("it names a " + target.Class().Name)
	case target != nil && p.CanUse(target):
		err = p.stage.scripts.Request(p, target, m)
	case m.Kind == wire.Invoke: // the server removed or hid the target while the message was on its way
		p.Send(wire.FailureFrame(m.Call, "that RemoteFunction no longer exists"), false)
	}
	if err != nil {
		p.hub.host.Log.Warn("kicked a client that broke the protocol", "player", p.ID, "frame", m.Kind, "error", err)
		p.Kick(fmt.Sprintf("Your %s frame was refused: %v.", m.Kind, err))
	}
}

var targetClasses = map[wire.Kind]*tree.Class{
	wire.Fire: tree.Remote, wire.Invoke: tree.RemoteFunction, wire.Click: tree.TextButton, wire.Submit: tree.TextBox,
}

// CanUse reports whether the player is sent a remote or widget and, if it is a
// widget, can see it and act on it.
func (p *Player) CanUse(target *tree.Instance) bool {
	switch {
	case !target.VisibleTo(p.audience):
		return false
	case target.Class() == tree.TextBox:
		return target.Shown() && target.Flag(tree.PropTextEditable)
	}
	return target.Class() != tree.TextButton || target.Shown()
}

// RunInOrder runs an event that the server raised for the player, such as a touch:
// at once, unless earlier ones wait.
func (p *Player) RunInOrder(event func()) {
	if !p.left && (len(p.queue) > 0 || p.mustWait()) {
		p.queue = append(p.queue, event)
		return
	}
	p.stage.env.InGroup(&p.tasks, event)
}

// mustWait reports whether one of the player's handlers waits on a store. If so,
// resume schedules the seat once that handler has continued.
func (p *Player) mustWait() bool {
	storing := p.tasks.InStoreCall() || p.leaving != nil && p.leaving.InStoreCall()
	p.stalled = p.stalled || storing
	return storing
}

func (p *Player) resume() {
	if p.stalled {
		p.stalled = false
		p.schedule()
	}
}
