package scene

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
	"moudserver/runtime/players"
	"moudserver/runtime/script"
	"moudserver/runtime/tree"
)

// rosterClass is game.players.
var rosterClass = vm.NewClass[struct{}]("Players")

func rosterField(name string, get func(*Scene) vm.Value, set func(*vm.Thread, *players.Stage)) {
	read := func(t *vm.Thread, _ struct{}) vm.Value { return get(Of(t)) }
	if set == nil {
		rosterClass.Field(name, read)
		return
	}
	rosterClass.Property(name, read, func(t *vm.Thread, _ struct{}, _ vm.Value) { set(t, Of(t).stage) })
}

func rosterMethod(name string, f func(t *vm.Thread, s *Scene) vm.Value) {
	rosterClass.Method(name, func(t *vm.Thread, _ struct{}) int { return t.Return(f(t, Of(t))) })
}

func init() {
	rosterField("joined", func(s *Scene) vm.Value { return s.joined.Value() }, nil)
	rosterField("arrived", func(s *Scene) vm.Value { return s.arrived.Value() }, nil)
	rosterField("spawned", func(s *Scene) vm.Value { return s.spawned.Value() }, nil)
	rosterField("leaving", func(s *Scene) vm.Value { return s.leaving.Value() }, nil)
	rosterField("autoSpawn", func(s *Scene) vm.Value { return vm.Bool(s.stage.AutoSpawn) },
		func(t *vm.Thread, stage *players.Stage) { stage.AutoSpawn = t.Arg(3).Truthy() })
	rosterField("respawnTime", func(s *Scene) vm.Value { return vm.Number(s.stage.RespawnTime.Seconds()) },
		func(t *vm.Thread, stage *players.Stage) {
			seconds, ok := t.Arg(3).Number()
			if !ok || !(seconds >= 0) {
				t.Errorf("respawnTime takes a number of seconds from 0 up, got %s", t.Arg(3))
			}
			stage.RespawnTime = place.Seconds(seconds)
		})

	rosterMethod("list", func(t *vm.Thread, s *Scene) vm.Value { return s.each(t, PlayerObject) })
	rosterMethod("byId", func(t *vm.Thread, s *Scene) vm.Value { return PlayerObject(s.byID(t)) })
	rosterMethod("playerOf", func(t *vm.Thread, s *Scene) vm.Value {
		if t.Arg(2).IsNil() {
			return vm.Nil
		}
		return PlayerObject(s.stage.Owner(instanceClass.Check(t, 2).Instance))
	})

	rosterMethod("all", func(t *vm.Thread, s *Scene) vm.Value { return s.each(t, s.bodyObject) })
	rosterMethod("count", func(_ *vm.Thread, s *Scene) vm.Value { return vm.Int(s.stage.Bodies()) })
	rosterMethod("bodyOf", func(t *vm.Thread, s *Scene) vm.Value { return s.bodyObject(s.byID(t)) })
	rosterMethod("fromName", func(t *vm.Thread, s *Scene) vm.Value {
		name := t.CheckString(2)
		for p := range s.stage.Players() {
			if t.Poll(); p.Body() != nil && strings.EqualFold(p.Name, name) {
				return s.bodyObject(p)
			}
		}
		return vm.Nil
	})

	rosterClass.Method("ban", func(t *vm.Thread, _ struct{}) int { return ban(t, checkID(t), 3) })
	rosterClass.Method("unban", func(t *vm.Thread, _ struct{}) int {
		s, id := Of(t), checkID(t)
		hub := s.stage.Hub()
		script.Check(t, script.Call(t, func(ctx context.Context) error { return hub.Unban(ctx, id) }))
		return 0
	})
}

func checkID(t *vm.Thread) string {
	id, err := uuid.Parse(t.CheckString(2))
	if err != nil {
		t.ArgError(2, "a player's id expected")
	}
	return id.String()
}

func (s *Scene) byID(t *vm.Thread) *players.Player {
	id, _ := t.Arg(2).Str()
	return s.stage.ByID(strings.ToLower(id))
}

func (s *Scene) bodyObject(p *players.Player) vm.Value {
	var body *tree.Instance
	if p != nil {
		body = p.Body()
	}
	return s.wrap(body)
}

// each lists what pick gives for each player, leaving out nil.
func (s *Scene) each(t *vm.Thread, pick func(*players.Player) vm.Value) vm.Value {
	var items []vm.Value
	for p := range s.stage.Players() {
		if v := pick(p); !v.IsNil() {
			items = append(items, v)
		}
	}
	t.Charge(len(items))
	return vm.NewList(items).Value()
}
