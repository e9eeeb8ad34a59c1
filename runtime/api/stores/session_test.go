package stores_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"moudserver/persist"
	"moudserver/persist/sessions"
	"moudserver/runtime/api/stores"
	"moudserver/runtime/luau/vm"
)

func TestOnlyChangedSessionsSaveThemselves(t *testing.T) {
	w, b := run(t, persist.Options{}, `
		local sessions, outside = {}, 0
		for i = 1, 200 do sessions[i] = store("p"):session(i) end
		sessions[1].saving:connect(function() if outside > 0 then sessions[1].data.outside = outside end end)
		task.wait(5)
		outside = 7
		sessions[2].data.bag = { { id = 1 } }
		sessions[3].data.touched = true
		sessions[3].data.touched = nil
		task.wait(5)
		sessions[2].data.bag[1].id = 2`)
	opened := b.commits.Load()
	w.loop.Advance(6 * time.Second)
	w.expectStored("1", `{"outside":7}`)
	w.expectStored("2", `{"bag":[{"id":1}]}`)
	w.loop.Advance(5 * time.Second)
	w.expectStored("2", `{"bag":[{"id":2}]}`)
	if n := b.commits.Load() - opened; n != 3 {
		t.Fatalf("%d saves were written, want 3", n)
	}
}

func TestAutomaticSavesLogEachFaultOnce(t *testing.T) {
	w, _ := run(t, persist.Options{Limits: persist.Limits{MaxValue: 100}}, `
		local p = store("p", { leaderboards = { top = function(data) return data.stats.wins end } })
		local s = p:session("ada")
		s.data.onUse = print
		for i = 1, 10 do
			s.data.coins = i
			if i > 5 then s.data.diary = string.rep("x", 100 + i) end
			task.wait(1)
		end`)
	w.loop.Advance(time.Minute)
	w.Stop()
	w.expectStored("ada", `{"coins":5}`)
	w.expectText("onUse is a function", 1)
	w.expectText("largest field is diary", 1)
	w.expectText("the function for leaderboard", 1)
}

func TestRunawayHandlerCostsNoSave(t *testing.T) {
	t.Parallel()
	w, _ := run(t, persist.Options{}, `
		local p = store("p", { leaderboards = { top = function(data) return data.coins end } })
		local ada, bob = p:session("ada"), p:session("bob")
		ada.data.coins, bob.data.coins = 1, 2
		ada.saving:connect(function() while true do end end)`)
	w.Stop()
	w.expectStored("ada", `{"coins":1}`)
	w.expectStored("bob", `{"coins":2}`)
}

func TestFailedMessageHandlerChangesNothing(t *testing.T) {
	w, _ := run(t, persist.Options{}, `
		local p = store("p", { template = { coins = 0 } })
		p:message("ada", 5)
		for _, finish in { error, task.wait, function() end, error } do
			local s = p:session("ada")
			s:onMessage(function(gift, processed)
				print("offered")
				s.data.coins += gift
				processed()
				finish()
			end)
			s:release()
		end`)
	w.expectStored("ada", `{"coins":5}`)
	w.expectText("offered", 3)
	w.expectText("a message handler may not wait", 1)
}

func TestChangesThatTheDatabaseRefuses(t *testing.T) {
	w, b := run(t, persist.Options{}, `
		local p = store("p", { template = { coins = 10 } })
		local ada, bob = p:session("ada"), p:session("bob")
		local function buy(data) data.coins += 100 end
		task.wait(1)
		local result = p:trade("ada", "bob", function(a, b) a.coins -= 3 b.coins += 3 end)
		print("trade", result.reason, ada.data.coins, bob.data.coins)
		print("grant", (ada:grant("order", buy)), (ada:grant("order", buy)))
		task.wait(10)
		print("grant", ada:grant("order", buy))`)
	b.intercept(func() error { return errDisk })
	w.loop.Advance(5 * time.Second)
	b.repair()
	w.loop.Advance(10 * time.Second)
	w.expectText("trade\tfailed\t10\t10\n", 1)
	w.expectText("grant\tfalse\tfalse\n", 1)
	w.expectText("grant\ttrue\n", 1)
	w.expectStored("ada", `{"coins":110}`)
	w.expectStored("bob", `{"coins":10}`)
}

func TestTradeThatWasBuiltOnIsPending(t *testing.T) {
	w, b := run(t, persist.Options{Fleet: true, Limits: persist.Limits{Timeout: 300 * time.Millisecond}}, `
		local p = store("p", { template = { coins = 10 } })
		local ada, bob = p:session("ada"), p:session("bob")
		task.wait(0.1)
		task.defer(function() bob.data.coins -= 13 end)
		print(p:trade("ada", "bob", function(a, b) a.coins -= 3 b.coins += 3 end).reason)`)
	b.intercept(func() error { return errDisk })
	w.loop.Advance(200 * time.Millisecond)
	b.repair()
	w.Stop()
	w.expectText("pending\n", 1)
	w.expectStored("ada", `{"coins":7}`)
	w.expectStored("bob", `{"coins":0}`)
}

// The task is cancelled while its nth commit is on its way.
func TestCancelledTaskLeavesNoStuckKey(t *testing.T) {
	for step := range 3 {
		w, b := run(t, persist.Options{Fleet: true}, `
			local p, s = store("p"), nil
			local worker = task.delay(0.1, function()
				s = p:session("ada")
				s.data.coins = 1
				s:save()
				s:release()
				print("never")
			end)
			game.reloaded:wait()
			task.cancel(worker)
			game.reloaded:wait()
			if s then s:release() end
			local again = p:load("ada")
			print("loaded", again.ok, again.ok and again.session.data.coins == (s and 1))`)
		commits := make(chan int, 100)
		for i := range cap(commits) {
			commits <- i
		}
		b.intercept(func() error {
			if <-commits == step {
				cancelled := make(chan struct{})
				w.loop.Post(func() {
					w.Env().Reloaded.Fire()
					close(cancelled)
				})
				<-cancelled
			}
			return nil
		})
		w.loop.Advance(200 * time.Millisecond)
		w.Env().Reloaded.Fire()
		w.loop.Advance(200 * time.Millisecond)
		w.expectText("never", 0)
		w.expectText("loaded\ttrue\ttrue\n", 1)
		w.Stop()
	}
}

func TestOperatorsEditGoesThroughTheLiveSession(t *testing.T) {
	w, _ := run(t, persist.Options{}, `
		local p = store("p", { template = { coins = 0 } })
		local s = p:session("ada")
		local bag, slots = { { id = "axe" }, { id = "hat" }, { id = "pen" } }, { [5] = "x", [9] = "y" }
		s.data.bag, s.data.slots, s.data.old = bag, slots, true
		task.wait(5)
		print("live", s.data.coins, s.data.bag == bag, #bag, bag[1].id, slots[5], slots[9], s.data.old)`)
	const wanted = `{"bag":[{"id":"sword"},{"id":"hat"}],"coins":50,"slots":{"5":"z"}}`
	edit := func(key, text string, fault error) (old string, err error) {
		w.Env().Go(func(t *vm.Thread) {
			_, err = stores.Edit(t, "p", key, func(data []byte) ([]byte, error) {
				old = string(data)
				return []byte(text), fault
			})
		})
		return old, err
	}
	if old, err := edit("ada", " "+wanted, nil); err != nil || !strings.Contains(old, "axe") {
		t.Fatal(old, err)
	}
	w.expectStored("ada", wanted)
	w.loop.Advance(10 * time.Second)
	w.expectText("live\t50\ttrue\t2\tsword\tz\tnil\tnil\n", 1)

	if _, err := edit("ada", "{}", errDisk); !errors.Is(err, errDisk) {
		t.Fatal(err)
	}
	if _, err := edit("ada", "5", nil); !errors.Is(err, persist.ErrRefused) {
		t.Fatal(err)
	}
	w.expectStored("ada", wanted)

	if old, err := edit("bob", `{"level":2}`, nil); err != nil || old != `{"coins":0}` {
		t.Fatal(old, err)
	}
	var filled []byte
	w.Env().Go(func(thread *vm.Thread) {
		_ = stores.Do(thread, "p", func(ctx context.Context, saves sessions.Store) (err error) {
			filled, err = saves.Get(ctx, "bob")
			return err
		})
	})
	if string(filled) != `{"coins":0,"level":2}` {
		t.Fatalf("read %s", filled)
	}
}

func TestTaskStartedInsideAChangeWaitsForIt(t *testing.T) {
	w, _ := run(t, persist.Options{}, `
		local p, banned = store("p", { template = { coins = 0 } }), signal("banned")
		local ada, bob = p:session("ada"), p:session("bob")
		banned:connect(function(session) session:release() end)
		ada:onMessage(function(_, processed)
			banned:fire(ada)
			ada.data.coins = 1
			processed()
		end)
		p:message("ada", "ban")
		p:edit("bob", function(data)
			data.coins = 2
			banned:fire(bob)
			error("undo")
		end)
		task.wait()
		print("active", ada:isActive(), bob:isActive())`)
	w.loop.Advance(time.Second)
	w.expectText("active\tfalse\tfalse\n", 1)
	w.expectStored("ada", `{"coins":1}`)
	w.expectStored("bob", `{"coins":0}`)
}

func TestBadValueInARequiredFieldCostsNothingElse(t *testing.T) {
	w, _ := run(t, persist.Options{}, `
		local schema = require("@moud/schema")
		local bag = schema.array(schema.record({ wear = schema.number() }))
		local p = store("p", { schema = schema.record({ coins = schema.number(), level = schema.number(), bag = bag }) })
		local s = p:session("ada")
		s.data.coins, s.data.bag = 500, { { wear = 1 }, { wear = 2 } }
		s:save()
		s.data.coins, s.data.bag[2].wear, s.data.bag[3], s.data.level = 0 / 0, 1 / 0, print, 2
		task.wait(2)
		print("granted", s:grant("order", function(data) data.level += 1 end))
		print(pcall(s.release, s))`)
	w.loop.Advance(time.Second)
	w.expectStored("ada", `{"bag":[{"wear":1},{"wear":2}],"coins":500,"level":2}`)
	w.loop.Advance(2 * time.Second)
	w.expectStored("ada", `{"bag":[{"wear":1},{"wear":2}],"coins":500,"level":3}`)
	w.expectText("granted\ttrue\n", 1)
	w.expectText("coins is NaN", 2)
}

func TestRollbackCoversATableThatAnotherSessionSavesMeanwhile(t *testing.T) {
	w, _ := run(t, persist.Options{}, `
		local p, pet = store("p"), { age = 1 }
		local ada, bob = p:session("ada"), p:session("bob")
		ada.data.pet, bob.data.pet = pet, pet
		p:edit("ada", function(data)
			bob:save()
			data.pet.age = 2
			error("undo")
		end)`)
	w.Stop()
	w.expectStored("ada", `{"pet":{"age":1}}`)
	w.expectStored("bob", `{"pet":{"age":1}}`)
}

func TestSessionEndsOnlyBetweenEvents(t *testing.T) {
	w, b := run(t, persist.Options{}, `
		local s = store("p"):session("ada")
		s.ended:connect(function(why) print("ended", why) end)
		task.wait(0.1)
		store("other"):set("k", 1)
		s.data = { coins = 6 }
		print("active", s:isActive(), table.isfrozen(s.data))
		print(pcall(s.release, s))
		print("active", s:isActive(), table.isfrozen(s.data))`)
	b.intercept(func() error { // as an operator would, while the script runs
		b.repair()
		saves, _ := sessions.Of(w.db).Store("p")
		return saves.Erase(context.Background(), "ada")
	})
	w.loop.Advance(time.Second)
	w.expectText("active\ttrue\tfalse\nended\terased\nfalse\t", 1)
	w.expectText("no longer held by this session (erased)\nactive\tfalse\ttrue", 1)
	w.expectStored("ada", "")
}

func TestErasedLoadDoesNotDisplaceALaterSession(t *testing.T) {
	w, _ := run(t, persist.Options{}, `
		local p, later = store("p"), nil
		local first = p:load("ada", { cancel = function()
			if later == nil and not pcall(p.set, p, "ada", {}) then -- the load holds the key, and has not returned
				p:erase("ada")
				later = p:session("ada")
			end
		end }).session
		task.wait()
		print("active", first:isActive(), table.isfrozen(first.data), later:isActive())
		later.data.coins = 5`)
	w.loop.Advance(100 * time.Millisecond)
	w.Stop()
	w.expectText("active\tfalse\ttrue\ttrue", 1)
	w.expectStored("ada", `{"coins":5}`)
}
