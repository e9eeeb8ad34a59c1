package script

import (
	"context"
	"time"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
)

// maxDepth is how deeply tasks may start one another without any of them waiting.
const maxDepth = 150

// A Scheduler runs the tasks, timers and signals of one generation.
type Scheduler struct {
	*Host
	VM     *vm.VM
	Config *place.Config

	life    context.Context // ends with the generation
	end     context.CancelFunc
	stopped bool // no script code runs, but for the callbacks of calls under way

	depth      int    // of tasks that are resuming one another
	runaway    bool   // depth has passed its limit, and has not been 0 since
	group      *Group // that new tasks join
	groupDepth int    // the depth at which InGroup was called
	deferred   []deferral
	chain      *deferChain // that newly deferred tasks join

	waits          int  // task timers, deferred tasks and calls, each of which will wake a task
	listeners      int  // tasks that wait for something that may never happen
	expectsNotices bool // other servers may wake a listener

	reported     *vm.Error // the latest fatal error in the log
	haltExpected bool      // the next one is no failure
}

// Context returns a context that ends with the generation. Any goroutine may call it.
func (s *Scheduler) Context() context.Context { return s.life }

// After has fn run once d has passed, unless the generation ends first. It is
// for the server's own work: `exec` does not wait for it.
func (s *Scheduler) After(d time.Duration, fn func()) *Timer { return s.at(s.Loop.Elapsed()+d, fn) }

func (s *Scheduler) at(due time.Duration, fn func()) *Timer {
	if s.stopped {
		return nil
	}
	return s.Loop.at(due, s, fn)
}

// Post has fn run on the script thread, unless the generation ends first. Any
// goroutine may call it.
func (s *Scheduler) Post(fn func()) {
	s.Loop.Post(func() {
		if !s.stopped {
			fn()
		}
	})
}

// Finished reports whether no task is left that could ever run again.
func (s *Scheduler) Finished() bool {
	return s.waits == 0 && (s.listeners == 0 || s.Loop.Idle() && !s.expectsNotices)
}

// ExpectNotices notes that other servers can start tasks here, so that one which
// waits for a signal may yet be woken when nothing else is going on.
func (s *Scheduler) ExpectNotices() { s.expectsNotices = s.DB.Fleet() }

// CheckTaskLimit raises in t if scripts may start no more tasks.
func (s *Scheduler) CheckTaskLimit(t *vm.Thread) {
	if s.runaway {
		t.Errorf("runaway tasks: they start one another more than %d deep", maxDepth)
	}
	if limit := s.Config.Limits.Tasks; s.waits+s.listeners >= limit {
		t.Errorf("too many tasks: %d are waiting, which is the most that [limits] tasks allows", limit)
	}
}

// Report logs a script's error, with its traceback.
func (s *Scheduler) Report(err *vm.Error) {
	if err == s.reported { // a broken limit ends a whole stack of tasks with one error
		return
	}
	log := s.Fail
	if err.Fatal {
		if s.haltExpected {
			log = s.Warn
		}
		s.reported, s.haltExpected = err, false
	}
	log(err.Error() + "\n" + err.Traceback)
}

// ExpectHalt says that the running task is about to be halted through no fault
// of its own, which is then logged as a warning.
func (s *Scheduler) ExpectHalt() { s.haltExpected = true }
