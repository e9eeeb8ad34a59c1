//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"moudserver/internal/testkit/harness"
)

// Each round buys a coin, mails one, and trades one. Every start checks the books of the one before.
func TestKilledEconomyKeepsItsBooks(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": `
		local p = store("p", { template = { coins = 0, bought = 0, gifts = 0 } })
		local ada, bob = p:session("ada"), p:session("bob")
		bob:onMessage(function(gift, processed)
			assert(gift == bob.data.gifts + 1, "a gift came twice, or not at all")
			bob.data.gifts, bob.data.coins = gift, bob.data.coins + 1
			processed()
		end)
		print("books", ada.data.bought, ada.data.coins + bob.data.coins - ada.data.bought - bob.data.gifts)
		for round = math.max(ada.data.bought, 1), math.huge do
			assert(ada:grant(round, function(data) data.coins += 1 data.bought += 1 end))
			assert(ada.data.bought == round, "a purchase was granted twice")
			assert(p:message("bob", bob.data.gifts + 1).ok)
			assert(p:trade("ada", "bob", function(a, b) a.coins -= 1 b.coins += 1 end).ok)
			print("round", round)
			if round % 20 == 0 then task.wait(0.001) end
		end`})
	acknowledged := 0
	for life := range 8 {
		p := harness.Serve(t, dir, "--no-watch")
		books := p.Stdout.Await(`books\t(\d+)\t(\S+)`)
		if bought, _ := strconv.Atoi(books[1]); bought < acknowledged || books[2] != "0" {
			t.Fatalf("after round %d was printed, the start says %q", acknowledged, books[0])
		}
		for range 1 + 17*life {
			acknowledged, _ = strconv.Atoi(p.Stdout.Await(`round\t(\d+)`)[1])
		}
		if r := p.Kill(); strings.Contains(r.Stderr, "twice") {
			t.Fatal(r)
		}
	}
}

func TestSessionMovesBetweenServers(t *testing.T) {
	harness.Slow(t, "waits for a lease to expire")
	t.Parallel()
	catalog := filepath.Join(t.TempDir(), "catalog.sqlite")
	serve := func(name string) *harness.Process {
		return harness.Serve(t, harness.World(t, harness.Files{"place.toml": `id = "game"`, "main.luau": fmt.Sprintf(`
			local p = store("p", { template = { trail = "" } })
			local s = assert(p:load("ada").session)
			s.saving:connect(function(final, reason) if final then s.data.trail ..= reason .. " " end end)
			s.ended:connect(function(reason) print("ended", reason, table.isfrozen(s.data)) end)
			s:onMessage(function(message, processed) print("mail", message) processed() end)
			s.data.trail ..= "%s "
			s:save()
			print("holding", s.data.trail)`, name)}), "--catalog", catalog)
	}
	a := serve("a")
	a.Stdout.Await("holding\ta $")
	visitor := harness.Exec(t, `
		local p = store("p")
		print(p:load("ada", { quiet = true }).reason, p:edit("ada", error).reason, (pcall(p.session, p, "ada")), p:message("ada", "hi").ok)`,
		"--catalog", catalog, "--world", harness.World(t, harness.Files{"place.toml": `id = "game"`}))
	requireText(t, visitor, "inUse\tinUse\tfalse\ttrue")
	a.Stdout.Await("mail\thi")

	b := serve("b")
	b.Stdout.Await("holding\ta handedOver b $")
	a.Stdout.Await("ended\thandedOver\ttrue")

	b.Signal(syscall.SIGSTOP)
	serve("c").Stdout.Await("holding\ta handedOver b c $")
	b.Signal(syscall.SIGCONT)
	b.Stdout.Await("ended\tlost\ttrue")
}

func TestStoreHandleFollowsATestsReload(t *testing.T) {
	t.Parallel()
	r := harness.Run(t, "test", harness.World(t, harness.Files{
		"main.luau": `
			local s = store("p", { template = { hours = 0 } }):session("ada")
			task.every(3600, function() s.data.hours += 1 end)`,
		"main.test.luau": `
			test("a week", function(t)
				local p = store("p")
				t:reload()
				t:advance(7 * 24 * 3600 + 1)
				t:equal(p:get("ada").hours, 168)
				t:equal(p:edit("ada", function(data) data.hours += 1 end).data.hours, 169)
			end)`,
	}))
	if r.Code != 0 {
		t.Fatal(r)
	}
}

func TestStateCopiedInBySavingSurvivesACrash(t *testing.T) {
	harness.Slow(t, "plays for 2.5 real seconds")
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": `
		local s = store("p"):session("ada")
		local played = s.data.played or 0
		print("resumed", played)
		s.saving:connect(function() s.data.played = played end)
		task.every(0.1, function()
			played += 1
			print("played", played)
		end)`})
	p := harness.Serve(t, dir, "--no-watch")
	p.Stdout.Await(`played\t25$`)
	p.Kill()
	// A second holds ten of the steps.
	resumed, _ := strconv.Atoi(harness.Serve(t, dir, "--no-watch").Stdout.Await(`resumed\t(\d+)`)[1])
	if resumed < 15 {
		t.Fatalf("25 steps were played, and %d survived", resumed)
	}
}
