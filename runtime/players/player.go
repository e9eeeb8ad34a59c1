package players

import (
	"moudserver/runtime/script"
	"moudserver/runtime/tree"
)

// A Player is a seat on one stage.
type Player struct {
	*Seat
	// Calls counts the player's invocations that wait for an answer.
	Calls int

	stage   *Stage
	serial  int           // in the order that players entered the stage
	tasks   script.Group  // the tasks that the player's events have started
	queue   []func()      // events that come before the next message
	leaving *script.Group // the leaving handlers, once they have begun
	stalled bool          // events wait for a store call by one of those tasks or handlers
	left    bool

	audience *tree.Audience // made when the gui is first asked for
	stats    *tree.Instance
	body     *tree.Instance
	respawn  *script.Timer
	team     *tree.Instance
	denied   Controls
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
