//go:build linux

package wide

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	goruntime "runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"moudserver/persist"
	"moudserver/persist/open"
	"moudserver/runtime"
	"moudserver/runtime/luau"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
	"moudserver/runtime/players"
	"moudserver/runtime/script"
)

// A rig runs one case at one size. Scripts run in this process, on one thread, so that
// a stall can be told in that thread's CPU time however busy the machine is.
type rig struct {
	testing.TB
	table *table
	size  int
	dir   string

	world   *runtime.World
	marked  time.Duration // the thread's CPU time when the loop last got to a timer
	longest time.Duration // between two of those
}

func cpuTime(clock int32) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(clock, &now) // both clocks always exist
	return time.Duration(now.Nano())
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// mark ends one stretch in which no tick could have run.
func (r *rig) mark() {
	now := cpuTime(unix.CLOCK_THREAD_CPUTIME_ID)
	r.marked, r.longest = now, max(r.longest, now-r.marked)
}

func (r *rig) heartbeat() {
	r.mark()
	r.world.Host().Loop.After(time.Millisecond, r.heartbeat)
}

// time adds a step to the table.
func (r *rig) time(step string, items int, work func()) {
	r.mark()
	r.longest = 0
	began, cpu := time.Now(), cpuTime(unix.CLOCK_PROCESS_CPUTIME_ID)
	work()
	r.mark()
	stall := fmt.Sprintf("stall %.0f ms", r.longest.Seconds()*1000)
	r.table.add(step, cost{max(items, 1), cpuTime(unix.CLOCK_PROCESS_CPUTIME_ID) - cpu, time.Since(began), stall})
}

// run runs a script of the cases folder on the rig's saves, and then reloads and stops.
func (r *rig) run(name string) {
	goruntime.LockOSThread()
	defer goruntime.UnlockOSThread()
	source, err := os.ReadFile("cases/" + name + ".luau")
	r.must(err)
	chunk, err := luau.Compile(name, source)
	r.must(err)
	empty, err := runtime.Compile(place.Folder{"main.luau": nil, place.ConfigFile: []byte("maxPlayers = 1000")}, "", nil)
	r.must(err)

	log := slog.New(slog.NewTextHandler(r.Output(), nil))
	db, err := open.DB(r.Context(), open.Options{Dir: r.dir, Options: persist.Options{Log: log}})
	r.must(err)
	r.world = runtime.New(runtime.Options{Loop: script.NewLoop(), DB: db, Stdout: r.Output(), Log: log, NoTimeLimit: true})
	r.must(r.world.Start(empty))
	r.heartbeat()
	env := r.world.Env()
	env.VM.SetGlobal("size", vm.Int(r.size))
	env.VM.SetGlobal("measure", vm.NewFunc("measure", r.measure))
	env.VM.SetGlobal("join", vm.NewFunc("join", r.join))
	env.Loop.RunUntil(env.Modules.Run(name, chunk).Done)

	r.time(name+": reload", r.size, func() { r.must(r.world.Reload(empty)) })
	r.time(name+": stop", r.size, func() {
		r.world.Stop()
		r.must(db.Close())
	})
	r.must(r.world.Host().Out.Flush(r.Context()))
	if r.world.Host().Failures.Load() > 0 {
		r.FailNow()
	}
}

// measure is the script's measure(step, calls, fn(n), items = calls). It lets the loop turn
// between calls, so a stall is that of one call or of what it set off, to within 2 ms.
func (r *rig) measure(t *vm.Thread) int {
	step, calls, fn, env := t.CheckString(1), t.CheckInt(2), t.CheckFunction(3), script.EnvOf(t)
	r.time(step, t.OptInt(4, calls), func() {
		for n, rested := 1, time.Now(); n <= calls; n++ {
			if t.Call(fn, vm.Int(n)); time.Since(rested) > 2*time.Millisecond {
				r.mark()
				env.Park(t, func(wake func(...vm.Value)) func() {
					env.Post(func() { wake() })
					return func() {}
				})
				rested = time.Now()
			}
		}
		env.Sleep(t, env.Ticker.UntilNext()+time.Millisecond) // which sends the changes to the tree
	})
	return 0
}

// join is the script's join(), which returns once a new player has the snapshot.
func (r *rig) join(t *vm.Thread) int {
	env, hub := script.EnvOf(t), r.world.Players()
	env.Park(t, func(wake func(...vm.Value)) func() {
		id := fmt.Sprint("player", hub.Count())
		_, err := hub.Admit(players.Identity{ID: id, Name: id}, client(func() { env.Post(func() { wake() }) }))
		script.Check(t, err)
		return func() {}
	})
	return 0
}

// A client is called for each snapshot that it is sent.
type client func()

func (c client) Send(frame []byte) {
	if bytes.HasPrefix(frame, []byte(`{"t":"snapshot"`)) {
		c()
	}
}

func (client) Close(string)        {}
func (client) Ping() time.Duration { return 0 }
