package players

import (
	"errors"
	"fmt"
	"slices"

	"moudserver/runtime/script"
	"moudserver/runtime/tree"
	"moudserver/runtime/wire"
)

// turn is how many of one player's events are handled before others get a go.
const turn = 16

// A Player is a seat on one stage.
type Player struct {
	*Seat
	// Calls counts the player's invocations that wait for an answer.
	Calls int

	stage   *Stage
	serial  int
	lane    script.Group  // the tasks that the player's events have started
	queue   []func()      // events that come before the next message
	leaving *script.Group // the leaving handlers, once they have begun
	stalled bool          // events wait for a store call of either lane
	left    bool

	audience *tree.Audience // made when the gui is first asked for
	stats    *tree.Instance
	body     *tree.Instance
	respawn  *script.Timer
	team     *tree.Instance
	denied   Controls
}

// InTurn runs an event of the player's: at once, unless earlier ones wait.
func (p *Player) InTurn(event func()) {
	if !p.left && (len(p.queue) > 0 || p.mustWait()) {
		p.queue = append(p.queue, event)
		return
	}
	p.stage.env.InGroup(&p.lane, event)
}

// mustWait reports whether a handler waits on a store. If so, the player gets a
// turn when it has moved on.
func (p *Player) mustWait() bool {
	storing := p.lane.InStoreCall() || p.leaving != nil && p.leaving.InStoreCall()
	p.stalled = p.stalled || storing
	return storing
}

func (p *Player) resume() {
	if p.stalled {
		p.stalled = false
		p.wake()
	}
}

// takeTurn runs the player's events in order, until there is none, a handler
// waits on a store, or it is time for others to have a go.
func (p *Player) takeTurn() {
	for range turn {
		if p.mustWait() {
			return
		}
		if len(p.queue) > 0 {
			p.queue[0]() // it stays queued meanwhile, so that the events it causes come after it
			p.queue = slices.Delete(p.queue, 0, 1)
			continue
		}
		m, ok, ended := p.take()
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
			p.seeOff()
			p.exit()
			p.hub.remove(p.Seat)
			return
		}
	}
	p.wake()
}

// Audience returns what the player sees beyond what everyone does, or nil.
func (p *Player) Audience() *tree.Audience { return p.audience }

// Gui returns the root of what only this player is sent, or nil once they have left.
func (p *Player) Gui() *tree.Instance {
	if p.left {
		return nil
	}
	if p.audience == nil {
		p.audience = p.stage.Tree.NewAudience()
		p.stage.viewers[p.audience] = p
	}
	return p.audience.Gui()
}

// Leaderstats returns the player's row of World.Leaderboard, or nil once they have left.
func (p *Player) Leaderstats() *tree.Instance {
	if p.left {
		return nil
	}
	if p.stats == nil || p.stats.Destroyed() {
		p.stats = p.stage.Tree.Draft(tree.Leaderstats, p.Name)
		p.stats.Set(tree.PropLeaderstatsOwner, tree.String(p.ID))
		p.stage.put(p.stats, "Leaderboard")
	}
	return p.stats
}

// exit takes the player off the stage, with all that was theirs.
func (p *Player) exit() {
	p.left = true
	p.respawn.Stop()
	delete(p.stage.walkers, p)
	p.changeTeam(nil)
	for _, owned := range []*tree.Instance{p.body, p.stats} {
		if owned != nil {
			_ = owned.Destroy() // only roots refuse
		}
	}
	if p.audience != nil {
		p.audience.Close()
		delete(p.stage.viewers, p.audience)
	}
}

// handle checks a message against what the player can see, and acts on it.
func (p *Player) handle(m wire.Message) {
	if m.Kind == wire.Move {
		p.steer(tree.Vec3{X: m.X, Z: m.Z})
		return
	}
	target, err := p.target(m)
	switch {
	case target != nil:
		err = p.stage.scripts.Request(p, target, m)
	case err == nil && m.Kind == wire.Invoke:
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

// target returns the instance that a message is for. It returns neither that nor
// an error if the server changed it while the message was on its way.
func (p *Player) target(m wire.Message) (*tree.Instance, error) {
	target, err := p.stage.Tree.Lookup(tree.ID(m.ID), p.audience)
	switch {
	case target == nil:
		return nil, err
	case target.Class() != targetClasses[m.Kind]:
		return nil, errors.New("it names a " + target.Class().Name)
	case !p.CanUse(target):
		return nil, nil
	}
	return target, nil
}
