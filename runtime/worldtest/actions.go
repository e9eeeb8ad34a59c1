package worldtest

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/google/uuid"

	"moudserver/runtime/api/scene"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/players"
	"moudserver/runtime/script"
	"moudserver/runtime/tree"
	"moudserver/runtime/wire"
)

// testClass is the t that a test is given.
var testClass = vm.NewClass[*run]("Test")

func init() {
	testClass.
		Method("join", join).
		Method("leave", leave).
		Method("fire", fire).
		Method("invoke", invoke).
		Method("click", click).
		Method("submit", submit).
		Method("move", move).
		Method("walk", walk).
		Method("received", received).
		Method("kicked", kicked).
		Method("equal", equal).
		Method("advance", func(t *vm.Thread, r *run) int {
			d := script.CheckSeconds(t, 2)
			r.runStep(t, func() error { r.host.Loop.Advance(d); return nil })
			return 0
		}).
		Method("reload", func(t *vm.Thread, r *run) int {
			r.checkOutlivesScripts(t)
			r.runStep(t, func() error { return r.world.Reload(r.program) })
			return 0
		}).
		Method("restart", func(t *vm.Thread, r *run) int {
			r.checkOutlivesScripts(t)
			r.runStep(t, r.restart)
			return 0
		})
}

func (r *run) checkOutlivesScripts(t *vm.Thread) {
	if t.VM() != r.machine {
		t.Errorf("this would end the task that asked for it; call it from the test's own function")
	}
}

// namespace makes one name always give one id.
var namespace = uuid.MustParse("6d6f7564-7465-4374-8000-706c61796572")

func join(t *vm.Thread, r *run) int { return t.Return(r.connect(t, checkIdentity(t))) }

// checkIdentity returns the player whom argument 2 names.
func checkIdentity(t *vm.Thread) players.Identity {
	name := t.CheckString(2)
	if name == "" {
		t.ArgError(2, "a player needs a name")
	}
	return players.Identity{ID: uuid.NewSHA1(namespace, []byte(name)).String(), Name: name}
}

// connect seats a new client, and returns its player once joined has fired.
func (r *run) connect(t *vm.Thread, who players.Identity) vm.Value {
	var seat *players.Seat
	r.runStep(t, func() error {
		hub, c := r.world.Players(), newClient()
		err := hub.CheckBan(context.Background(), who.ID)
		if err == nil {
			seat, err = hub.Admit(who, c)
		}
		if err != nil {
			return fmt.Errorf("%s cannot join: %w", who.Name, err)
		}
		r.clients[seat] = c
		if !r.host.Loop.RunFor(maxWait, func() bool { return seat.Player() != nil || c.closed }) || seat.Player() == nil {
			return fmt.Errorf("%s cannot join: %s", who.Name, c.reason)
		}
		return nil
	})
	return scene.PlayerObject(seat.Player())
}

// connected returns argument 2, a player who has not left.
func (r *run) connected(t *vm.Thread) *players.Player {
	p := scene.CheckPlayer(t, 2)
	if reason := r.clients[p.Seat].reason; reason != "" {
		t.Errorf("%s was kicked: %s", p.Name, reason)
	} else if p.Gone() {
		t.Errorf("%s has left; t:join brings them back", p.Name)
	}
	return p
}

func leave(t *vm.Thread, r *run) int {
	seat := scene.CheckPlayer(t, 2).Seat
	r.runStep(t, func() error { seat.Leave(); return nil })
	return 0
}

func checkTarget(t *vm.Thread, class *tree.Class) *tree.Instance {
	target := scene.CheckInstance(t, 3)
	if target.Class() != class {
		t.ArgError(3, class.Name+" expected, got "+target.Class().Name)
	}
	return target
}

// send delivers a message for target, and reports whether a real client could have sent it.
func (r *run) send(t *vm.Thread, p *players.Player, target *tree.Instance, m wire.Message) (sent bool) {
	r.runStep(t, func() error {
		m.ID = uint64(target.ID())
		if sent = p.CanUse(target); sent {
			p.Deliver(m)
		}
		return nil
	})
	return sent
}

func click(t *vm.Thread, r *run) int {
	return t.Return(vm.Bool(r.send(t, r.connected(t), checkTarget(t, tree.TextButton), wire.Message{Kind: wire.Click})))
}

func submit(t *vm.Thread, r *run) int {
	p, box := r.connected(t), checkTarget(t, tree.TextBox)
	return t.Return(vm.Bool(r.send(t, p, box, wire.Message{Kind: wire.Submit, Text: t.CheckString(4)})))
}

func fire(t *vm.Thread, r *run) int {
	p, remote := r.connected(t), checkTarget(t, tree.Remote)
	return t.Return(vm.Bool(r.send(t, p, remote, wire.Message{Kind: wire.Fire, Args: scene.EncodeArguments(t, p, t.Args()[3:])})))
}

func invoke(t *vm.Thread, r *run) int {
	p, remote := r.connected(t), checkTarget(t, tree.RemoteFunction)
	r.calls++
	m := wire.Message{Kind: wire.Invoke, Call: r.calls, Args: scene.EncodeArguments(t, p, t.Args()[3:])}
	if !r.send(t, p, remote, m) {
		t.Errorf("%s is not sent %s", p.Name, remote.FullName())
	}
	c := r.clients[p.Seat]
	var got answer
	r.runStep(t, func() error {
		var answered bool
		r.host.Loop.RunFor(maxWait, func() bool {
			got, answered = c.answers[m.Call]
			return answered || c.closed
		})
		switch delete(c.answers, m.Call); {
		case got.failure != "":
			return errors.New(remote.Name() + " failed: " + got.failure)
		case !answered && c.closed:
			return fmt.Errorf("%s was disconnected before %s answered: %s", p.Name, remote.Name(), c.reason)
		case !answered:
			return errors.New(remote.Name() + " did not answer in a day")
		}
		return nil
	})
	return t.Return(decode(t, p, got.values)...)
}

func decode(t *vm.Thread, p *players.Player, text []byte) []vm.Value {
	values, err := scene.Of(t).DecodeArguments(nil, p, text)
	script.Check(t, err)
	return values
}

func received(t *vm.Thread, r *run) int {
	p, id := scene.CheckPlayer(t, 2), uint64(checkTarget(t, tree.Remote).ID())
	r.runStep(t, func() error { return nil })
	fired, all := r.clients[p.Seat].fired, vm.NewTable(0, 0)
	for _, text := range fired[id] {
		args := vm.NewTable(0, 0)
		for at, v := range decode(t, p, text) {
			args.SetAt(at+1, v)
		}
		all.Append(args.Value())
	}
	delete(fired, id)
	return t.Return(all.Value())
}

func kicked(t *vm.Thread, r *run) int {
	c := r.clients[scene.CheckPlayer(t, 2).Seat]
	if r.runStep(t, func() error { return nil }); c.reason == "" {
		return t.Return(vm.Nil)
	}
	return t.Return(vm.String(c.reason))
}

func (r *run) withBody(t *vm.Thread) *players.Player {
	p := r.connected(t)
	if p.Body() == nil {
		t.Errorf("%s has no body", p.Name)
	}
	return p
}

func move(t *vm.Thread, r *run) int {
	body, position := r.withBody(t).Body(), scene.CheckPosition(t, 3)
	r.runStep(t, func() error { body.Set(tree.PropPosition, position); return nil })
	return 0
}

func walk(t *vm.Thread, r *run) int {
	p, direction, d := r.withBody(t), scene.CheckPosition(t, 3), script.CheckSeconds(t, 4)
	length := max(math.Hypot(direction.X, direction.Z), 1)
	r.runStep(t, func() error {
		p.Deliver(wire.Message{Kind: wire.Move, X: direction.X / length, Z: direction.Z / length})
		r.host.Loop.Advance(d)
		p.Deliver(wire.Message{Kind: wire.Move})
		return nil
	})
	return 0
}
