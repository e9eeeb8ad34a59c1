package script

import (
	"moudserver/runtime/luau/vm"
)

// A Task is the scheduler's record of a thread. Any coroutine becomes one by
// waiting, or by being given to the task library.
type Task struct {
	scheduler *Scheduler
	thread    *vm.Thread
	group     *Group
	start     *TaskTimer // that will resume it, after task.delay
	parked    bool       // it has waited at least once
	loading   []*module  // the modules that it is running, outermost first
	needs     *module    // the module that it waits for
	err       *vm.Error
}

// NewTask returns a task that will run fn when it is first resumed.
func (s *Scheduler) NewTask(fn vm.Value) *Task { return s.TaskOf(s.VM.NewThread(fn)) }

// TaskOf returns the task of a thread.
func (s *Scheduler) TaskOf(thread *vm.Thread) *Task {
	task, ok := thread.Data.(*Task)
	if !ok {
		task = &Task{scheduler: s, thread: thread, group: s.group}
		thread.Data = task
	}
	return task
}

// Spawn runs fn as a new task, up to its first wait. An error in it is logged.
func (s *Scheduler) Spawn(fn vm.Value, args ...vm.Value) *Task {
	task := s.NewTask(fn)
	task.Resume(args...)
	if s.group != nil && s.depth == s.groupDepth && !task.Done() {
		s.group.add(task)
	}
	return task
}

// Go is Spawn for a task whose body is Go.
func (s *Scheduler) Go(body func(t *vm.Thread)) *Task {
	return s.Spawn(vm.NewFunc("task", func(t *vm.Thread) int {
		body(t)
		return 0
	}))
}

// Thread returns the task's thread.
func (k *Task) Thread() *vm.Thread { return k.thread }

// Done reports whether the task has returned, failed or been cancelled.
func (k *Task) Done() bool { return k.thread.Status() == vm.Dead }

// Err returns the error that ended the task, if one did.
func (k *Task) Err() *vm.Error { return k.err }

// Resume runs a suspended task up to its next wait, and leaves any other alone.
func (k *Task) Resume(args ...vm.Value) {
	if !k.scheduler.stopped {
		k.resume(args)
	}
}

func (k *Task) resume(args []vm.Value) {
	s := k.scheduler
	if k.thread.Status() != vm.Suspended {
		return
	}
	outer := s.group
	s.group = k.group
	s.depth++
	s.runaway = s.runaway || s.depth >= maxDepth
	_, k.err = k.thread.Resume(args...)
	s.group = outer
	if k.err != nil {
		s.Report(k.err)
	}
	if s.depth--; s.depth == 0 {
		s.runaway = false
	}
	if k.parked {
		k.progressed()
	}
	k.parked = true
}

// Dropped is how the VM says that a script closed the thread before it started.
func (k *Task) Dropped() { k.start.Cancel() }

// Cancel ends the task.
func (k *Task) Cancel() {
	k.start.Cancel()
	k.thread.Close()
	k.progressed()
}

// Park suspends t until wake is called, and returns wake's arguments. arm sets
// up whatever will call wake, from a later event or another task. disarm takes
// that down again, and runs however the wait ends: a script may also resume or
// cancel the thread.
func (s *Scheduler) Park(t *vm.Thread, arm func(wake func(...vm.Value)) (disarm func())) []vm.Value {
	t.CheckYield()
	s.CheckTaskLimit(t)
	disarm := arm(s.TaskOf(t).Resume)
	s.listeners++
	defer func() {
		s.listeners--
		disarm()
	}()
	return t.Yield()
}
