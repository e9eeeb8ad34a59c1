package api

import (
	"slices"
	"time"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

var taskLibrary = vm.NewLibrary("task", map[string]vm.Value{
	"spawn":    vm.NewFunc("spawn", taskSpawn),
	"defer":    vm.NewFunc("defer", taskDefer),
	"delay":    vm.NewFunc("delay", taskDelay),
	"wait":     vm.NewFunc("wait", taskWait),
	"cancel":   vm.NewFunc("cancel", taskCancel),
	"every":    vm.NewFunc("every", taskEvery),
	"after":    vm.NewFunc("after", taskAfter),
	"debounce": vm.NewFunc("debounce", taskDebounce),
	"throttle": vm.NewFunc("throttle", taskThrottle),
})

var timerClass = vm.NewClass[*script.TaskTimer]("Timer").
	Method("cancel", func(_ *vm.Thread, timer *script.TaskTimer) int {
		timer.Cancel()
		return 0
	})

// checkTask returns the task for argument n, a function or a thread, and the arguments after it.
func checkTask(t *vm.Thread, n int) (*script.Task, []vm.Value) {
	env := script.EnvOf(t)
	env.CheckTaskLimit(t)
	thread, ok := t.Arg(n).Thread()
	switch {
	case t.Arg(n).IsFunction():
		thread = env.VM.NewThread(t.Arg(n))
	case !ok:
		t.TypeError(n, "function or thread")
	case thread.Status() == vm.Dead:
		t.Errorf("cannot resume a dead task")
	}
	return env.TaskOf(thread), slices.Clone(t.Args()[n:])
}

func taskSpawn(t *vm.Thread) int {
	task, args := checkTask(t, 1)
	if task.Thread().Status() != vm.Suspended {
		t.Errorf("cannot resume a task that is running")
	}
	task.Resume(args...)
	return t.Return(task.Thread().Value())
}

func taskDefer(t *vm.Thread) int {
	task, args := checkTask(t, 1)
	task.Defer(t, args)
	return t.Return(task.Thread().Value())
}

func taskDelay(t *vm.Thread) int {
	d := script.OptSeconds(t, 1, 0)
	task, args := checkTask(t, 2)
	task.Delay(d, args)
	return t.Return(task.Thread().Value())
}

func taskWait(t *vm.Thread) int {
	env := script.EnvOf(t)
	return t.Return(vm.Number(env.Sleep(t, script.OptSeconds(t, 1, env.Ticker.UntilNext())).Seconds()))
}

func taskCancel(t *vm.Thread) int {
	if timer, ok := timerClass.From(t.Arg(1)); ok {
		timer.Cancel()
	} else {
		script.EnvOf(t).TaskOf(t.CheckThread(1)).Cancel()
	}
	return 0
}

// checkTimed returns the arguments of the calls that take (seconds, fn).
func checkTimed(t *vm.Thread) (*script.Env, time.Duration, vm.Value) {
	env := script.EnvOf(t)
	env.CheckTaskLimit(t)
	return env, script.CheckSeconds(t, 1), t.CheckFunction(2)
}

func taskEvery(t *vm.Thread) int {
	env, period, fn := checkTimed(t)
	return t.Return(timerClass.New(env.Every(period, func() { env.Spawn(fn) })))
}

func taskAfter(t *vm.Thread) int {
	env, d, fn := checkTimed(t)
	return t.Return(timerClass.New(env.StartTimer(d, func() { env.Spawn(fn) })))
}

func taskDebounce(t *vm.Thread) int {
	env, quiet, fn := checkTimed(t)
	var pending *script.TaskTimer
	return t.Return(vm.NewFunc("debounced", func(t *vm.Thread) int {
		args := slices.Clone(t.Args())
		pending.Cancel()
		pending = env.StartTimer(quiet, func() { env.Spawn(fn, args...) })
		return 0
	}))
}

func taskThrottle(t *vm.Thread) int {
	env, period, fn := checkTimed(t)
	var next time.Duration
	return t.Return(vm.NewFunc("throttled", func(t *vm.Thread) int {
		now := env.Loop.Elapsed()
		if now < next {
			return 0
		}
		next = now + period
		return t.Return(t.Call(fn, slices.Clone(t.Args())...)...)
	}))
}
