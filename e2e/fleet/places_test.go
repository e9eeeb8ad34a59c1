//go:build unix

package fleet

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"moudserver/clients/goclient"
	"moudserver/internal/testkit/browser"
	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
	"moudserver/runtime/wire"
)

// startFleet runs `moudserver fleet`, and returns the URL of each named place.
func startFleet(t *testing.T, world string, places int, flags ...string) (*harness.Process, map[string]string) {
	args := []string{"fleet", world, "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0"}
	p := harness.Start(t, append(args, flags...)...)
	urls := map[string]string{}
	for range places {
		found := p.Stderr.Await(`^\[(\w+)\] .*play at (\S+)`)
		urls[found[1]] = found[2]
	}
	return p, urls
}

// pidOf returns the latest process of a place.
func pidOf(p *harness.Process, place string) int {
	found := regexp.MustCompile(`place=`+place+` pid=(\d+)`).FindAllStringSubmatch(p.Stderr.String(), -1)
	pid, _ := strconv.Atoi(found[len(found)-1][1])
	return pid
}

func TestTheTripInABrowser(t *testing.T) {
	t.Parallel()
	chromium := browser.Start(t)
	p, urls := startFleet(t, harness.Path("worlds", "arena"), 2, "--data", t.TempDir())
	tab := chromium.Open(urls["lobby"])
	tab.AwaitText("Lobby. Coins: 0")
	who := tab.Eval("game.player.id + game.player.name")
	tab.Screenshot("lobby")

	tab.Click(`[data-name="go"]`)
	tab.AwaitText("Arena. Coins: 0")
	tab.Screenshot("arena")
	release := tab.Hold("KeyD")
	tab.AwaitText("Arena. Coins: 1")
	release()
	if now := tab.Eval("game.player.id + game.player.name"); now != who {
		t.Errorf("%s arrived as %s", who, now)
	}
	tab.Click(`[data-name="go"]`)
	tab.AwaitText("Welcome back! Won: 1. Coins: 1")

	// When the arena dies under a player, the page goes home with the save intact.
	tab.Click(`[data-name="go"]`)
	tab.AwaitText("Arena. Coins: 1")
	if err := syscall.Kill(pidOf(p, "arena"), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	tab.AwaitText("Lobby. Coins: 1")
	// Until the dead server's listing lapses, a teleport may lead there and so home again.
	tab.Await(`document.body.innerText.includes("Arena. Coins: 1") || document.querySelector('[data-name="go"]').click()`)
	p.Stop()
}

var twoPlaces = harness.Files{
	"place.toml": "[places.vault]\nmaxPlayers = 1\n",
	"server/main.luau": `
		game.world:add("RemoteFunction", { name = "go" }).onServerInvoke = function(player)
			return select(2, pcall(player.teleport, player, "vault", { from = game.place }))
		end`,
	"server/vault.luau": `game.players.arrived:connect(function(player, data) print("arrived", player.id, player.name, data.from) end)`,
	"all.server.luau": `
		game.reloaded:connect(function() print("reloaded", game.place) end)
		game:bindToClose(function() orderedStore("closes"):increment(game.place); print("closed", game.place) end)`,
}

func TestTickets(t *testing.T) {
	t.Parallel()
	p, urls := startFleet(t, harness.World(t, twoPlaces), 2, "--catalog", pgtest.Shared(t))
	ctx := harness.Context(t)
	traveller := harness.Join(t, urls["main"], wire.Greeting{Name: "Ada"})
	if err := traveller.Send(ctx, wire.Message{Kind: wire.Invoke, ID: traveller.Tree.Find("go").ID, Call: 1, Args: []byte("[]")}); err != nil {
		t.Fatal(err)
	}
	frame, err := traveller.Await(ctx, "teleport")
	if err != nil || frame.URL != urls["vault"] {
		t.Fatalf("sent to %q, %v", frame.URL, err)
	}
	refused := func(place, ticket string) {
		t.Helper()
		_, err := goclient.Dial(ctx, urls[place], wire.Greeting{Ticket: ticket})
		if kick, ok := errors.AsType[*goclient.Kick](err); !ok || !strings.Contains(kick.Reason, "already used") {
			t.Errorf("%s took the ticket %q: %v", place, ticket, err)
		}
	}
	refused("main", frame.Ticket)
	refused("vault", frame.Ticket+"x")
	harness.Join(t, frame.URL, wire.Greeting{Ticket: frame.Ticket})
	p.Stdout.Await("arrived\t" + traveller.Welcome.ID + "\tAda\tmain")
	refused("vault", frame.Ticket)

	answer, err := harness.Join(t, urls["main"], wire.Greeting{}).Invoke(ctx, "go", "[]")
	if !strings.Contains(answer, "every server is full") {
		t.Errorf("a second player: %s, %v", answer, err)
	}
	commands, err := exec.Command("ps", "-ww", "-o", "args", "-p", strconv.Itoa(pidOf(p, "vault"))).Output()
	if errors.Is(err, exec.ErrNotFound) {
		harness.Missing(t, "ps is not installed")
	}
	if seen := string(commands) + p.Stop().Stderr; err != nil || strings.Contains(seen, pgtest.Password) {
		t.Errorf("the password shows (%v):\n%s", err, seen)
	}
}

func TestServersFollowTheirFleet(t *testing.T) {
	t.Parallel()
	world := harness.World(t, twoPlaces)
	p, urls := startFleet(t, world, 2, "--", "--no-watch")
	for _, address := range urls {
		harness.Join(t, address, wire.Greeting{})
	}
	p.Signal(syscall.SIGHUP)
	p.Stdout.Await("reloaded")
	p.Stdout.Await("reloaded")
	if out := p.Stop().Stdout; strings.Count(out, "closed\tvault") != 2 || strings.Count(out, "closed\tmain") != 2 {
		t.Errorf("each place should close on the reload and on the stop:\n%s", out)
	}

	// The servers of a fleet that is killed still stop cleanly.
	p, urls = startFleet(t, world, 2)
	for _, address := range urls {
		harness.Join(t, address, wire.Greeting{})
	}
	p.Kill()
	harness.Exec(t, `
		local closes = orderedStore("closes")
		repeat task.wait(0.05) until closes:get("main") == 3 and closes:get("vault") == 3`,
		"--catalog", filepath.Join(world, "fleet.sqlite"))
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	world := harness.World(t, twoPlaces)
	lone := harness.Serve(t, world, "--memory")
	answer, err := harness.Join(t, lone.URL(), wire.Greeting{}).Invoke(harness.Context(t), "go", "[]")
	if !strings.Contains(answer, "`moudserver fleet WORLD` runs every place") {
		t.Errorf("a teleport from a lone server: %s, %v", answer, err)
	}
	taken, _ := url.Parse(lone.URL())
	port, _ := strconv.Atoi(taken.Port())
	onePlace := harness.World(t, harness.Files{"main.luau": ""})
	for want, args := range map[string][]string{
		"no place \"moon\", only main, vault": {"run", world, "--place", "moon"},
		"there is no world folder":            {"fleet", filepath.Join(world, "nowhere")},
		"main: could not start":               {"fleet", onePlace, "--console", "127.0.0.1:0", "--listen", fmt.Sprint("127.0.0.1:", port)},
		"give --catalog before the --":        {"fleet", world, "--", "--catalog=x"},
		"--memory is for one server":          {"fleet", world, "--", "--memory"},
		"put {place} or {port}":               {"fleet", world, "--public-url", "https://example.com"},
	} {
		if r := harness.Run(t, args...); r.Code != 1 || !strings.Contains(r.Stderr, want) {
			t.Errorf("%q: %v\nwant %q", args, r, want)
		}
	}
	if _, err := os.Stat(filepath.Join(world, "fleet.sqlite")); err == nil {
		t.Error("a refused fleet left a catalog behind")
	}
}
