package script_test

import (
	"strings"
	"testing"
	"time"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

func TestAFloodOfEventsDoesNotStarveATimer(t *testing.T) {
	loop, fired, events := script.NewVirtualLoop(time.Now()), false, 0
	var flood func()
	flood = func() {
		events++
		loop.Post(flood)
	}
	loop.Post(flood)
	loop.After(0, func() { fired = true })
	if loop.RunUntil(func() bool { return fired || events > 2 }); !fired {
		t.Fatalf("the timer had not run after %d events", events)
	}
}

func TestARepeatingTimerSkipsWhatItMissedAndDoesNotDrift(t *testing.T) {
	withRig(t, false, func(r *rig) {
		timer := r.Every(time.Second, func() { r.note(r.Loop.Elapsed()) })
		r.After(1500*time.Millisecond, func() { time.Sleep(2 * time.Second) })
		r.Loop.Advance(5 * time.Second)
		r.note(r.Finished())
		timer.Cancel()
		r.note(r.Finished())
		r.expect("1s", "3.5s", "4s", "5s", "false", "true")
	})
}

func TestADeferredTaskRunsBeforeTheNextEvent(t *testing.T) {
	withRig(t, false, func(r *rig) {
		r.Post(func() {
			r.Go(func(t *vm.Thread) { r.NewTask(r.noter("deferred")).Defer(t, nil) })
			r.note("first")
		})
		r.Post(func() { r.note("second") })
		r.Loop.Advance(0)
		r.expect("first", "deferred", "second")
	})
}

func TestASignalWakesItsWaitersInOrderUnlessTheyTimedOut(t *testing.T) {
	withRig(t, false, func(r *rig) {
		signal := r.NewSignal("s")
		for i, timeout := range []time.Duration{script.Forever, time.Second, time.Hour} {
			r.Go(func(t *vm.Thread) { r.note(i, signal.Wait(t, timeout)) })
		}
		r.Loop.Advance(time.Minute)
		signal.Fire(vm.String("go"))
		r.note(signal.Count(), r.Finished())
		r.expect("1 []", "0 [go]", "2 [go]", "0 true")
	})
}

func TestOnlyRequestedTicksRun(t *testing.T) {
	withRig(t, false, func(r *rig) {
		r.Ticker.OnTick(func(dt float64) { r.note(dt == r.Config.Tick().Seconds(), r.Loop.Elapsed()%r.Config.Tick()) })
		r.Loop.Advance(time.Minute + time.Millisecond)
		r.expect()
		r.Ticker.Request()
		r.Ticker.Request()
		r.Loop.Advance(time.Minute)
		r.expect("true 0s")
	})
}

func TestAModuleRunsOnceAndACycleIsNamed(t *testing.T) {
	withRig(t, false, func(r *rig) {
		r.sources = map[string]string{"slow": `ran() wait() return "value"`, "a": `return require("b")`, "b": `return require("a")`}
		r.VM.SetGlobal("ran", r.noter("ran"))
		r.VM.SetGlobal("wait", vm.NewFunc("wait", func(t *vm.Thread) int { r.Sleep(t, time.Second); return 0 }))
		r.VM.SetGlobal("require", vm.NewFunc("require", func(t *vm.Thread) int { return t.Return(r.Modules.Require(t, "", t.CheckString(1))) }))
		for range 2 {
			r.Go(func(t *vm.Thread) { r.note(r.Modules.Require(t, "", "slow")) })
		}
		r.Loop.Advance(time.Second)
		r.expect("ran", "value", "value")

		err := r.Go(func(t *vm.Thread) { r.Modules.Require(t, "", "a") }).Err()
		if err == nil || !strings.Contains(err.Error(), "a -> b -> a") {
			t.Fatalf("the cycle raised %v", err)
		}
	})
}

func TestATeardownRunsHandlersThenHooksAndThenNothing(t *testing.T) {
	withRig(t, true, func(r *rig) {
		r.Teardown.OnClose(func(_ *vm.Thread, reason script.Reason) { r.note("hook", reason, r.Teardown.Closing()) })
		r.Teardown.BindToClose(vm.NewFunc("handler", func(t *vm.Thread) int {
			r.Sleep(t, time.Second)
			r.note("handler", r.Teardown.Closing())
			return 0
		}))
		r.Go(func(t *vm.Thread) { r.note(script.Get(t, slowRead)) })
		r.StartTimer(time.Minute, func() { r.note("timer") })
		r.Teardown.Run(script.Reload)
		r.Post(func() { r.note("event") })
		r.Loop.Advance(time.Hour)
		r.expect("read", "handler false", "hook reload true")
	})
}
