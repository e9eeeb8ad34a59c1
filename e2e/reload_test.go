//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"moudserver/internal/testkit/harness"
)

func TestReloadAndStopSaveEverySession(t *testing.T) {
	t.Parallel()
	source := func(version int) string {
		return fmt.Sprintf(`
			local sessions, total = {}, 0
			for i = 1, 50 do
				sessions[i] = store("p"):session(i)
				total += sessions[i].data.closes or 0
			end
			sessions[1].ended:connect(function(reason) print("ended", reason) end)
			game:bindToClose(function()
				task.wait(0.01)
				for _, s in sessions do s.data.closes = (s.data.closes or 0) + 1 end
			end)
			game.reloaded:connect(function() print("reloaded") end)
			print("version %d", total)`, version)
	}
	for _, flags := range [][]string{nil, {"--poll"}, {"--catalog", t.TempDir() + "/catalog.sqlite"}} {
		dir := harness.World(t, harness.Files{"server/main.luau": source(1)})
		p := harness.Serve(t, dir, flags...)
		p.Stdout.Await("version 1")
		harness.Save(t, dir, "server/main.luau", source(2))
		p.Stdout.Await("reloaded")
		if got, want := p.Stop().Stdout, "version 1\t0\nended\treload\nversion 2\t50\nreloaded\nended\tshutdown\n"; got != want {
			t.Errorf("%q: got %q, want %q", flags, got, want)
		}
		harness.Serve(t, dir, flags...).Stdout.Await("version 2\t100")
	}
}

func TestPersistIsKept(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": `
		local p, shared = game.persist, { 1 }
		p.a, p.b, p.self, p[7], p[shared] = shared, shared, p, "seven", true
		p.at, p.v, p.list = vec3(1, 2, 3), vector.create(4, 5, 6), { 1, { onUse = print, n = 2 } }
		p.part = game.world:add("Part")
		for _ = 1, 100000 do p.chain = { p.chain } end
		print("set")`})
	p := harness.Serve(t, dir, "--memory")
	p.Stdout.Await("set")
	harness.Save(t, dir, "main.luau", `
		local p = game.persist
		print("got", p.a == p.b, p.self == p, p[7], p[p.a], p.at.y, p.v.z, p.list[2].n, p.list[2].onUse, p.part)`)
	p.Stdout.Await("got\ttrue\ttrue\tseven\ttrue\t2\t6\t2\tnil\tnil")
	requireText(t, p.Stop().Stderr, "game.persist.list[2].onUse was dropped", "game.persist.part was dropped")
}

func TestBrokenCodeLeavesTheGameRunning(t *testing.T) {
	t.Parallel()
	const good = `
		game.persist.starts = (game.persist.starts or 0) + 1
		print("start", game.persist.starts, require("@shared/word"))
		task.every(0.01, function() print("tick", game.persist.starts) end)`
	dir := harness.World(t, harness.Files{"main.luau": good, "shared/word.luau": "return 'one'"})
	p := harness.Serve(t, dir)
	p.Stdout.Await("start\t1\tone")

	harness.Save(t, dir, "shared/word.luau", "return 'two")
	p.Stderr.Await(`shared/word.luau:1:8`)
	harness.Save(t, dir, "place.toml", "title = 'x'")
	p.Stderr.Await(`place.toml:1: unknown key`)
	harness.Save(t, dir, "place.toml", "name = 'x'")
	p.Stderr.Await(`shared/word.luau:1:8`)
	p.Stdout.Await("tick\t1")

	// This compiles, and fails as it runs. The last good code gets game.persist as it was before.
	harness.Save(t, dir, "shared/word.luau", "game.persist.starts = 100 error('bad start')")
	p.Stderr.Await("bad start")
	p.Stdout.Await("start\t2\tone")
	p.Stdout.Await("tick\t2")

	harness.Save(t, dir, "shared/word.luau", "return 'three'")
	p.Stdout.Await("start\t3\tthree")
	if starts := strings.Count(p.Stop().Stdout, "start"); starts != 3 {
		t.Errorf("the entry started %d times, want 3", starts)
	}
}

func TestABrokenWorldWaitsForAFix(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": "local", "place.toml": "id = "})
	p := harness.Serve(t, dir)
	p.Stderr.Await("waiting for a fix")
	harness.Save(t, dir, "place.toml", "engine = '1'")
	p.Stderr.Await("waiting for a fix")
	harness.Save(t, dir, "main.luau", "error('not yet')")
	p.Stderr.Await("waiting for a fix")
	harness.Save(t, dir, "z/b.server.luau", "print('b')")
	p.Stderr.Await("waiting for a fix")
	harness.Save(t, dir, "main.luau", "print('main') game.reloaded:connect(function() print('reloaded') end) task.wait(0) print('up')")
	p.Stdout.Await("up")
	r := p.Stop()
	if r.Stdout != "main\nb\nup\n" || strings.Count(r.Stderr, "Minecraft") != 1 {
		t.Errorf("want each script once, in order, and one notice: %v", r)
	}
}

func TestAStuckScriptIsStoppedAndReloadStillWorks(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{
		"place.toml": "[limits]\nscriptSeconds = 0.5\ncloseSeconds = 0.05",
		"main.luau": `
			store("p"):session("k").data.coins = 5
			game:bindToClose(function() while true do end end)
			game:bindToClose(function() task.wait(3600) end)
			task.defer(function() while true do end end)`,
	})
	p := harness.Serve(t, dir)
	p.Stderr.Await("timed out")
	harness.Save(t, dir, "main.luau", `print("coins", store("p"):session("k").data.coins)`)
	p.Stdout.Await("coins\t5")
	requireText(t, p.Stop().Stderr, "bindToClose handler did not finish")
}

func TestHangupReloadsWithoutWatching(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": "print('one')"})
	p := harness.Serve(t, dir, "--no-watch")
	p.Stdout.Await("one")
	harness.Save(t, dir, "main.luau", "print('two')")
	p.Signal(syscall.SIGHUP)
	p.Stdout.Await("two")
	p.Signal(syscall.SIGINT)
	if r := p.Wait(); r.Code != 0 || r.Stdout != "one\ntwo\n" {
		t.Error(r)
	}
}
