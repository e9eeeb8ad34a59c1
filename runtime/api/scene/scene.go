// Package scene gives scripts the instance tree, its value types, and the
// players who see it.
package scene

import (
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/players"
	"moudserver/runtime/script"
	"moudserver/runtime/tree"
)

// A Scene is one generation's tree and players, as its scripts see them.
type Scene struct {
	env   *script.Env
	stage *players.Stage

	joined, arrived, spawned, leaving *script.Signal
}

var scenes = script.NewLocal(func(env *script.Env) *Scene { return &Scene{env: env} })

// Of returns the scene of the generation that a thread belongs to.
func Of(t *vm.Thread) *Scene { return scenes.Of(script.EnvOf(t)) }

// InstallValues defines the globals that make vectors, colors and the like.
func InstallValues(env *script.Env) {
	env.VM.SetGlobal("vec3", vec3Global)
	env.VM.SetGlobal("cframe", cframeGlobal)
	env.VM.SetGlobal("color", colorGlobal)
	env.VM.SetGlobal("udim", udimGlobal)
	env.VM.SetGlobal("udim2", udim2Global)
}

// Open gives a generation a new stage on hub, and returns game.world,
// game.players and game.tags.
func Open(env *script.Env, hub *players.Hub) (world, roster, tags vm.Value) {
	s := scenes.Of(env)
	s.joined, s.arrived = env.NewSignal("joined"), env.NewSignal("arrived")
	s.spawned, s.leaving = env.NewSignal("spawned"), env.NewSignal("leaving")
	s.stage = hub.NewStage(env, s)
	s.stage.Tree.OnTag = s.tagChanged
	return s.wrap(s.stage.Tree.World()), rosterClass.New(struct{}{}), tagsClass.New(struct{}{})
}

func (s *Scene) world() *node { return s.node(s.stage.Tree.World()) }

// Joined fires game.players.joined.
func (s *Scene) Joined(p *players.Player) { s.joined.Fire(PlayerObject(p)) }

// Spawned fires game.players.spawned.
func (s *Scene) Spawned(p *players.Player) { s.spawned.Fire(PlayerObject(p)) }

// Leaving fires game.players.leaving.
func (s *Scene) Leaving(p *players.Player) { s.leaving.Fire(PlayerObject(p)) }

// Arrived fires game.players.arrived.
func (s *Scene) Arrived(p *players.Player, data []byte) {
	carried, err := codec.Decode(data)
	if err != nil {
		s.env.Fail("the data that came with a teleport cannot be read: " + err.Error())
	}
	s.arrived.Fire(PlayerObject(p), carried)
}

// BodyCreated watches a new body, so that its death and destruction are noticed.
func (s *Scene) BodyCreated(body *tree.Instance) {
	s.node(body)
	for child := range body.Children() {
		if child.Class() == tree.Humanoid {
			s.node(child)
		}
	}
}
