// Package operate tests the console, the data commands and monitoring through the real binary.
package operate

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"moudserver/clients/goclient"
	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
	"moudserver/runtime/wire"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// game keeps a save for each player, and does what its RemoteFunction is asked.
const game = `
	local S = require("@moud/schema")
	local saves = store("players", { template = { coins = 0, bag = { "sword", "map" } }, schema = S.record({ coins = S.number() }, { open = true }) })
	local sessions = {}
	game.players.joined:connect(function(player)
		sessions[player] = saves:load("p_" .. player.id).session
		store("aliases"):set(player.id, player.name)
		print("loaded", player.name)
	end)
	game.players.leaving:connect(function(player)
		sessions[player]:release()
		print("left", player.name)
	end)
	game.world:add("RemoteFunction", { name = "play" }).onServerInvoke = function(player, what)
		local session = sessions[player]
		local data = session.data
		if what == "earn" then
			data.coins += 5
			leaderboard("coins"):submit(player.id, data.coins)
		elseif what == "find" then table.insert(data.bag, "gem")
		elseif what == "lose" then table.remove(data.bag, 1)
		elseif what == "buy" then session:grant("order-1", function(data) data.vip = true end)
		elseif what == "fail" then task.spawn(function() error("<b>boom</b>") end) end
		return data.coins .. " " .. table.concat(data.bag, ",")
	end
	print("ready")`

type player struct {
	*goclient.Client
	t *testing.T
}

func join(t *testing.T, p *harness.Process, hello wire.Greeting) player {
	t.Helper()
	c := harness.Join(t, p.URL(), hello)
	p.Stdout.Await("loaded")
	return player{c, t}
}

// rejoin ends a player's session, which keeps a version, and begins another.
func (c player) rejoin(p *harness.Process) player {
	c.Close()
	p.Stdout.Await("left")
	return join(c.t, p, wire.Greeting{Token: c.Welcome.Token})
}

func (c player) key() string { return "p_" + c.Welcome.ID }

// play requires the coins and the bag that the live session has after an action.
func (c player) play(what, want string) {
	c.t.Helper()
	got, err := c.Invoke(harness.Context(c.t), "play", `["`+what+`"]`)
	if err != nil || got != `["`+want+`"]` {
		c.t.Fatalf("%s: got %s, %v; want %q", what, got, err, want)
	}
}

// A target is the flags that name some data.
type target struct {
	t     *testing.T
	flags []string
}

func at(t *testing.T, flags ...string) target { return target{t, flags} }

func (d target) run(stdin string, args ...string) harness.Result {
	return harness.RunIn(d.t, d.t.TempDir(), stdin, append(append([]string{"data"}, d.flags...), args...)...)
}

// do requires a command to succeed, and returns its JSON on one line.
func (d target) do(args ...string) string {
	d.t.Helper()
	result := d.run("", args...)
	var text bytes.Buffer
	if result.Code != 0 || json.Compact(&text, []byte(result.Stdout)) != nil {
		d.t.Fatalf("%q: %s", args, result)
	}
	return text.String()
}

func (d target) expect(want string, args ...string) {
	d.t.Helper()
	if got := d.do(args...); got != want {
		d.t.Fatalf("%q:\n got %s\nwant %s", args, got, want)
	}
}

func (d target) refuse(why string, args ...string) {
	d.t.Helper()
	if result := d.run("", args...); result.Code != 1 || result.Stdout != "" || !strings.Contains(result.Stderr, why) {
		d.t.Fatalf("%q should fail with %q: %s", args, why, result)
	}
}

// ask sends the fields of a request to a server's console, and returns the reply.
func ask(t *testing.T, p *harness.Process, fields string) string {
	t.Helper()
	url, token := p.Console()
	_, reply := harness.Fetch(t, url+"/api/do", "{"+fields+"}", "Authorization", "Bearer "+token)
	return reply
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}
