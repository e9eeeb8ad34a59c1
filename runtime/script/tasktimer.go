package script

import (
	"time"

	"moudserver/runtime/luau/vm"
)

// minWait keeps a loop of the shortest waits from spinning, or from stopping a virtual clock.
const minWait = time.Millisecond

// A TaskTimer is a script's timer. While one is set, `exec` goes on.
type TaskTimer struct {
	scheduler *Scheduler
	timer     *Timer
}

// StartTimer has fn run once d has passed.
func (s *Scheduler) StartTimer(d time.Duration, fn func()) *TaskTimer {
	tt := &TaskTimer{scheduler: s}
	tt.set(s.Loop.Elapsed()+max(d, minWait), fn)
	return tt
}

// Every has fn run each time that period has passed. It keeps to its schedule
// without drifting, and skips the times that it has missed.
func (s *Scheduler) Every(period time.Duration, fn func()) *TaskTimer {
	period = max(period, minWait)
	tt, due := &TaskTimer{scheduler: s}, s.Loop.Elapsed()+period
	var fire func()
	fire = func() {
		due += (s.Loop.Elapsed() - due).Truncate(period) + period
		tt.set(due, fire)
		fn()
	}
	tt.set(due, fire)
	return tt
}

func (tt *TaskTimer) set(due time.Duration, fn func()) {
	tt.scheduler.waits++
	tt.timer = tt.scheduler.at(due, func() {
		tt.scheduler.waits--
		fn()
	})
}

// Cancel stops the timer, which may be nil.
func (tt *TaskTimer) Cancel() {
	if tt != nil && tt.timer.Stop() {
		tt.scheduler.waits--
	}
}

// Sleep suspends t for d, and returns how long it really was.
func (s *Scheduler) Sleep(t *vm.Thread, d time.Duration) time.Duration {
	t.CheckYield()
	s.CheckTaskLimit(t)
	began, task := s.Loop.Elapsed(), s.TaskOf(t)
	defer s.StartTimer(d, func() { task.Resume() }).Cancel()
	t.Yield()
	return s.Loop.Elapsed() - began
}

// Delay resumes the task once d has passed.
func (k *Task) Delay(d time.Duration, args []vm.Value) {
	k.start = k.scheduler.StartTimer(d, func() { k.Resume(args...) })
}
