package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"moudserver/clients/bots"
	"moudserver/clients/goclient"
	"moudserver/internal/testkit/harness"
	"moudserver/runtime/wire"
)

func TestExampleWorlds(t *testing.T) {
	t.Parallel()
	worlds, err := os.ReadDir(harness.Path("worlds"))
	if err != nil || len(worlds) == 0 {
		t.Fatal("no worlds:", err)
	}
	for _, world := range worlds {
		for _, command := range []string{"check", "test"} {
			if r := harness.Run(t, command, harness.Path("worlds", world.Name())); r.Code != 0 {
				t.Errorf("%s %s: %s", command, world.Name(), r)
			}
		}
	}
}

func TestCoinsShowsEveryKindOfStore(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	expect := func(server *harness.Process, sinceStart, ever string) {
		for _, line := range []string{
			"game.persist +load " + sinceStart, "store +load " + ever, "session .* hoarded " + ever,
			"orderedStore .* Magpie " + ever, `leaderboard .* Magpie \d`,
		} {
			server.Stdout.Await("^" + line)
		}
	}
	server := harness.Serve(t, harness.Path("worlds", "coins"), "--data", data)
	expect(server, "1", "1")
	server.Signal(syscall.SIGHUP)
	expect(server, "2", "2")
	server.Stop()
	expect(harness.Serve(t, harness.Path("worlds", "coins"), "--data", data), "1", "3")
}

const echoWorld = `
game.world:add("RemoteFunction", { name = "echo" }).onServerInvoke = function(_, ...) return ... end
game.world:add("RemoteFunction", { name = "broken" }).onServerInvoke = function() error("oops") end
game.world:add("Remote", { name = "note" }).onServerPlayer:once(function(_, text) print("noted", text) end)
game.world:add("ScreenGui"):add("TextButton").activated:once(function() print("pressed") end)
`

func TestAGuestSurvivesACrashRightAfterTheFirstWelcome(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": echoWorld})
	server := harness.Serve(t, dir)
	before := harness.Join(t, server.URL(), wire.Greeting{Name: "Ada"}).Welcome
	server.Kill()
	if after := harness.Join(t, harness.Serve(t, dir).URL(), wire.Greeting{Token: before.Token}).Welcome; after != before {
		t.Errorf("%+v came back as %+v", before, after)
	}
}

func TestAFleetSharesItsGuests(t *testing.T) {
	t.Parallel()
	dir, catalog := harness.World(t, harness.Files{"main.luau": echoWorld}), t.TempDir()+"/catalog.sqlite"
	one, two := harness.Serve(t, dir, "--catalog", catalog), harness.Serve(t, dir, "--catalog", catalog)
	here := harness.Join(t, one.URL(), wire.Greeting{Name: "Ada"}).Welcome
	if there := harness.Join(t, two.URL(), wire.Greeting{Token: here.Token}).Welcome; there != here {
		t.Errorf("%+v is %+v on the other server", here, there)
	}
}

func TestAForgedIDClosesOnlyItsConnection(t *testing.T) {
	t.Parallel()
	url := harness.Serve(t, harness.World(t, harness.Files{"main.luau": echoWorld}), "--memory").URL()
	ctx, honest, forger := harness.Context(t), harness.Join(t, url, wire.Greeting{}), harness.Join(t, url, wire.Greeting{})
	if err := forger.Send(ctx, wire.Message{Kind: wire.Click, ID: 1 << 40}); err != nil {
		t.Fatal(err)
	}
	if _, err := forger.Await(ctx, "nothing"); !errors.As(err, new(*goclient.Kick)) {
		t.Errorf("the forger got %v", err)
	}
	if got, err := honest.Invoke(ctx, "echo", `["é",{"$vec3":[1,2,3]}]`); got != `["é",{"$vec3":[1,2,3]}]` {
		t.Errorf("the other player got %s, %v", got, err)
	}
}

func TestBots(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": echoWorld})
	server := harness.Serve(t, dir, "--memory")
	for _, test := range []struct{ flags, heard string }{
		{"--rate 40", "pressed"},
		{`--remote note --args ["hi"]`, "noted\thi"},
	} {
		playing := harness.Start(t, append([]string{"bots", server.URL(), "-c", "4", "-d", "1h"}, strings.Fields(test.flags)...)...)
		server.Stdout.Await(test.heard)
		requireText(t, playing.Stop().Stdout, "players   4", "sent")
	}

	run := func(flags string) harness.Result {
		return harness.Run(t, append([]string{"bots", server.URL(), "-c", "2", "-d", "1h"}, strings.Fields(flags)...)...)
	}
	for flags, want := range map[string]string{
		"-c 17":                  "maxPlayers in place.toml is 16",
		"--remote ehco":          `it has ["echo" "broken" "note"]`,
		"--remote note --rate 0": "needs a RemoteFunction",
		"--remote echo --args 5": "must be a JSON array",
	} {
		if r := run(flags); r.Code != 1 || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: %s", flags, r)
		}
	}

	// A reload changes the limits of new connections.
	harness.Save(t, dir, "place.toml", "[limits]\nmessagesPerSecond = 5")
	server.Stderr.Await("reloaded")
	for remote, failing := range map[string]bool{"echo": false, "broken": true} {
		r := run("--json --rate 0 --remote " + remote)
		requireText(t, r.Stderr, "the limit is 5, set by messagesPerSecond under [limits]")
		var report bots.Report
		if err := json.Unmarshal([]byte(r.Stdout), &report); err != nil || (report.Failed > 0) != failing || (report.P99 > 0) == failing {
			t.Errorf("%s: %s", remote, r)
		}
	}
}
