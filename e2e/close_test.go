//go:build unix

package e2e

import (
	"path/filepath"
	"syscall"
	"testing"

	"moudserver/internal/testkit/harness"
)

func TestOneSignalStopsAScriptWithNoTimeLimit(t *testing.T) {
	harness.Slow(t, "waits for a busy script to be interrupted")
	t.Parallel()
	dir := harness.World(t, harness.Files{"place.toml": "[limits]\nscriptSeconds = 0.5", "spin.luau": `
		local s = store("p"):session("ada")
		game:bindToClose(function() s.data.closed = true end)
		game:bindToClose(function() if s.data.closes then while true do end end end)
		s.data.closes = store("p"):get("ada") ~= nil
		print("spinning")
		while true do pcall(function() while true do s.data.coins = 5 end end) end`})
	spin := func() *harness.Process {
		p := harness.Start(t, "exec", filepath.Join(dir, "spin.luau"), "--world", dir, "--no-time-limit")
		p.Stdout.Await("spinning")
		return p
	}
	requireText(t, spin().Stop().Stderr, "WARN spin.luau:7: script interrupted")
	requireText(t, harness.Exec(t, `local save = store("p"):get("ada") print(save.coins, save.closed)`, "--world", dir), "5\ttrue\n")

	p := spin()
	p.Signal(syscall.SIGTERM)
	requireText(t, p.Wait().Stderr, "ERROR spin.luau:4: script interrupted")
	requireText(t, harness.Exec(t, `print(store("p"):get("ada").closes)`, "--world", dir), "true\n")
}

// Under a fleet each of these calls parks its task.
func TestWritesMadeWhileClosingAreAllSaved(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": `
		local log, s = store("log"), store("p"):session("ada")
		print("found", table.concat(log:keys(), " "))
		local function write(name)
			for _ = 1, 5 do log:get(name) end
			log:update(name .. #log:keys(name), function() return true end)
		end
		game:bindToClose(function()
			task.spawn(write, "spawned")
			task.defer(write, "deferred")
		end)
		s.saved:connect(function() write("saved") end)
		s.ended:connect(function() write("ended") end)`})
	for _, flags := range [][]string{nil, {"--catalog", filepath.Join(t.TempDir(), "catalog.sqlite")}} {
		p := harness.Serve(t, dir, flags...)
		p.Stdout.Await("found\t$")
		p.Signal(syscall.SIGHUP)
		p.Stdout.Await("found\tdeferred0 ended0 saved0 spawned0$")
		p.Stop()
		harness.Serve(t, dir, flags...).Stdout.Await("found\tdeferred0 deferred1 ended0 ended1 saved0 saved1 spawned0 spawned1$")
	}
}

func TestFailedEntryLeavesSavesThatTheLastGoodCodeCanLoad(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": `
		local p = store("p", { template = {} })
		local old = p:session("old")
		old.data.starts = (old.data.starts or 0) + 1
		print("start", old.data.starts, p:get("fresh"), store("plain"):get("k") ~= nil)`})
	p := harness.Serve(t, dir)
	p.Stdout.Await("start\t1")
	harness.Save(t, dir, "main.luau", `
		local p = store("p", { migrations = { function(data) data.starts = nil end } })
		p:session("old").data.migrated = true
		p:session("fresh").data.migrated = true
		store("plain"):session("k").data.kept = true
		error("a slip")`)
	p.Stdout.Await("start\t2\tnil\ttrue$")
}
