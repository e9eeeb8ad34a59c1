package stores

import (
	"fmt"

	"moudserver/persist"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

// A session keeps the live data of a persist.Session, and decides when it is saved.
type session struct {
	store   *store
	options *ruleSet // as they were at the load
	held    *persist.Session
	value   vm.Value
	serial  int // its place among the generation's sessions

	data    *vm.Table
	tracker codec.Tracker
	staged  []byte // the text of the data when it was last loaded or staged
	good    []byte // and when it was last loaded or stored
	timer   *script.Timer

	saving, saved, ended *script.Signal // each nil until a script asks for it

	reason     persist.EndReason // set once it takes no more changes
	finished   bool              // ended has fired
	busy       string            // the function that is in the middle of changing the data, if any
	overflowed bool              // the last encoding gave up on the size of the data
	announcing bool              // saving is being fired
	flushing   int               // tasks that wait for a save, and will raise its error
	warned     map[string]bool   // what has been logged about its saves
	mailbox    mailbox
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
		Field("key", func(_ *vm.Thread, s *session) vm.Value { return vm.String(s.held.Key()) }).
		Field("loadCount", func(_ *vm.Thread, s *session) vm.Value { return vm.Int(s.held.LoadCount()) }).
		Field("createdAt", func(_ *vm.Thread, s *session) vm.Value { return vm.Number(float64(s.held.CreatedAt().Unix())) }).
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

// begin gives the session what was loaded.
func (s *session) begin(held *persist.Session, data []byte) error {
	if s.store.closing.Load() {
		return persist.ErrClosing
	}
	v, err := s.tracker.Load(data)
	if err != nil {
		return s.store.plain.About(held.Key(), fmt.Errorf("%w: %w", persist.ErrForeign, err))
	}
	s.data, _ = v.Table()
	s.store.opened++
	s.held, s.staged, s.good, s.serial, s.value = held, data, data, s.store.opened, sessionClass.New(s)
	if earlier := s.store.sessions[held.Key()]; earlier != nil {
		earlier.hear() // it has been lost, and is yet to learn of it
	}
	s.store.sessions[held.Key()] = s
	s.scheduleFirstSave()
	if s.store.env.DB.Fleet() {
		s.store.env.Post(s.hear) // news may have come before the session could hear it
	}
	return nil
}

func (s *session) active() bool { return s.reason == "" }

func (s *session) about(err error) error {
	return s.store.plain.About(s.held.Key(), err)
}

func (s *session) checkActive() error {
	if s.active() {
		return nil
	}
	return s.about(fmt.Errorf("%w (%s)", persist.ErrEnded, s.reason))
}

// checkIdle raises inside a function that is changing the data, half of whose work would be saved.
// A task that such a function has started waits for it instead.
func (s *session) checkIdle(t *vm.Thread) {
	for s.busy != "" && t.CanPause() {
		s.store.env.WaitTurn(t)
	}
	if s.busy != "" {
		t.Errorf("%s may not save, release or edit the session that it is changing", s.busy)
	}
}

// hear passes the session's news on to the scripts.
func (s *session) hear() {
	if s.held == nil {
		return
	}
	news := s.held.News()
	if news.Ended != "" {
		s.deactivate(news.Ended)
	}
	if news.Saved != nil {
		s.good = news.Saved
		delete(s.warned, refusalWarning)
		if s.saved.Count() > 0 {
			copied, _ := codec.Decode(news.Saved) // the tracker's own text
			s.fire(s.saved, copied)
		}
	}
	if news.Refused != nil && s.flushing == 0 {
		s.warn(nil, news.Refused)
	}
	if news.Ended != "" {
		s.finish(news.Ended)
	}
	if news.Mail && len(s.mailbox.handlers) > 0 {
		s.store.env.Post(s.collectMail)
	}
	if news.Wanted {
		s.store.env.Post(s.handOver)
	}
}

func (s *session) finish(reason persist.EndReason) {
	if !s.finished {
		s.finished = true
		s.fire(s.ended, vm.String(string(reason)))
	}
}

// fire keeps a reload or a stop from cutting the handlers off between two of their store calls.
func (s *session) fire(signal *script.Signal, arg vm.Value) {
	s.store.env.SeeThrough(func() { signal.Fire(arg) })
}
