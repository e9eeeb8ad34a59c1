package operate

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
	"moudserver/runtime/wire"
)

func TestDataCommands(t *testing.T) {
	t.Parallel()
	for name, catalog := range map[string]func(*testing.T) string{
		"stopped": nil, "running": nil,
		"file":     func(t *testing.T) string { return filepath.Join(t.TempDir(), "catalog.sqlite") },
		"postgres": func(t *testing.T) string { return pgtest.Shared(t) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := harness.World(t, harness.Files{"main.luau": `print("ready")`, "place.toml": `id = "data-commands"`})
			flags := []string{"--world", dir}
			if catalog != nil {
				flags = append(flags, "--catalog", catalog(t))
			}
			harness.Exec(t, `
				store("p"):set("a\255", { n = 1 })
				orderedStore("o"):set("x", 3)
				orderedStore("o"):set("y", 7)
				leaderboard("laps", { ascending = true }):submit("slow", 9)
				leaderboard("laps", { ascending = true }):submit("fast", 2)`, flags...)
			if name == "running" {
				harness.Serve(t, dir).Stdout.Await("ready")
			}
			d := at(t, flags...)
			checkValues(d)
			checkScores(d)
			if catalog != nil {
				at(t, "--catalog", flags[3], "--game", "data-commands").expect(`["b"]`, "keys", "p", "--prefix", "b")
				for _, command := range [][]string{{"stores"}, {"erase", "p", "b"}, {"set", "p", "b", "1"}} {
					at(t, "--catalog", flags[3]).refuse(`holds nothing of the game "place"`, command...)
				}
				at(t, "--catalog", flags[3], "--game", "new").expect("1", "set", "p", "b", "1")
			}
		})
	}
}

func TestEraseTakesTheScoresOfLinkedBoards(t *testing.T) {
	t.Parallel()
	const open = `local saves = store("p", { leaderboards = { ["rich@home"] = function(save) return save.coins end } }) print("ready") `
	for _, name := range []string{"stopped", "running", "fleet"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := harness.World(t, harness.Files{"main.luau": open})
			flags := []string{"--world", dir}
			if name == "fleet" {
				flags = append(flags, "--catalog", filepath.Join(t.TempDir(), "catalog.sqlite"))
			}
			harness.Exec(t, open+`
				saves:set("ada", { coins = 5 })
				saves:set("bob", { coins = 3 })
				store("p2", { leaderboards = { rich = function(save) return save.coins end } }):set("ada", { coins = 1 })`, flags...)
			d := at(t, flags...)
			const longAgo = `{"type":"moudserver","version":1}
				{"type":"board","store":"rich@home","window":"day-2024-01-03","key":"ada","score":4}
				{"type":"end","records":1}`
			if result := d.run(longAgo, "import", "-"); result.Code != 0 {
				t.Fatal(result)
			}
			if name == "running" {
				harness.Serve(t, dir).Stdout.Await("ready")
			}
			d.expect(`{"ok":true,"leaderboards":["rich@home"]}`, "erase", "p", "ada")
			d.expect(`[{"rank":1,"key":"bob","value":3}]`, "top", "rich@home")
			d.expect(`[{"rank":1,"key":"ada","value":1}]`, "top", "rich")
			for line := range strings.Lines(d.run("", "export").Stdout) {
				if strings.Contains(line, "rich@home") && strings.Contains(line, "ada") {
					t.Errorf("the export still has %s", line)
				}
			}
		})
	}
}

func checkValues(d target) {
	d.expect(`[{"name":"p","kind":"store"},{"name":"o","kind":"ordered"},{"name":"laps","kind":"leaderboard"}]`, "stores")
	const odd = `{"big":1e+308,"bytes":"\udcff<\u0000","exact":9007199254740992,"zero":-0}`
	if result := d.run("\ufeff"+odd+"\r\n", "set", "p", "b"); result.Code != 0 {
		d.t.Fatal(result)
	}
	d.expect(odd, "get", "p", "b")
	d.expect(`["a\udcff","b"]`, "keys", "p")
	d.expect(`["a\udcff"]`, "keys", "p", "--limit", "1")
	d.refuse("not JSON", "set", "p", "b", "{oops")
	d.refuse("write it as a string", "set", "p", "b", `{"id":76561198000000001}`)

	d.expect(`{"n":2}`, "set", "p", "a\xff", `{"n": 2}`)
	d.expect(`{"removed":true}`, "remove", "p", "a\xff")
	d.refuse("has no value", "get", "p", "a\xff")
	contains(d.t, d.do("versions", "p", "a\xff"), `[{"version":1,"at":"`, `{"version":2,`)
	d.expect(`{"n":2}`, "get", "p", "a\xff", "--version", "2")
	d.refuse("no such version", "restore", "p", "a\xff", "3")
	d.expect(`{"restored":1,"purchasesSince":[]}`, "restore", "p", "a\xff", "1")
	d.expect(`{"n":1}`, "get", "p", "a\xff")
	d.refuse(`no store is named "q"`, "erase", "q", "a\xff")
	d.do("erase", "p", "a\xff")
	d.expect(`[]`, "versions", "p", "a\xff")
}

func checkScores(d target) {
	d.expect(`[{"rank":1,"key":"fast","value":2},{"rank":2,"key":"slow","value":9}]`, "top", "laps")
	d.do("remove", "laps", "fast")
	d.expect(`[{"rank":1,"key":"slow","value":9}]`, "top", "laps")
	d.do("set", "o", "x", "8")
	d.expect(`[{"rank":1,"key":"x","value":8}]`, "top", "o", "--limit", "1")
	d.refuse("after --", "set", "o", "x", "-8")
	d.expect("-8", "set", "o", "x", "--", "-8")
	d.refuse("holds only numbers", "set", "o", "x", `"many"`)
	d.refuse("no ordered store or leaderboard", "top", "p")
}

func TestKeysArePaged(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, nil)
	harness.Exec(t, `for i = 1, 20000 do store("p"):set(i, true) end`, "--world", dir)
	for limit, want := range map[string]int{"0": 20000, "10001": 10001} {
		if got := strings.Count(at(t, "--world", dir).do("keys", "p", "--limit", limit), ",") + 1; got != want {
			t.Errorf("--limit %s: got %d keys, want %d", limit, got, want)
		}
	}
}

func TestAWrongFolderIsLeftEmpty(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, nil)
	at(t, "--world", dir).refuse("there is no world.sqlite", "get", "p", "k")
	at(t, "--world", dir).refuse("there is no world.sqlite", "erase", "p", "k")
	at(t).refuse("there is no world.sqlite", "set", "p", "k", "1")
	at(t, "--world", dir+"/typo").refuse("no world folder", "set", "p", "k", "1")
	at(t, "--catalog", dir+"/typo.sqlite").refuse("nor a file that exists", "stores")
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the folder now holds %v", left)
	}
}

func TestAFleetsFileIsPointedOut(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, nil)
	harness.Exec(t, "", "--catalog", filepath.Join(dir, "fleet.sqlite"))
	d := at(t, "--world", dir)
	d.refuse("add --catalog", "get", "p", "k")
	contains(t, d.run("", "set", "p", "k", "1").Stderr, "a fleet does not read", "add --catalog")
}

func TestChangesGoThroughTheLiveSession(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": game})
	p, d := harness.Serve(t, dir), at(t, "--world", dir)
	ann := join(t, p, wire.Greeting{Name: "Ann"})
	ann.play("earn", "5 sword,map")
	ann = ann.rejoin(p)
	key := ann.key()
	contains(t, d.do("players", "an"), `"online":true`, `"saves":[{"store":"players","key":"`+key)

	ann.play("lose", "5 map")
	base := harness.Save(t, t.TempDir(), "base.json", d.do("get", "players", key))
	ann.play("earn", "10 map")
	ann.play("find", "10 map,gem")
	d.refuse("coins was 5 and is now 10", "set", "players", key, `{"bag":["map"],"coins":50}`, "--base", base)
	d.refuse("does not fit the schema", "set", "players", key, `{"bag":["map"],"coins":"many"}`)
	d.refuse("kick its player first", "remove", "players", key)
	d.do("set", "players", key, `{"bag":["sword","map"],"coins":5}`, "--base", base)
	ann.play("buy", "10 map,gem,sword")
	p.Stderr.Await(`operator: set store=players key=` + key + ` change=.*sword`)

	d.expect(`{"restored":1,"purchasesSince":["order-1"]}`, "restore", "players", key, "1")
	ann.play("look", "5 sword,map")
	if info, err := os.Stat(filepath.Join(dir, "world.console")); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Fatalf("world.console: %v, %v", info, err)
	}

	// The answer came after the disk, and the address file that is left behind misleads nobody.
	p.Kill()
	d.expect(`{"bag":["sword","map"],"coins":5}`, "get", "players", key)
	d.expect(`{"bag":["map","gem","sword"],"coins":10,"vip":true}`, "get", "players", key, "--version", "4")
	contains(t, d.do("players", "ANN"), `"online":false`, `"saves":[{"store":"players","key":"`+key, `"aliases"`)

	d.do("set", "players", key, `{"coins":"broken"}`)
	p = harness.Serve(t, dir)
	p.Stdout.Await("ready")
	contains(t, d.run("", "get", "players", key).Stderr, "does not fit the schema")
	d.expect(`{"coins":1}`, "set", "players", key, `{"coins":1}`)
	p.Stop()
	if _, err := os.Stat(filepath.Join(dir, "world.console")); !os.IsNotExist(err) {
		t.Errorf("world.console outlived the server: %v", err)
	}
}

func TestEditsSurviveReloads(t *testing.T) {
	harness.Slow(t, "makes 600 edits across 30 reloads")
	t.Parallel()
	const source = `store("p"):session("k").ended:connect(function(why) print("ended", why) end) print("ready")`
	for _, flags := range [][]string{nil, {"--catalog", filepath.Join(t.TempDir(), "catalog.sqlite")}} {
		dir := harness.World(t, harness.Files{"main.luau": source})
		p := harness.Serve(t, dir, flags...)
		p.Stdout.Await("ready")
		for i := range 15 {
			harness.Save(t, dir, "main.luau", fmt.Sprint(source, " --", i))
			for j := range 20 {
				add := fmt.Sprintf(`"action":"set","store":"p","key":"k","base":"{}","value":"[%d]"`, i*20+j)
				if reply := ask(t, p, add); !strings.HasPrefix(reply, "[") || strings.Count(reply, ",") != i*20+j {
					t.Fatalf("%q: edit %d gave %s", flags, i*20+j, reply)
				}
			}
			p.Stdout.Await("ready")
		}
		if versions := ask(t, p, `"action":"versions","store":"p","key":"k"`); !strings.Contains(versions, `"version":15,`) {
			t.Errorf("15 reloads and one run of edits should leave version 15 among the newest: %s", versions)
		}
		contains(t, ask(t, p, `"action":"erase","store":"p","key":"k"`), `"ok":true`)
		p.Stdout.Await("ended\terased")
	}
}

func TestAFleetNamesTheHolder(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": game})
	catalog := filepath.Join(dir, "catalog.sqlite")
	p := harness.Serve(t, dir, "--catalog", catalog)
	guest, d := join(t, p, wire.Greeting{}), at(t, "--catalog", catalog)
	d.refuse("in that server's console", "set", "players", guest.key(), `{"coins":1}`)

	contains(t, ask(t, p, `"action":"set","store":"players","key":"`+guest.key()+`","base":"{}","value":"{\"coins\":7}","force":true`), `"coins":7`)
	guest.play("look", "7 sword,map")
	contains(t, d.do("players", guest.Welcome.Name), guest.key())
}
