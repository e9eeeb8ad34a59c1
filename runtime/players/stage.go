package players

import (
	"iter"
	"time"

	"moudserver/runtime/script"
	"moudserver/runtime/tree"
	"moudserver/runtime/wire"
)

// Scripts is one generation's handlers. Each event runs them up to their first wait.
type Scripts interface {
	Joined(*Player)
	Arrived(p *Player, data []byte)
	Spawned(*Player)
	Leaving(*Player)
	// ChangedTeam is told of a move between teams, either of which may be nil.
	ChangedTeam(p *Player, from, to *tree.Instance)
	// BodyCreated is called before a new body enters the tree. It must arrange to call
	// Player.BodyDestroyed when that happens, and Player.ScheduleRespawn when its health runs out.
	BodyCreated(body *tree.Instance)
	// Request handles a message whose target is of the right class, and is one that
	// the player may use. An error means that the client broke the protocol.
	Request(p *Player, target *tree.Instance, m wire.Message) error
}

// A Stage is the world as one generation of scripts has it.
type Stage struct {
	Tree *tree.Tree
	// AutoSpawn gives each player a body on joining, and RespawnTime after losing one.
	AutoSpawn   bool
	RespawnTime time.Duration

	hub       *Hub
	env       *script.Env
	scripts   Scripts
	viewers   map[*tree.Audience]*Player
	bodies    map[*tree.Instance]*Player
	walkers   map[*Player]bool
	teamSizes map[*tree.Instance]int
	folders   map[string]*tree.Instance
	leavers   []*script.Group // of leaving handlers that may not have returned
	entered   int             // how many players have entered
	warned    bool            // the log has said that touches are missed
	snapshot  []byte          // the frame, while the tree stays as it is
}

// NewStage makes the stage of a new generation, which gets no events until Start.
func (h *Hub) NewStage(env *script.Env, scripts Scripts) *Stage {
	h.stage = &Stage{
		Tree: tree.New(h.lastID), AutoSpawn: true, RespawnTime: 5 * time.Second,
		hub: h, env: env, scripts: scripts,
		viewers: map[*tree.Audience]*Player{}, bodies: map[*tree.Instance]*Player{},
		walkers: map[*Player]bool{}, teamSizes: map[*tree.Instance]int{}, folders: map[string]*tree.Instance{},
	}
	h.capacity = env.Config.MaxPlayers
	h.stage.Tree.OnChange, h.stage.Tree.OnRetire = env.Ticker.Request, h.sendHeld
	env.Ticker.OnTick(h.stage.tick)
	return h.stage
}

// tick walks the bodies for dt seconds, fires touches, and sends what has changed.
func (s *Stage) tick(dt float64) {
	if s.hub.running {
		s.walk(dt)
	}
	s.hub.EndTick()
	if s.Tree.AtContactLimit() && !s.warned {
		s.warned = true
		s.hub.host.Log.Warn("too many parts overlap, so further touches are missed; spread them out, or turn canTouch off", "pairs", tree.MaxContacts)
	}
	if len(s.walkers) > 0 || s.Tree.TouchesPending() {
		s.env.Ticker.Request()
	}
}

// Hub returns the hub that the stage belongs to.
func (s *Stage) Hub() *Hub { return s.hub }

// Dropped reports whether the stage's generation has ended.
func (s *Stage) Dropped() bool { return s.hub.stage != s }

// leaversDone forgets the leaving handlers that have returned, oldest first, and
// reports whether all have.
func (s *Stage) leaversDone() bool {
	for len(s.leavers) > 0 && s.leavers[0].Unfinished() == 0 {
		s.leavers = s.leavers[1:]
	}
	return len(s.leavers) == 0
}

// Players visits those on the stage, in the order they connected. One is there
// from just before joined until the leaving handlers have run.
func (s *Stage) Players() iter.Seq[*Player] {
	return func(yield func(*Player) bool) {
		for _, seat := range s.hub.seats {
			if seat.onStage() && !yield(seat.player) {
				return
			}
		}
	}
}

// ByID returns the player with an id, or nil.
func (s *Stage) ByID(id string) *Player {
	if seat := s.hub.byID[id]; seat != nil && seat.onStage() {
		return seat.player
	}
	return nil
}

// Viewer returns the player whose own audience this is, or nil.
func (s *Stage) Viewer(a *tree.Audience) *Player { return s.viewers[a] }

// Owner returns the player whose body i is, or is inside, or nil.
func (s *Stage) Owner(i *tree.Instance) *Player {
	for body := i.Nearest(tree.Character); body != nil; body = body.Parent().Nearest(tree.Character) {
		if p := s.bodies[body]; p != nil {
			return p
		}
	}
	return nil
}

// Bodies returns how many players have one.
func (s *Stage) Bodies() int { return len(s.bodies) }

// enter puts a seat's player on the stage, and queues the events of joining.
func (s *Stage) enter(seat *Seat) {
	p := &Player{Seat: seat, stage: s, serial: s.entered}
	s.entered++
	seat.player = p
	seat.awaitFlush()
	p.tasks.OnProgress = p.resume

	p.queue = append(p.queue, func() {
		p.Leaderstats()
		if p.team == nil {
			p.SetTeam(s.smallestTeam())
		}
		if s.AutoSpawn && p.body == nil {
			p.makeBody(s.spawnPoint(p))
		}
		s.scripts.Joined(p)
	})
	if seat.Arrival != nil {
		p.queue = append(p.queue, func() {
			data := seat.Arrival
			seat.Arrival = nil
			s.scripts.Arrived(p, data)
		})
	}
}

// put makes a drafted instance a child of one of the world's folders, which is
// made when it is first needed, and again if a script has destroyed it.
func (s *Stage) put(draft *tree.Instance, folderName string) {
	world := s.Tree.World()
	if folder := s.folders[folderName]; folder != nil && draft.SetParent(folder) == nil {
		return
	}
	folder := world.Find(folderName)
	if folder == nil || folder.Class() != tree.Folder || draft.SetParent(folder) != nil {
		folder = s.Tree.Draft(tree.Folder, folderName)
		_ = folder.SetParent(world) // the world takes any shallow child
		if draft.SetParent(folder) != nil {
			_ = draft.SetParent(world) // a handler destroyed the folder at once
		}
	}
	s.folders[folderName] = folder
}
