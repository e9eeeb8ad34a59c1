package scene

import (
	"cmp"
	"context"
	"strings"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
	"moudserver/runtime/players"
	"moudserver/runtime/script"
	"moudserver/runtime/tree"
)

var playerClass = vm.NewClass[*players.Seat]("Player")

// PlayerObject returns the one script value of a player, or nil for nil.
func PlayerObject(p *players.Player) vm.Value {
	if p == nil {
		return vm.Nil
	}
	if p.Object.IsNil() {
		p.Object = playerClass.New(p.Seat)
	}
	return p.Object
}

// CheckPlayer returns argument at, a player.
func CheckPlayer(t *vm.Thread, at int) *players.Player { return playerClass.Check(t, at).Player() }

func init() {
	for name, get := range map[string]func(*players.Player) *tree.Instance{
		"character":   (*players.Player).Body,
		"leaderstats": (*players.Player).Leaderstats,
		"gui":         (*players.Player).Gui,
	} {
		playerClass.Field(name, func(t *vm.Thread, seat *players.Seat) vm.Value { return Of(t).wrap(get(seat.Player())) })
	}
	playerClass.
		Field("id", func(_ *vm.Thread, seat *players.Seat) vm.Value { return vm.String(seat.ID) }).
		Field("name", func(_ *vm.Thread, seat *players.Seat) vm.Value { return vm.String(seat.Name) }).
		Meta("__tostring", func(t *vm.Thread) int { return t.Return(vm.String(playerClass.Check(t, 1).Name)) }).
		Method("ping", func(t *vm.Thread, seat *players.Seat) int { return t.Return(vm.Number(seat.Ping())) }).
		Method("spawn", spawn).
		Method("kick", func(t *vm.Thread, seat *players.Seat) int {
			seat.Kick(cmp.Or(checkReason(t, 2), "You were removed from the game."))
			return 0
		}).
		Method("ban", func(t *vm.Thread, seat *players.Seat) int { return ban(t, seat.ID, 2) })
}

func spawn(t *vm.Thread, seat *players.Seat) int {
	var position *tree.Vec3
	if !t.Arg(2).IsNil() {
		position = new(CheckPosition(t, 2))
	}
	seat.Player().Spawn(position)
	return t.Return(Of(t).wrap(seat.Player().Body()))
}

// CheckPosition returns argument at, a Vector3 that a body can be put at.
func CheckPosition(t *vm.Thread, at int) tree.Vec3 {
	position, err := tree.PropPosition.Accept(vec3Class.Check(t, at))
	script.Check(t, err)
	return position.(tree.Vec3)
}

func checkReason(t *vm.Thread, at int) string {
	const longest = 1000
	reason := strings.TrimSpace(t.OptString(at, ""))
	return strings.ToValidUTF8(reason[:min(len(reason), longest)], "")
}

// ban bans an id. The reason and the seconds are the arguments from at on.
func ban(t *vm.Thread, id string, at int) int {
	s := Of(t)
	ban := players.Ban{Reason: checkReason(t, at)}
	switch seconds := t.OptNumber(at+1, 0); {
	case seconds > 0:
		ban.Until = s.env.DB.Now().Add(place.Seconds(seconds))
	case seconds != 0:
		t.ArgError(at+1, "the seconds must be 0 or more")
	}
	hub := s.stage.Hub()
	script.Check(t, script.Call(t, func(ctx context.Context) error { return hub.Ban(ctx, id, ban) }))
	hub.Kick(id, ban.Error())
	return 0
}
