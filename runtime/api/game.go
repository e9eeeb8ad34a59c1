package api

import (
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

// A Game is what the global game stands for.
type Game struct {
	Env *script.Env
	// The members that come from the scene.
	World, Players, Tags vm.Value
}

var gameClass = vm.NewClass[*Game]("Game")

func init() {
	gameClass.
		Field("world", func(_ *vm.Thread, g *Game) vm.Value { return g.World }).
		Field("players", func(_ *vm.Thread, g *Game) vm.Value { return g.Players }).
		Field("tags", func(_ *vm.Thread, g *Game) vm.Value { return g.Tags }).
		Field("stepped", func(_ *vm.Thread, g *Game) vm.Value { return g.Env.Ticker.Stepped.Value() }).
		Field("reloaded", func(_ *vm.Thread, g *Game) vm.Value { return g.Env.Reloaded.Value() }).
		Field("place", func(_ *vm.Thread, g *Game) vm.Value { return vm.String(g.Env.Config.Place) }).
		Field("isServer", func(*vm.Thread, *Game) vm.Value { return vm.Bool(true) }).
		Property("persist",
			func(_ *vm.Thread, g *Game) vm.Value { return g.Env.Persist.Value() },
			func(t *vm.Thread, g *Game, v vm.Value) {
				table, ok := v.Table()
				if !ok {
					t.Errorf("game.persist must be a table, not %s", v.TypeName())
				}
				g.Env.Persist = table
			}).
		Method("bindToClose", func(t *vm.Thread, g *Game) int {
			g.Env.Teardown.BindToClose(t.CheckFunction(2))
			return 0
		})
}

// Install defines the global game.
func (g *Game) Install() { g.Env.VM.SetGlobal("game", gameClass.New(g)) }
