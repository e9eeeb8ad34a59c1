package stores

import (
	"moudserver/persist/sessions"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

// A session adds the live data and the signals to a sessions.Session, which holds the state.
type session struct {
	*sessions.Session
	store   *store
	options *ruleSet // as they were at the load
	value   vm.Value
	serial  int // its place among the generation's sessions

	data     *vm.Table
	tracker  codec.Tracker
	detached bool // the data is frozen, because the script thread has learned of the end
	tooLarge bool // the last encoding gave up on the size of the data
	autosave *script.Timer
	mailbox  mailbox

	saving, saved, ended *script.Signal // each nil until a script asks for it

	changing string          // the function that is in the middle of changing the data, if any
	inSaving bool            // saving is being fired
	waiters  int             // tasks that wait for a save, and will raise its error
	warned   map[string]bool // what has been logged about its saves
}

var sessionClass = vm.NewClass[*session]("Session")

func init() {
	sessionClass.
		Property("data", func(_ *vm.Thread, s *session) vm.Value { return s.data.Value() }, func(t *vm.Thread, s *session, v vm.Value) {
			script.Check(t, s.checkActive())
			data, ok := v.Table()
			if !ok {
				t.Errorf("a session's data must be a table, not a %s", v.TypeName())
			}
			s.data = data
		}).
		Field("key", func(_ *vm.Thread, s *session) vm.Value { return vm.String(s.Key()) }).
		Field("loadCount", func(_ *vm.Thread, s *session) vm.Value { return vm.Int(s.LoadCount()) }).
		Field("createdAt", func(_ *vm.Thread, s *session) vm.Value { return vm.Number(float64(s.CreatedAt().Unix())) }).
		Field("saving", func(_ *vm.Thread, s *session) vm.Value { return s.signal(&s.saving, "saving") }).
		Field("saved", func(_ *vm.Thread, s *session) vm.Value { return s.signal(&s.saved, "saved") }).
		Field("ended", func(_ *vm.Thread, s *session) vm.Value { return s.signal(&s.ended, "ended") }).
		Method("isActive", func(t *vm.Thread, s *session) int { return t.Return(vm.Bool(s.active())) }).
		Method("save", save).
		Method("release", release).
		Method("grant", grant).
		Method("onMessage", onMessage)
}

func (s *session) signal(slot **script.Signal, name string) vm.Value {
	if *slot == nil {
		*slot = s.store.env.NewSignal(name)
	}
	return (*slot).Value()
}

// active changes only on the script thread, so a script that has checked it can rely on it
// until it waits. A session that is lost meanwhile fails at its commit.
func (s *session) active() bool { return !s.detached }

func (s *session) checkActive() error {
	if s.active() {
		return nil
	}
	return s.CheckActive()
}

// checkIdle raises inside a function that is changing the data, half of whose work would be saved.
// A task that such a function has started waits for it instead.
func (s *session) checkIdle(t *vm.Thread) {
	for s.changing != "" && t.CanPause() {
		s.store.env.AwaitEventEnd(t)
	}
	if s.changing != "" {
		t.Errorf("%s may not save, release or edit the session that it is changing", s.changing)
	}
}

// poll passes on to the scripts what has happened to the session.
func (s *session) poll() { s.dispatch(s.Poll()) }

func (s *session) dispatch(events sessions.Events) {
	if events.Ended != "" {
		s.detach()
	}
	if events.Saved != nil {
		delete(s.warned, refusalWarning)
		if s.saved.Count() > 0 {
			copied, _ := codec.Decode(events.Saved) // the tracker's own text
			s.fire(s.saved, copied)
		}
	}
	if events.Refused != nil && s.waiters == 0 {
		s.warn(nil, events.Refused)
	}
	if events.Ended != "" {
		s.fire(s.ended, vm.String(string(events.Ended)))
	}
	if events.Mail && len(s.mailbox.handlers) > 0 {
		s.store.env.Post(s.collectMail)
	}
	if events.HandOver {
		s.store.env.Post(s.handOver)
	}
}

// fire keeps a reload or a stop from cutting the handlers off between two of their store calls.
func (s *session) fire(signal *script.Signal, arg vm.Value) {
	s.store.env.Teardown.WaitFor(func() { signal.Fire(arg) })
}
