//go:build unix

package fleet

import (
	"path/filepath"
	"strings"
	"testing"

	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
)

func eachCatalog(t *testing.T, test func(t *testing.T, catalog string)) {
	t.Run("file", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "fleet.sqlite")) })
	t.Run("postgres", func(t *testing.T) { test(t, pgtest.Shared(t)) })
}

func TestDataCrossesServers(t *testing.T) {
	t.Parallel()
	eachCatalog(t, func(t *testing.T, catalog string) {
		const guilds = `local guilds = require("@moud/shared").store({ name = "guilds", template = { bank = 0 } })`
		listener := harness.Serve(t, harness.World(t, harness.Files{"main.luau": guilds + `
			guilds:observe("red", "bank", function(bank) print("bank", bank) end)
			messaging:subscribe("news", function() print("news") end)
			store("players"):session("ada"):onMessage(function(gift, processed) processed(); print("mail", gift) end)
			print("rank", (leaderboard("wins"):rank("ada")))
			print("job", memory:queue("jobs"):readAsync(1, false, 60)[1], memory:hashMap("rooms"):get("a"))
			print("rank", (leaderboard("wins"):rank("ada")))`}), "--catalog", catalog)
		listener.Stdout.Await("rank\tnil")
		for _, step := range [][2]string{
			{guilds + `assert(guilds:increment("red", "bank", 5).ok)`, "bank\t5"},
			{`messaging:publish("news", 1)`, "news"},
			{`assert(store("players"):message("ada", "sword").ok)`, "mail\tsword"},
			{`leaderboard("wins"):set("ada", 1); leaderboard("wins"):set("bo", 2)
			  memory:hashMap("rooms"):set("a", "open", 60); memory:queue("jobs"):addAsync("match", 60)`, "job\tmatch\topen"},
		} {
			harness.Exec(t, step[0], "--catalog", catalog)
			listener.Stdout.Await(step[1])
		}
		listener.Stdout.Await("rank\t2")
	})
}

func TestLimitsAreErrorsThatScriptsCatch(t *testing.T) {
	t.Parallel()
	p := harness.Serve(t, harness.World(t, harness.Files{
		"place.toml": "[limits]\ncallsPerMinute = 22\n",
		"main.luau": `
			local players, wins = store("players"), leaderboard("wins")
			print(pcall(players.set, players, "big", string.rep("x", 256 * 1024)))
			local session, writes = players:session("ada"), 0
			while pcall(wins.increment, wins, "ada", 1) do writes += 1 end
			pcall(players.get, players, "bo")
			print("writes", writes, select(2, pcall(players.get, players, "bo")))
			session.data.coins = 1
			session:save()
			session:release()
			print("released")`,
	}), "--catalog", filepath.Join(t.TempDir(), "fleet.sqlite"))
	p.Stdout.Await("released")
	lines := strings.Split(p.Stdout.String(), "\n")
	if !strings.HasPrefix(lines[0], "false") || !strings.Contains(lines[0], "too large") || !strings.Contains(lines[0], "valueKB") ||
		!strings.HasPrefix(lines[1], "writes\t10\t") || !strings.Contains(lines[1], "over its budget") {
		t.Errorf("%q", lines)
	}
}
