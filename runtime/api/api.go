// Package api gives scripts the server's services, with a file or a package for each.
package api

import (
	"moudserver/runtime/api/memorystores"
	"moudserver/runtime/api/scene"
	"moudserver/runtime/api/schemas"
	"moudserver/runtime/api/sharedstores"
	"moudserver/runtime/api/stores"
	"moudserver/runtime/luau/lib"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

// Install defines the globals and built-in modules of a new generation, but for
// game, which Game makes.
func Install(env *script.Env) {
	scene.InstallValues(env)
	env.VM.SetGlobal("task", taskLibrary)
	env.VM.SetGlobal("signal", vm.NewFunc("signal", newSignal))
	env.VM.SetGlobal("require", vm.NewFunc("require", require))
	env.VM.SetGlobal("warn", vm.NewFunc("warn", warn))
	env.VM.SetGlobal("clock", vm.NewFunc("clock", clock))
	env.VM.SetGlobal("store", stores.Global)
	env.VM.SetGlobal("orderedStore", vm.NewFunc("orderedStore", newOrderedStore))
	env.VM.SetGlobal("leaderboard", vm.NewFunc("leaderboard", newLeaderboard))
	env.Modules.Provide("@moud/schema", schemas.Module)
	env.Modules.Provide("@moud/shared", sharedstores.Module)
	env.VM.SetGlobal("http", httpLibrary)
	memorystores.Install(env)
}

func newSignal(t *vm.Thread) int {
	return t.Return(script.EnvOf(t).NewScriptSignal(t.OptString(1, "signal")).Value())
}

func require(t *vm.Thread) int {
	spec := t.CheckString(1)
	// The path is relative to the nearest script, which in pcall(require, path) is not the caller.
	from := ""
	for level := 1; from == ""; level++ {
		frame, ok := t.Frame(level)
		if !ok {
			t.Errorf("require must be called from a script")
		} else if frame.Line >= 0 {
			from = frame.Source
		}
	}
	return t.Return(script.EnvOf(t).Modules.Require(t, from, spec))
}

func warn(t *vm.Thread) int {
	script.EnvOf(t).Warn(lib.Line(t))
	return 0
}

func clock(t *vm.Thread) int { return t.Return(vm.Number(script.EnvOf(t).Loop.Elapsed().Seconds())) }
