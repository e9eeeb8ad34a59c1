package script

import "moudserver/runtime/luau/vm"

// A deferChain is a deferred task, and all that are deferred from it in turn.
type deferChain struct{ size int }

type deferral struct {
	task  *Task
	args  []vm.Value
	chain *deferChain
}

// Defer resumes the task when the present event is over. It raises in t, the
// caller, if deferred tasks keep deferring more without end.
func (k *Task) Defer(t *vm.Thread, args []vm.Value) {
	s := k.scheduler
	c := s.chain
	if c == nil {
		c = new(deferChain)
	}
	if c.size++; c.size > s.Config.Limits.Tasks {
		t.Errorf("runaway tasks: one deferred task has led to more than %d others", s.Config.Limits.Tasks)
	}
	s.waits++
	s.deferred = append(s.deferred, deferral{k, args, c})
	if len(s.deferred) == 1 {
		s.Loop.soon(s.runDeferred)
	}
}

// AwaitEventEnd suspends t until the present event is over. It is for a task that was
// started inside a function that may not wait, and must not overtake it.
func (s *Scheduler) AwaitEventEnd(t *vm.Thread) {
	s.TaskOf(t.Outermost()).Defer(t, nil)
	t.Pause()
}

func (s *Scheduler) runDeferred() {
	batch := s.deferred
	s.deferred = nil
	for _, d := range batch {
		s.waits--
		if d.chain.size <= s.Config.Limits.Tasks {
			s.chain = d.chain
			d.task.Resume(d.args...)
		}
	}
	s.chain = nil
}
