package worldtest

import (
	"context"
	"sync"

	"moudserver/runtime"
	"moudserver/runtime/api/scene"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/players"
	"moudserver/runtime/script"
	"moudserver/runtime/wire"
)

func init() { testClass.Method("teleported", teleported).Method("arrive", arrive) }

// departures stands in for a fleet in which every place has room.
type departures struct {
	mu   sync.Mutex
	last map[string]departure // by player id
}

type departure struct {
	place string
	data  []byte
}

func (d *departures) record(_ context.Context, place string, who players.Identity) ([]byte, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.last[who.ID] = departure{place, who.Arrival}
	return wire.TeleportFrame("", ""), nil
}

// teleported returns the place that a player was sent to since it was last
// asked, and the data that went along.
func teleported(t *vm.Thread, r *run) int {
	id := scene.CheckPlayer(t, 2).ID
	r.runStep(t, func() error { return nil })
	r.departures.mu.Lock()
	found, ok := r.departures.last[id]
	delete(r.departures.last, id)
	r.departures.mu.Unlock()
	if !ok {
		return t.Return(vm.Nil)
	}
	data, err := codec.Decode(found.data)
	script.Check(t, err)
	return t.Return(vm.String(found.place), data)
}

// arrive is t:arrive(name, place, data?). If the test is in another place, that
// one stops and the named one starts on the same stores.
func arrive(t *vm.Thread, r *run) int {
	who, place := checkIdentity(t), scene.CheckPlace(t, r.program.Config, 3)
	who.Arrival = scene.CheckArrival(t, 4)
	if place != r.program.Config.Place {
		r.checkOutlivesScripts(t)
		r.runStep(t, func() error {
			program, err := runtime.Compile(r.folder, place, r.program)
			if err != nil {
				return err
			}
			r.program = program
			r.world.Stop()
			return r.world.StartAgain(program)
		})
	}
	return t.Return(r.connect(t, who))
}
