package players_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
	"moudserver/runtime/players"
	"moudserver/runtime/script"
	"moudserver/runtime/tree"
)

const orderWorld = `
local saves = store("saves")
local function step(event, waits)
    return function(player, what)
        print(event, player.name, what)
        if waits or what == "read" then
            saves:get(player.id)
            saves:get(player.id)
            print("done", player.name, event)
        elseif what == "nap" then
            task.wait(1000)
        end
    end
end
game.players.joined:connect(step("joined", true))
game.players.arrived:connect(step("arrived"))
game.players.leaving:connect(step("leaving", true))
game.world:add("Remote", { name = "say" }).onServerPlayer:connect(step("said"))
game.world:add("Part").touched:connect(function(part) print("touched", part.parent.name) end)`

func newFleetRig(t *testing.T) (*rig, *slowBackend) {
	rows := newSlowBackend()
	return newRigOn(t, rows, true, script.NewVirtualLoop(time.Now()), orderWorld), rows
}

func TestAPlayersEventsWaitForTheirStoreCalls(t *testing.T) {
	r, rows := newFleetRig(t)
	ada, bob := r.join("ada"), r.join("bob")
	r.printed.take()

	rows.reads.Lock()
	ada.fire("say", `["nap"]`)
	ada.fire("say", `["read"]`)
	ada.fire("say", `["next"]`)
	bob.fire("say", `["free"]`)
	r.spin()
	ada.Player().Spawn(new(tree.Vec3))
	r.Players().EndTick()
	ada.Leave()
	r.spin()
	r.expect(r.printed, "said\tada\tnap", "said\tada\tread", "said\tbob\tfree")

	rows.reads.Unlock()
	r.run()
	r.expect(r.printed, "done\tada\tsaid", "touched\tada", "said\tada\tnext", "leaving\tada\tnil", "done\tada\tleaving")
	if count := r.Players().Count(); count != 1 {
		t.Errorf("%d players are left", count)
	}
}

func TestLeavingFinishesItsStoreCallsBeforeTheReplacementJoins(t *testing.T) {
	r, rows := newFleetRig(t)
	first := r.join("ada")
	r.printed.take()

	rows.reads.Lock()
	second := r.admit("ada")
	r.spin()
	third := r.admit("ada")
	r.spin()
	r.expect(r.printed, "leaving\tada\tnil")
	r.expect(&first.transcript, `close "You joined from another tab or device."`)
	r.expect(&second.transcript, `close "You joined from another tab or device."`)

	rows.reads.Unlock()
	r.tick()
	r.expect(r.printed, "done\tada\tleaving", "joined\tada\tnil", "done\tada\tjoined")
	if third.learn(); third.ids["say"] == 0 || third.Gone() {
		t.Error("the last connection did not get the seat")
	}
}

// A distantBackend takes seconds to read a save.
type distantBackend struct{ backend.Backend }

func (b distantBackend) Read(ctx context.Context, ref backend.Ref) (backend.Row, error) {
	if ref.Kind == backend.KindSave {
		time.Sleep(3 * time.Second)
	}
	return b.Backend.Read(ctx, ref)
}

func TestAReloadLetsALeavingHandlerFinishItsStoreCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRigOn(t, distantBackend{journal.Memory(backend.Options{})}, true, script.NewLoop(), orderWorld)
		ada := r.admit("ada")
		r.run()
		ada.Leave()
		r.spin()
		if err := r.Reload(r.program); err != nil {
			t.Fatal(err)
		}
		r.expect(r.printed, "joined\tada\tnil", "done\tada\tjoined", "leaving\tada\tnil", "done\tada\tleaving")
		r.Stop()
	})
}

func TestArrivedFollowsJoinedOnce(t *testing.T) {
	r, _ := newFleetRig(t)
	if _, err := r.Players().Admit(players.Identity{ID: "ada", Name: "ada", Arrival: []byte(`"gift"`)}, &client{}); err != nil {
		t.Fatal(err)
	}
	r.run()
	r.expect(r.printed, "joined\tada\tnil", "done\tada\tjoined", "arrived\tada\tgift")
	if err := r.Reload(r.program); err != nil {
		t.Fatal(err)
	}
	r.run()
	r.expect(r.printed, "joined\tada\tnil", "done\tada\tjoined")
}

func TestABanReachesOtherServers(t *testing.T) {
	rows := newSlowBackend()
	here, there := newRigOn(t, rows, true, script.NewLoop(), ""), newRigOn(t, rows, true, script.NewLoop(), "")
	ada := there.admit("ada")
	if err := here.Players().Ban(t.Context(), "ada", players.Ban{Reason: "spam"}); err != nil {
		t.Fatal(err)
	}
	there.Host().Loop.RunFor(time.Minute, func() bool { return there.Players().Count() == 0 })
	if got := ada.take(); !strings.HasSuffix(got, `close "You are banned: spam"`) {
		t.Errorf("got %s", got)
	}
}

func TestAStopWaitsForLeavingHandlers(t *testing.T) {
	r := newRig(t, `
		game.players.joined:connect(function() while true do task.wait(1) end end)
		game.players.leaving:connect(function(player) task.wait(2) print("left", player.name) end)
		game:bindToClose(function() print("closed at", clock()) end)`)
	ada := r.admit("ada")
	r.run()
	r.Stop()
	r.expect(r.printed, "left\tada", "closed at\t2")
	r.expect(&ada.transcript, `close ""`)
	if _, err := r.Players().Join(t.Context(), players.Identity{ID: "bob"}, &client{}); !errors.Is(err, players.ErrStopping) {
		t.Errorf("joining a stopped world gave %v", err)
	}
}

func TestTheBacklogIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, `
			local last = 0
			game.world:add("Remote", { name = "say" }).onServerPlayer:connect(function(_, n)
				assert(n == last + 1)
				last = n
			end)
			game.players.leaving:connect(function() print(last) end)`)
		defer r.Stop()
		ada := r.join("ada")
		var delivered atomic.Int64
		go func() {
			for n := range 1000 {
				ada.fire("say", fmt.Sprintf("[%d]", n+1))
				delivered.Add(1)
			}
			ada.Leave()
		}()
		if synctest.Wait(); delivered.Load() != 256 {
			t.Fatalf("%d messages wait for the script thread", delivered.Load())
		}
		r.Host().Loop.RunUntil(func() bool { return r.Players().Count() == 0 })
		r.expect(r.printed, "1000")
	})
}

func TestJoinFromManyGoroutinesAcrossReloads(t *testing.T) {
	r := newRig(t, `
		local sessions, saves = {}, store("saves")
		game.players.joined:connect(function(p) sessions[p] = saves:session(p.id) end)
		game.players.leaving:connect(function(p) sessions[p]:release() end)`)
	hub, loop, running := r.Players(), r.Host().Loop, 8
	for worker := range running {
		go func() {
			defer loop.Post(func() { running-- })
			for n := range 50 {
				id := fmt.Sprint("p", (worker+n)%3)
				seat, err := hub.Join(t.Context(), players.Identity{ID: id, Name: id}, &client{})
				if err != nil {
					t.Error(err)
					return
				}
				seat.Leave()
			}
		}()
	}
	for running > 0 {
		r.spin()
		if err := r.Reload(r.program); err != nil {
			t.Fatal(err)
		}
	}
	if r.run(); hub.Count() != 0 || r.Host().Failures.Load() != 0 {
		t.Errorf("%d players are left, after %d script errors", hub.Count(), r.Host().Failures.Load())
	}
}
