package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
	"moudserver/runtime/wire"
)

// everyKind opens one of each kind of data.
const everyKind = `
local players = store("players", { template = { coins = 0 }, migrations = { function(save) save.coins += 1000 end } })
local odd, oddKey = store("é\0\255/@:"), "3:a/\n\"\0\254"
local levels, laps = orderedStore("levels"), leaderboard("laps@home", { ascending = true })
local clubs = require("@moud/shared").store({ name = "clubs/%", scope = "north", template = { funds = 0 } })
local large = string.rep("sword, ", 20000)
`

const writeEveryKind = everyKind + `
for visit = 1, 2 do
	local ada = players:session("ada")
	assert(ada:grant("order/" .. visit, function(save) save.coins += 100 end))
	ada.data.large = large
	ada:release()
end
players:message("ada", { gift = 25 })
odd:set(oddKey, { "\255\0", 0.1 + 0.2, -0, 1e308, {} })
odd:session(oddKey .. "2"):release()
levels:set(oddKey, 2^53)
levels:set("ada", 0.1)
laps:submit("ada", 61.5)
laps:submit("bob", 70)
clubs:increment("rovers", "funds", 40)
`

const checkEveryKind = everyKind + `
local ada = players:session("ada")
assert(ada.loadCount == 3 and ada.data.large == large)
assert(ada:grant("order/2", function(save) save.coins += 100 end))
ada:onMessage(function(message, processed) ada.data.coins += message.gift; processed() end)
assert(ada.data.coins == 225, "a migration or a purchase ran twice, or mail was lost")
assert(#players:versions("ada") == 2 and players:readVersion("ada", 1).coins == 100)
local v = odd:get(oddKey)
assert(v[1] == "\255\0" and v[2] == 0.1 + 0.2 and 1 / v[3] < 0 and v[4] == 1e308 and next(v[5]) == nil)
assert(levels:get(oddKey) == 2^53 and levels:getSorted(true, 1)[1].key == "ada")
assert(laps:top(5)[2].key == "bob")
assert(clubs:increment("rovers", "funds", 2).ok and clubs:get("rovers", "funds").value == 42)
`

// succeed runs a command that must work, and say nothing on the standard error.
func succeed(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	r := harness.RunIn(t, "", stdin, args...)
	if r.Code != 0 || r.Stderr != "" {
		t.Fatalf("%q: %v", args, r)
	}
	return r.Stdout
}

func exportOf(t *testing.T, where ...string) string {
	t.Helper()
	return succeed(t, "", append([]string{"data", "export"}, where...)...)
}

// restored returns a new world whose file is the backup that the arguments make.
func restored(t *testing.T, world string, flags ...string) []string {
	t.Helper()
	dir := harness.World(t, nil)
	succeed(t, "", append([]string{"backup", world, filepath.Join(dir, "world.sqlite")}, flags...)...)
	if files, err := os.ReadDir(dir); err != nil || len(files) != 1 {
		t.Fatalf("the backup left %v, %v", files, err)
	}
	return []string{"--world", dir}
}

func TestDataMovesToAFleetAndBackUnchanged(t *testing.T) {
	first := harness.World(t, nil)
	harness.Exec(t, writeEveryKind, "--world", first)
	original := exportOf(t, "--world", first)
	requireText(t, original, `"window":"all"`, `"window":"day-`, `"window":"week-`, `"value":"ascending"`)

	postgres, file := pgtest.Shared(t), filepath.Join(t.TempDir(), "fleet.sqlite")
	places := [][]string{{"--catalog", postgres}, {"--catalog", file}, {"--world", filepath.Join(t.TempDir(), "new")}}
	moving := original
	for _, where := range places {
		succeed(t, moving, append([]string{"data", "import", "-"}, where...)...)
		moving = exportOf(t, where...)
	}
	places = append(places, restored(t, first), restored(t, first, "--catalog", postgres), restored(t, first, "--catalog", file))
	for _, where := range places {
		if again := exportOf(t, where...); again != original {
			t.Fatalf("%q holds\n%.4000s\nand not\n%.4000s", where, again, original)
		}
		harness.Exec(t, checkEveryKind, where...)
	}
}

var lookout = harness.Files{"server/main.luau": `
game.world:add("RemoteFunction", { name = "look" }).onServerInvoke = function()
	local top = leaderboard("laps", { ascending = true }):top(1)[1]
	return store("players"):get("ada") ~= nil, if top then top.key else "nobody"
end
game.world:add("RemoteFunction", { name = "hold" }).onServerInvoke = function()
	return store("players"):session("ada").loadCount
end`}

func TestImportIntoARunningServer(t *testing.T) {
	old := harness.World(t, lookout)
	oldServer := harness.Serve(t, old)
	guest := harness.Join(t, oldServer.URL(), wire.Greeting{}).Welcome
	succeed(t, "", "data", "import", sampleExport, "--world", old)
	export := exportOf(t, "--world", old)
	if backup := exportOf(t, restored(t, old)...); backup != export {
		t.Fatalf("the backup of a running world holds\n%s\nand not\n%s", backup, export)
	}

	for _, name := range []string{"world", "catalog"} {
		t.Run(name, func(t *testing.T) {
			dir := harness.World(t, lookout)
			var catalog []string
			if name == "catalog" {
				catalog = []string{"--catalog", pgtest.Shared(t)}
			}
			server := harness.Serve(t, dir, catalog...)
			player := harness.Join(t, server.URL(), wire.Greeting{})
			ask := func(remote, want string) {
				t.Helper()
				if got, err := player.Invoke(harness.Context(t), remote, "[]"); err != nil || got != want {
					t.Fatalf("%s: got %s, %v; want %s", remote, got, err, want)
				}
			}
			command := append([]string{"data", "import", "-", "--world", dir}, catalog...)
			ask("look", `[false,"nobody"]`)
			succeed(t, export, command...)
			ask("look", `[true,"ada"]`)
			if back := harness.Join(t, server.URL(), wire.Greeting{Token: guest.Token}).Welcome; back.ID != guest.ID {
				t.Fatalf("the guest %s came back as %s", guest.ID, back.ID)
			}

			requireText(t, harness.RunIn(t, "", export, command...).String(), "exit 1", "line 2", "exists already", "nothing was imported")
			ask("hold", "[3]")
			requireText(t, harness.RunIn(t, "", export, append(command, "--overwrite")...).String(), "exit 1", `line 2: key "ada"`, "nothing was imported")

			// A dead server's lease is no obstacle once its last heartbeat has lapsed.
			server.Kill()
			for ctx := harness.Context(t); ; {
				r := harness.RunIn(t, "", export, append(command, "--overwrite")...)
				if r.Code == 0 {
					break
				} else if ctx.Err() != nil || !strings.Contains(r.Stderr, "is held by another server") {
					t.Fatal(r)
				}
			}
		})
	}
}

func TestARefusedImportMakesNoFile(t *testing.T) {
	dir := harness.World(t, harness.Files{"place.toml": "[limits]\nvalueKB = 1"})
	records := `{"key":"a","value":1}` + "\n" + `{"key":"b","value":"` + strings.Repeat("x", 1024) + `"}`
	r := harness.RunIn(t, "", records, "data", "import", "-", "--world", dir, "--format", "plain", "--store", "players")
	requireText(t, r.String(), "exit 1", "line 2", "the limit is 1024", "nothing was imported")
	if files, err := os.ReadDir(dir); err != nil || len(files) != 1 {
		t.Fatalf("the folder holds %v, %v", files, err)
	}
}

func TestARefusedBackupLeavesEverythingAsItWas(t *testing.T) {
	dir, _ := savedWorld(t)
	folder := t.TempDir()
	taken := harness.Save(t, folder, "monday.sqlite", "an earlier backup")
	requireText(t, harness.Run(t, "backup", dir, taken).String(), "exit 1", "never overwrites")
	fresh := filepath.Join(folder, "tuesday.sqlite")
	requireText(t, harness.Run(t, "backup", harness.World(t, harness.Files{"world.sqlite": "not a database"}), fresh).String(), "exit 1", "corrupt")
	requireText(t, harness.Run(t, "backup", dir, fresh, "--catalog", pgtest.Shared(t)).String(), "exit 1", "no server has used this catalog")
	if files, err := os.ReadDir(folder); err != nil || len(files) != 1 || string(fileBytes(t, taken)) != "an earlier backup" {
		t.Fatalf("the folder holds %v, %v", files, err)
	}
}
