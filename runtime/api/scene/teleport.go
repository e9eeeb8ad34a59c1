package scene

import (
	"context"
	"slices"

	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
	"moudserver/runtime/players"
	"moudserver/runtime/script"
	"moudserver/runtime/travel"
)

func init() { playerClass.Method("teleport", teleport) }

// teleport returns false for a player who has left, or is already on the way.
func teleport(t *vm.Thread, seat *players.Seat) int {
	s := Of(t)
	to, who := CheckPlace(t, s.env.Config, 2), seat.Identity
	who.Arrival = CheckArrival(t, 3)
	reserve := s.stage.Hub().Teleport
	if reserve == nil {
		t.Errorf("cannot teleport to %q from a lone server; `moudserver fleet WORLD` runs every place", to)
	}
	if seat.Teleporting || seat.Gone() {
		return t.Return(vm.Bool(false))
	}
	seat.Teleporting = true
	defer func() { seat.Teleporting = false }()
	var frame []byte
	script.Check(t, script.Call(t, func(ctx context.Context) (err error) {
		frame, err = reserve(ctx, to, who)
		return err
	}))
	if seat.Gone() {
		return t.Return(vm.Bool(false))
	}
	seat.Send(frame, false)
	seat.Kick("")
	return t.Return(vm.Bool(true))
}

// CheckPlace returns argument at, the name of one of the world's places.
func CheckPlace(t *vm.Thread, config *place.Config, at int) string {
	name := t.CheckString(at)
	if !slices.Contains(config.AllPlaces, name) {
		script.Check(t, place.UnknownPlace(name, config.AllPlaces))
	}
	return name
}

// CheckArrival returns argument at, the data of a teleport, as players.Identity holds it.
func CheckArrival(t *vm.Thread, at int) []byte {
	if t.Arg(at).IsNil() {
		return []byte("null")
	}
	data, err := codec.Encode(t.Arg(at))
	script.Check(t, err)
	if len(data) > travel.MaxData {
		t.Errorf("the data takes %d bytes, and a teleport carries at most %d", len(data), travel.MaxData)
	}
	return data
}
