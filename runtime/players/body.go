package players

import (
	"cmp"
	"maps"
	"slices"

	"moudserver/runtime/tree"
)

// defaultSpawn is where bodies appear in a world with no SpawnLocation.
var defaultSpawn = tree.Vec3{X: 0.5, Y: 70, Z: 0.5}

const humanoidName = "humanoid"

// Body returns the player's Character, or nil.
func (p *Player) Body() *tree.Instance { return p.body }

// Spawn moves the player's living body to a position, or makes one there. With
// no position it picks a spawn point. It does nothing once the player has left.
func (p *Player) Spawn(position *tree.Vec3) {
	if p.left {
		return
	}
	if position == nil {
		position = new(p.stage.spawnPoint(p))
	}
	if p.body != nil && p.alive() {
		p.body.Set(tree.PropPosition, *position)
		return
	}
	if corpse := p.body; corpse != nil {
		p.BodyDestroyed(corpse)
		_ = corpse.Destroy() // only roots refuse
	}
	if p.body == nil {
		p.makeBody(*position)
	}
}

// spawnPoint gives players the enabled SpawnLocations in turn: those that they may use, if there are any.
func (s *Stage) spawnPoint(p *Player) tree.Vec3 {
	pads := slices.DeleteFunc(s.Tree.Active(tree.SpawnLocation), func(pad *tree.Instance) bool { return !pad.Flag(tree.PropSpawnEnabled) })
	if len(pads) == 0 {
		return defaultSpawn
	}
	if slices.ContainsFunc(pads, p.mayUse) {
		pads = slices.DeleteFunc(pads, func(pad *tree.Instance) bool { return !p.mayUse(pad) })
	}
	pad := pads[p.serial%len(pads)]
	height := pad.Get(tree.PropSize).(tree.Vec3).Y + tree.BodySize.Y
	return pad.WorldCFrame().Position.Add(tree.Vec3{Y: height / 2})
}

func (p *Player) makeBody(position tree.Vec3) {
	s := p.stage
	body := s.Tree.Draft(tree.Character, p.Name)
	body.Set(tree.PropCharacterOwner, tree.String(p.ID))
	body.Set(tree.PropPosition, position)
	body.DraftChild(tree.Part, "root").Set(tree.PropSize, tree.BodySize)
	body.DraftChild(tree.Humanoid, humanoidName)

	p.respawn.Stop()
	p.body, s.bodies[body] = body, p
	s.scripts.BodyCreated(body)
	s.put(body, "Characters")
	p.steer(p.heading)
	p.RunInOrder(func() {
		if p.body == body {
			s.scripts.Spawned(p)
		}
	})
}

func (p *Player) humanoid() *tree.Instance {
	if found := p.body.Find(humanoidName); found != nil && found.IsA(tree.Humanoid) {
		return found
	}
	return nil
}

func (p *Player) alive() bool {
	humanoid := p.humanoid()
	return humanoid == nil || humanoid.Number(tree.PropHealth) > 0
}

// BodyDestroyed forgets a destroyed body, and schedules a respawn if it was the player's present one.
func (p *Player) BodyDestroyed(body *tree.Instance) {
	if p.body == body {
		p.body = nil
		delete(p.stage.bodies, body)
		p.ScheduleRespawn()
	}
}

// ScheduleRespawn has the player spawn again after the stage's RespawnTime, if they still
// have no living body then.
func (p *Player) ScheduleRespawn() {
	if p.left || !p.stage.AutoSpawn {
		return
	}
	p.respawn.Stop()
	p.respawn = p.stage.env.After(p.stage.RespawnTime, func() {
		if p.hub.running && (p.body == nil || !p.alive()) {
			p.Spawn(nil)
		}
	})
}

// Controls is a set of things that a player may be allowed to do.
type Controls uint8

// The controls. Bodies only walk, so Jump and Look are kept but change nothing.
const (
	Move Controls = 1 << iota
	Jump
	Look
)

// Allowed reports whether a control is on, as all are at first.
func (p *Player) Allowed(c Controls) bool { return p.denied&c == 0 }

// Allow turns controls on or off. A direction that is still held counts again once Move is on.
func (p *Player) Allow(c Controls, allowed bool) {
	if p.denied |= c; allowed {
		p.denied &^= c
	}
	if !p.left {
		p.steer(p.heading)
	}
}

// steer sets the direction that the player walks in until told another.
func (p *Player) steer(heading tree.Vec3) {
	p.heading = heading
	if heading == (tree.Vec3{}) || p.body == nil || !p.Allowed(Move) {
		delete(p.stage.walkers, p)
	} else {
		p.stage.walkers[p] = true
		p.stage.env.Ticker.Request()
	}
}

// longestStep is the most seconds that one tick walks for, however late it is.
const longestStep = 1

func (s *Stage) walk(dt float64) {
	if len(s.walkers) == 0 {
		return
	}
	inOrder := func(a, b *Player) int { return cmp.Compare(a.serial, b.serial) }
	for _, p := range slices.SortedFunc(maps.Keys(s.walkers), inOrder) {
		if p.body == nil {
			delete(s.walkers, p)
		} else if humanoid := p.humanoid(); humanoid != nil && p.alive() {
			s.Tree.Walk(p.body, p.heading.Scale(humanoid.Number(tree.PropWalkSpeed)*min(dt, longestStep)))
		}
	}
}
