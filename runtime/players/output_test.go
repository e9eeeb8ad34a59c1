package players_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"moudserver/runtime/script"
	"moudserver/runtime/wire"
)

const outputWorld = `
game.players.autoSpawn = false
local news = game.world:add("Remote", { name = "news" })
local actions = {
    echo = function(_, ...) return ... end,
    tell = function(player) news:fireClient(player, "told") end,
    count = function() for n = 1, 50 do news:setAttribute("n", n) end end,
    make = function() return game.world:add("Part") end,
    show = function(player) news:fireAllClients(game.world:add("Part")) end,
    part = function(player) news:fireClient(player, game.world:add("Part")) player:kick("bye") end,
    hang = function() task.wait(1000) end,
    fail = function() error("the password is swordfish") end,
}
game.world:add("RemoteFunction", { name = "act" }).onServerInvoke = function(player, action, ...)
    return actions[action](player, ...)
end`

func TestAnswersComeAtOnceAndChangesOnceATick(t *testing.T) {
	r := newRig(t, outputWorld)
	ada := r.join("ada")
	ada.invoke("act", 1, `["tell"]`)
	ada.invoke("act", 2, `["count"]`)
	r.run()
	r.expect(&ada.transcript, `{"t":"fire","id":2,"args":["told"]}`, `{"t":"result","call":1,"values":[]}`, `{"t":"result","call":2,"values":[]}`)
	r.tick()
	r.expect(&ada.transcript, `{"t":"patch","ops":[["set",2,{"attributes":{"n":50}}]]}`)
	if r.tick(); !r.Host().Loop.Idle() {
		t.Error("an idle world still has timers")
	}
}

func TestNoFrameOvertakesTheInstancesItNames(t *testing.T) {
	r := newRig(t, outputWorld)
	ada, bob := r.join("ada"), r.join("bob")
	ada.invoke("act", 1, `["make"]`)
	ada.invoke("act", 2, `["echo",7]`)
	bob.invoke("act", 1, `["show"]`)
	r.run()
	r.expect(&ada.transcript)
	r.tick()
	patch, fire := `{"t":"patch","ops":[["add",5,1,"Part",{}],["add",6,1,"Part",{}]]}`, `{"t":"fire","id":2,"args":[{"$instance":6}]}`
	r.expect(&ada.transcript, patch, `{"t":"result","call":1,"values":[{"$instance":5}]}`, `{"t":"result","call":2,"values":[7]}`, fire)
	r.expect(&bob.transcript, patch, fire, `{"t":"result","call":1,"values":[]}`)

	ada.invoke("act", 3, `["part"]`)
	r.run()
	r.expect(&ada.transcript, `{"t":"patch","ops":[["add",7,1,"Part",{}]]}`, `{"t":"fire","id":2,"args":[{"$instance":7}]}`,
		`{"t":"result","call":3,"values":[]}`, `close "bye"`)
}

func TestJoiningSendsTheSnapshotThenTheGuiThenFires(t *testing.T) {
	r := newRig(t, `
		game.players.autoSpawn = false
		local hello = game.world:add("Remote")
		game.world:add("ServerStorage"):add("StringValue", { value = "secret" })
		game.players.joined:connect(function(player)
			hello:fireClient(player, player.gui:add("ScreenGui", { name = player.name }))
		end)`)
	ada, bob := r.admit("ada"), r.admit("bob")
	r.tick()
	for at, c := range []*client{ada, bob} {
		gui := 4 + 2*at
		r.expect(&c.transcript, `{"t":"snapshot","ops":[["add",2,1,"Remote",{}],["add",3,1,"Folder",{"name":"Leaderboard"}]]}`,
			fmt.Sprintf(`{"t":"patch","ops":[["add",%d,1,"PlayerGui",{}],["add",%d,%[1]d,"ScreenGui",{"name":%[3]q}]]}`, gui, gui+1, c.Name),
			fmt.Sprintf(`{"t":"fire","id":2,"args":[{"$instance":%d}]}`, gui+1))
	}
}

func TestEverythingWaitsAtTheOutputGate(t *testing.T) {
	rows := newSlowBackend()
	r := newRigOn(t, rows, false, script.NewVirtualLoop(time.Now()), outputWorld)
	ada := r.join("ada")
	rows.disk.Lock()
	ada.invoke("act", 1, `["count"]`)
	bob := r.admit("bob")
	r.tick()
	ada.Kick("bye")
	r.run()
	r.expect(&ada.transcript)
	r.expect(&bob.transcript)

	rows.disk.Unlock()
	if err := r.Host().Out.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	r.expect(&ada.transcript, `{"t":"result","call":1,"values":[]}`, `{"t":"patch","ops":[["set",2,{"attributes":{"n":50}}]]}`, `close "bye"`)
	if got := bob.take(); !strings.HasPrefix(got, `{"t":"snapshot"`) {
		t.Errorf("bob got %s", got)
	}
}

func TestEveryCallIsAnswered(t *testing.T) {
	r := newRig(t, outputWorld)
	ada := r.join("ada")
	const unanswered = `{"t":"result","call":%d,"error":"the server's handler ended without an answer"}`
	ada.invoke("act", 1, `["fail"]`)
	ada.invoke("act", 2, `["hang"]`)
	r.run()
	r.expect(&ada.transcript, fmt.Sprintf(unanswered, 1))

	if err := r.Reload(r.program); err != nil {
		t.Fatal(err)
	}
	ada.invoke("act", 3, `["echo"]`) // with the id from before the reload
	ada.fire("news", `[]`)
	r.tick()
	r.expect(&ada.transcript, fmt.Sprintf(unanswered, 2),
		`{"t":"snapshot","ops":[["add",5,1,"Remote",{"name":"news"}],["add",6,1,"RemoteFunction",{"name":"act"}],["add",7,1,"Folder",{"name":"Leaderboard"}]]}`,
		`{"t":"result","call":3,"error":"that RemoteFunction no longer exists"}`)

	ada.ids["act"] = 6
	for call := range uint64(257) {
		ada.invoke("act", call, `["hang"]`)
		r.run()
	}
	r.expect(&ada.transcript, `{"t":"result","call":256,"error":"256 calls already wait for an answer"}`)
}

func TestAnOffenceClosesOnlyThatConnection(t *testing.T) {
	r := newRig(t, `
		game.world:add("Remote", { name = "remote" }).onServerPlayer:connect(function(player, what) print(player, what) end)
		game.world:add("ScreenGui", { enabled = false }):add("TextButton", { name = "hidden" }).activated:connect(print)
		game.players.joined:connect(function(player) player.gui:add("ScreenGui"):add("TextButton", { name = "own" }).activated:connect(print) end)`)
	ada := r.join("ada")
	remote, hers := ada.ids["remote"], ada.ids["own"]
	firing := func(args string) wire.Message { return wire.Message{Kind: wire.Fire, ID: remote, Args: []byte(args)} }
	for name, m := range map[string]wire.Message{
		"an id never given out":     {Kind: wire.Click, ID: 1 << 40},
		"another's button":          {Kind: wire.Click, ID: hers},
		"the wrong class":           {Kind: wire.Click, ID: remote},
		"another's gui in argument": firing(fmt.Sprintf(`[{"a":[{"$instance":%d}]}]`, hers)),
		"a fractional id":           firing(`[{"$instance":1.5}]`),
		"an infinite number":        firing(`[1e999]`),
		"a vector that overflows":   firing(`[{"$vec3":[1e308,0,0]}]`),
		"a short vector":            firing(`[{"$vec3":[1,2]}]`),
		"a long vector":             firing(`[{"$vec3":[1,2,3,4,5,6,7,8,9]}]`),
		"a vector of text":          firing(`[{"$vec3":["a","b","c"]}]`),
		"a vector with more keys":   firing(`[{"$vec3":[1,2,3],"x":1}]`),
		"a frame with no rotation":  firing(`[{"$cframe":[1,2,3,0,0,0,0]}]`),
		"too many arguments":        firing("[" + strings.Repeat("1,", 100) + "1]"),
	} {
		bob := r.join("bob")
		bob.Deliver(m)
		bob.fire("remote", `["too late"]`)
		r.run()
		if got := bob.take(); !strings.HasPrefix(got, `close "Your `) {
			t.Errorf("%s: got %s", name, got)
		}
	}
	ada.Deliver(wire.Message{Kind: wire.Click, ID: ada.ids["hidden"]})
	ada.Deliver(wire.Message{Kind: wire.Click, ID: hers})
	ada.fire("remote", fmt.Sprintf(`[{"$instance":%d}]`, hers+1)) // the first bob's, destroyed since
	r.run()
	r.expect(r.printed, "ada", "ada\tnil")
}

func TestNoRemovalOvertakesAFrameThatNamesTheInstance(t *testing.T) {
	const (
		set, fire = `{"t":"patch","ops":[["set",1,{"attributes":{"n":1}}]]}`, `{"t":"fire","id":3,"args":[]}`
		firePart  = `{"t":"fire","id":3,"args":[{"$instance":4}]}`
	)
	del := func(id int) string { return fmt.Sprintf(`{"t":"patch","ops":[["del",%d]]}`, id) }
	for code, want := range map[string][]string{
		`news:fireClient(player) news:destroy()`:                                            {set, fire, del(3)},
		`news:fireAllClients() folder:destroy()`:                                            {set, fire, del(2)},
		`news:fireAllClients() folder.parent = storage`:                                     {set, fire, del(2)},
		`news:fireAllClients(part) part:destroy()`:                                          {set, firePart, del(4)},
		`news:fireAllClients() folder:clearAllChildren()`:                                   {set, fire, `{"t":"patch","ops":[["del",3],["del",4]]}`},
		`part.destroying:once(function() news:fireClient(player, part) end) part:destroy()`: {set, firePart, del(4)},
		`local brief = folder:add("Remote") brief:fireAllClients() brief:destroy()`: {
			`{"t":"patch","ops":[["set",1,{"attributes":{"n":1}}],["add",7,2,"Remote",{}]]}`, `{"t":"fire","id":7,"args":[]}`, del(7),
		},
		// What no frame names, or keeps its id, still shares the tick's one patch.
		`news:fireAllClients() part:destroy() news.parent = game.world`: {
			`{"t":"patch","ops":[["set",1,{"attributes":{"n":1}}],["move",3,1],["del",4]]}`, fire,
		},
	} {
		t.Run(code, func(t *testing.T) {
			r := newRig(t, `
				game.players.autoSpawn = false
				local folder, storage = game.world:add("Folder"), game.world:add("ServerStorage")
				local news, part = folder:add("Remote"), folder:add("Part")
				game.world:add("Remote", { name = "go" }).onServerPlayer:connect(function(player)
					game.world:setAttribute("n", 1)
					`+code+`
				end)`)
			ada := r.join("ada")
			ada.fire("go", `[]`)
			r.tick()
			r.expect(&ada.transcript, want...)
		})
	}
}

func TestNoRemovalOvertakesAnAnswerThatNamesTheInstance(t *testing.T) {
	r := newRig(t, `
		game.players.autoSpawn = false
		game.world:add("RemoteFunction", { name = "lend" }).onServerInvoke = function()
			local part = game.world:add("Part")
			task.defer(part.destroy, part)
			return part
		end`)
	ada := r.join("ada")
	ada.invoke("lend", 1, `[]`)
	r.tick()
	r.expect(&ada.transcript, `{"t":"patch","ops":[["add",4,1,"Part",{}]]}`, `{"t":"result","call":1,"values":[{"$instance":4}]}`,
		`{"t":"patch","ops":[["del",4]]}`)
}
