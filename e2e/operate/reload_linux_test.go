package operate

import (
	"fmt"
	"math"
	"syscall"
	"testing"

	"moudserver/internal/testkit/harness"
	"moudserver/runtime/wire"
)

// Each generation sets timers that fire in it, and others that would fire in a later one if they leaked.
const busyWorld = `
	local kept = game.persist
	kept.loads, kept.fired = (kept.loads or 0) + 1, kept.fired or 0
	local load = kept.loads
	local ballast = string.rep("x", 100000) .. load
	local function stray() if store("world"):get("load") ~= load then print("stray", #ballast) end end
	store("world"):set("load", load)
	for i = 1, 10 do
		store("p"):session(i).data.load = load
		game.world:add("Part", { name = ballast:sub(1, i) }).touched:connect(stray)
		task.spawn(function() task.wait(3600) stray() end)
	end
	task.every(0.02, stray)
	task.delay(0.05, stray)
	game.stepped:connect(stray)
	messaging:subscribe("news", stray)
	game.players.joined:connect(function(player) player.gui:add("ScreenGui") store("p"):session(player.id) end)
	game.world:add("RemoteFunction", { name = "play" }).onServerInvoke = function() return "load " .. load end
	game.world:add("Folder", { name = "load " .. load })
	task.delay(0, function() kept.fired += 1 print("fired", load, kept.fired) end)`

func TestAThousandReloadsLeakNothing(t *testing.T) {
	harness.Slow(t, "reloads 1,100 times")
	t.Setenv("GOGC", "20") // so that the heap's size is close to what is live
	// Versions are off, since each release would add a row to the read cache, up to its bound.
	p := harness.Serve(t, harness.World(t, harness.Files{"main.luau": busyWorld, "place.toml": "[limits]\nversions = 0"}))
	p.Stdout.Await("^fired\t1\t1$")
	c, loads := player{harness.Join(t, p.URL(), wire.Greeting{}), t}, 1

	// least returns the lowest of each figure over some reloads, which leaves out what comes and goes.
	least := func(reloads int) map[string]float64 {
		lowest := map[string]float64{"go_goroutines": math.Inf(1), "process_open_fds": math.Inf(1), "go_memstats_heap_alloc_bytes": math.Inf(1)}
		for left := reloads; left > 0; left-- {
			loads++
			p.Signal(syscall.SIGHUP)
			if got, want := p.Stdout.Await("^(fired|stray).*")[0], fmt.Sprintf("fired\t%d\t%d", loads, loads); got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
			if left%10 == 0 {
				name := fmt.Sprint("load ", loads)
				if err := c.Until(harness.Context(t), func() bool { return c.Tree.Find(name) != nil }); err != nil {
					t.Fatal(err)
				}
				c.play("look", name)
			}
			if left <= 30 {
				metrics := p.Metrics()
				for name := range lowest {
					lowest[name] = min(lowest[name], metrics[name])
				}
			}
		}
		return lowest
	}
	before, after := least(100), least(1000)
	t.Log(before, after)
	// The slack is for pools that grow to a bound. One leak in each reload is a thousand.
	for name, slack := range map[string]float64{"go_goroutines": 6, "process_open_fds": 6, "go_memstats_heap_alloc_bytes": 1 << 20} {
		if before[name] == 0 || after[name] > before[name]+slack {
			t.Errorf("%s went from %.0f to %.0f", name, before[name], after[name])
		}
	}
	if metrics := p.Metrics(); metrics["moudserver_reloads_total"] != 1100 || metrics["moudserver_players"] != 1 || metrics["moudserver_script_errors_total"] != 0 {
		t.Errorf("at the end: %v", metrics)
	}
}
