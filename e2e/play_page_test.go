package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"moudserver/internal/testkit/browser"
	"moudserver/internal/testkit/harness"
	"moudserver/runtime/wire"
)

const myBody = `[...game.world.descendants()].find((i) => i.className === "Character" && i.props.owner === game.player.id)`

// playerIn waits for a tab to be playing, and returns the id of its player.
func playerIn(tab *browser.Tab) string {
	tab.Await(`game.status === "playing" && game.world.children.size > 0`)
	return tab.Eval("game.player.id")
}

func copyWorld(t *testing.T, name string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(harness.Path("worlds", name))); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{"world.sqlite", "world.sqlite-wal", "world.sqlite-shm"} {
		os.Remove(dir + "/" + file) // left by whoever played in the checkout
	}
	return dir
}

func TestTwoTabsPlayCoins(t *testing.T) {
	t.Parallel()
	dir, profile := copyWorld(t, "coins"), t.TempDir()
	// The first coins lie east and west of the spawn points, and the magpie has no time to get there.
	source, _ := os.ReadFile(dir + "/server/main.luau")
	harness.Save(t, dir, "server/main.luau", string(source)+`
		for n, x in { -4, 4 } do
			local coin = arena.coins:children()[20 + n]
			coin.position = vec3(x, 0.5, 0)
			coin:setAttribute("worth", 100)
		end`)
	server := harness.Serve(t, dir)
	url := server.URL()
	chromium := browser.StartIn(t, profile)
	desktop := chromium.Open(url)
	first := playerIn(desktop)
	phone := chromium.OpenPhone(url)
	second := playerIn(phone)
	if first == second {
		t.Fatal("two tabs are one player")
	}

	// Each heads away from the middle: one by key, and one by finger.
	const outward, rich = "Math.sign(" + myBody + ".props.cframe.$cframe[0])", `parseInt(document.querySelector('[data-name="Purse"]').innerText) >= 95`
	release := desktop.Hold(map[string]string{"1": "KeyD", "-1": "ArrowLeft"}[desktop.Eval(outward)])
	desktop.Await(rich)
	release()
	release = phone.Drag(195, 500, map[string]float64{"1": 60, "-1": -60}[phone.Eval(outward)], 0)
	phone.Await(rich)
	phone.Screenshot("coins-phone")
	release()
	desktop.Click(`[data-name="Boots"]`)
	desktop.AwaitText("Boots  1/5")
	desktop.Screenshot("coins")

	harness.Save(t, dir, "server/main.luau", string(source)+`
		game.world:add("ScreenGui"):add("TextLabel", { text = "Just edited" })`)
	desktop.AwaitText("Just edited")
	phone.AwaitText("Just edited")

	phone.Do(chromedp.Reload())
	if playerIn(phone) != second {
		t.Error("a refresh changed the player")
	}

	server.Stop()
	desktop.AwaitText("Reconnecting")
	harness.Serve(t, dir, "--listen", strings.TrimPrefix(url, "http://"))
	if playerIn(desktop) != first || playerIn(phone) != second {
		t.Error("a restart changed the players")
	}
	desktop.AwaitText("Boots  1/5")
	phone.Await(rich)

	chromium.Close()
	if playerIn(browser.StartIn(t, profile).Open(url)) != first {
		t.Error("reopening the browser changed the first player")
	}
}

const layoutWorld = `
local screen = game.world:add("ScreenGui")
local list = screen:add("Frame", { name = "List", position = udim2(0.5, 0, 0, 100), anchorX = 0.5, size = udim2(0, 300, 0, 0), automaticSize = "y" })
list:add("UIListLayout", { padding = udim(0, 5), horizontalAlignment = "right" })
list:add("UIPadding", { paddingTop = udim(0, 10), paddingRight = udim(0.1, 0) })
list:add("UICorner", { cornerRadius = udim(0, 12) })
local row = udim2(0.5, 0, 0, 30)
local echo = list:add("TextLabel", { name = "Echo", size = row, layoutOrder = 3 })
list:add("TextLabel", { text = "Invisible", size = row, visible = false })
list:add("TextBox", { name = "Box", size = row, layoutOrder = 1 }).submitted:connect(function(player, text)
	echo.text = player.name .. " said " .. text
end)
list:add("TextButton", { name = "Out", size = row, layoutOrder = 2 }).activated:connect(function(player)
	player:kick("<i>Goodbye</i>")
end)
game.world:add("ReplicatedStorage"):add("ScreenGui"):add("TextLabel", { text = "Stored" })

local wall = game.world:add("Part", { position = vec3(0, 2, 8), size = vec3(4, 1, 1) })
local sign = wall:add("SurfaceGui"):add("TextButton", { name = "Sign", text = "Press", size = udim2(1, 0, 1, 0) })
sign.activated:connect(function() sign.text = "Pressed" end)

game.world:add("RemoteFunction", { name = "twice" }).onServerInvoke = function(player, n) return n * 2, wall end
game.players.joined:connect(function(player)
	leaderboard("<u>wins</u>"):set(player.id, 1234.5)
end)
task.every(0.05, function() list:setAttribute("beat", clock()) end)
`

func TestPlayPage(t *testing.T) {
	t.Parallel()
	server := harness.Serve(t, harness.World(t, harness.Files{"main.luau": layoutWorld}), "--memory")
	chromium := browser.Start(t)
	tab := chromium.Open(server.URL())
	id := playerIn(tab)
	expect := func(expression, want string) {
		t.Helper()
		if got := tab.Eval(expression); got != want {
			t.Errorf("%s is %q; want %q", expression, got, want)
		}
	}

	tab.AwaitText("Press")
	for name, want := range map[string]string{"List": "490,100,300,110", "Box": "625,110,135,30", "Out": "625,145,135,30", "Echo": "625,180,135,30"} {
		expect(fmt.Sprintf(`((box, stage) => [box.x, box.y - stage.y, box.width, box.height])(
			document.querySelector('[data-name=%q]').getBoundingClientRect(), stage.getBoundingClientRect())`, name), want)
	}
	expect(`getComputedStyle(document.querySelector('[data-name="List"]')).borderRadius`, "12px")
	expect(`/Invisible|Stored/.test(document.body.innerText)`, "false")
	expect(`((sign) => Math.round(9 * sign.getBoundingClientRect().height / sign.offsetHeight))(document.querySelector('[data-name="Sign"]'))`, "12")
	tab.Eval(`document.querySelector('[data-name="Sign"]').focus()`)
	tab.Do(chromedp.KeyEvent("\r"))
	tab.AwaitText("Pressed")
	expect(`game.invoke(game.world.find("twice"), 21).then(([n, part]) => [n, part.className])`, "42,Part")
	tab.Eval(`(window.earlier = game.world.find("Out")).id`)

	const markup = "<b>wasd</b>"
	tab.Click("#me")
	tab.Do(chromedp.KeyEvent(markup + "\r"))
	tab.Await(`game.world.find("` + markup + `")`)
	expect(`[game.status, game.click(earlier)]`, "playing,false") // the new name took a new connection, and so a new tree
	tab.Type(`[data-name="Box"] input`, markup+"\r")
	tab.AwaitText(markup + " said " + markup)
	expect(myBody+".props.cframe.$cframe.filter((_, axis) => axis === 0 || axis === 2)", "0.5,0.5")

	tab.Click(`[data-name="Out"]`)
	tab.AwaitText("<i>Goodbye</i>")
	expect(`[game.status, document.querySelectorAll("b, i").length]`, "kicked,0")
	tab.Click("#rejoin")
	if playerIn(tab) != id {
		t.Error("joining again changed the player")
	}
	harness.Join(t, server.URL(), wire.Greeting{Token: tab.Eval("game.player.token")})
	tab.AwaitText("another tab")
	expect("game.status", "kicked")

	tab.Do(chromedp.Navigate(server.URL() + "/leaderboards?window=week"))
	expect(`[...document.querySelectorAll("h3, .name, .score")].map((e) => e.firstChild.data.trim())`, "<u>wins</u>,"+markup+",1,234.5")
	tab.Await(`document.querySelector("li img").naturalWidth > 0`)
}

func TestGuestsWithoutWebLocks(t *testing.T) {
	t.Parallel()
	server := harness.Serve(t, harness.Path("worlds", "hello"), "--memory")
	address := strings.TrimPrefix(server.URL(), "http://")
	server.Stop()
	url := "http://" + strings.Replace(address, "127.0.0.1", "game.test", 1)
	harness.Serve(t, harness.Path("worlds", "hello"), "--memory", "--public-url", url, "--listen", address).URL()

	chromium := browser.Start(t)
	one := chromium.Open(url)
	first := playerIn(one)
	if one.Eval("navigator.locks") != "undefined" {
		t.Fatal("the page has locks")
	}
	two := chromium.Open(url)
	if playerIn(two) == first {
		t.Error("two tabs are one player")
	}
	two.Do(chromedp.Reload())
	two.AwaitText("This is visit 2.")
}

// Worlds that take turns on one address share the browser's storage, and must not lose each other's guests.
func TestGuestsOfTwoWorlds(t *testing.T) {
	t.Parallel()
	dir := copyWorld(t, "hello")
	server := harness.Serve(t, dir)
	listen := []string{"--listen", strings.TrimPrefix(server.URL(), "http://")}
	tab := browser.Start(t).Open(server.URL())
	tab.AwaitText("This is visit 1.")
	server.Stop()

	server = harness.Serve(t, copyWorld(t, "race"), listen...)
	tab.AwaitText("Best laps this week")
	server.Stop()

	harness.Serve(t, dir, listen...)
	tab.AwaitText("This is visit 2.")
}
