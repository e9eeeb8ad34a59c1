package stores

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"moudserver/persist"
	"moudserver/persist/sessions"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
)

// A change is an edit, a grant, a message or a trade: a function's work on the
// live data of its sessions, which is kept whole or not at all.
type change struct {
	what  string // the function, as error messages name it
	parts []part
	undo  codec.Checkpoint
}

// A part is one session's side of a change.
type part struct {
	*session
	purchase string // as in sessions.Change
	message  int64
	root     *vm.Table
	before   codec.Snapshot
	after    []byte
}

// newChange raises if a function is already changing one of the sessions.
func newChange(t *vm.Thread, what string, changed ...*session) *change {
	c := &change{what: what, undo: codec.Checkpoint{}}
	for _, s := range changed {
		s.checkIdle(t)
		c.parts = append(c.parts, part{session: s})
	}
	return c
}

// apply runs body, and if that returns true, stages the result. If body raises,
// or the result cannot be stored, the data goes back to what it was.
func (c *change) apply(t *vm.Thread, body func(*vm.Thread) bool) (err error) {
	for i := range c.parts {
		p := &c.parts[i]
		if err := p.checkActive(); err != nil {
			return err
		}
		if p.before, err = p.encode(); err != nil {
			return err
		}
	}
	for i := range c.parts {
		p := &c.parts[i]
		p.changing, p.root = c.what, p.data
		p.tracker.BeginCheckpoint(c.undo)
	}
	kept := false
	defer func() {
		for _, p := range c.parts {
			p.changing = ""
			p.tracker.EndCheckpoint()
		}
		if !kept {
			c.rollBack()
		}
	}()
	store := false
	if err := onThread(t)(c.what, func(t *vm.Thread) { store = body(t) }); err != nil {
		return err
	}
	if store {
		err = c.stage(t)
	}
	kept = err == nil
	return err
}

func (c *change) rollBack() {
	c.undo.Restore()
	for _, p := range c.parts {
		if p.data = p.root; !p.active() {
			codec.Freeze(p.data.Value())
		}
	}
}

func (c *change) stage(t *vm.Thread) error {
	for _, p := range c.parts {
		p.fireSaving(t, "")
	}
	changes := make([]sessions.Change, len(c.parts))
	for i := range c.parts {
		p := &c.parts[i]
		encoded, err := p.encode()
		if err != nil {
			return err
		}
		for _, bad := range encoded.Dropped {
			known := func(old error) bool { return old.Error() == bad.Error() }
			if len(encoded.Dropped) > len(p.before.Dropped) && !slices.ContainsFunc(p.before.Dropped, known) {
				return p.About(fmt.Errorf("%w: %w", persist.ErrRefused, bad))
			}
		}
		p.after = encoded.Text
		changes[i] = sessions.Change{
			Session: p.Session, Data: p.after, Rules: p.options.rulesOn(onThread(t), p.data), Purchase: p.purchase, Message: p.message,
		}
	}
	return sessions.StageChanges(changes...)
}

// flushChange waits until the changes that s has staged are stored.
func (s *session) flushChange(t *vm.Thread) error {
	err := s.flush(t)
	if errors.Is(err, persist.ErrRefused) { // of a later save
		s.warn(nil, err)
		return nil
	}
	return err
}

// commit applies the change and waits until it is stored. If the database does
// not take it, it is reverted, unless the game has built on it meanwhile.
func (c *change) commit(t *vm.Thread, body func(*vm.Thread)) error {
	if err := c.apply(t, func(t *vm.Thread) bool { body(t); return true }); err != nil {
		return err
	}
	err := c.parts[0].flushChange(t)
	for _, p := range c.parts[1:] {
		p.poll()
	}
	if err == nil || errors.Is(err, sessions.ErrEnded) || c.revert(t) {
		return err
	}
	return fmt.Errorf("%w: %w", errPending, err)
}

// revert stages the data as it was, so that it replaces the change wherever that has got to.
func (c *change) revert(t *vm.Thread) bool {
	changes := make([]sessions.Change, len(c.parts))
	for i, p := range c.parts {
		now, err := p.encode()
		if err != nil || !bytes.Equal(now.Text, p.after) {
			return false
		}
		changes[i] = sessions.Change{Session: p.Session, Data: p.before.Text, Rules: p.options.rulesOn(onThread(t), nil)}
	}
	if sessions.StageChanges(changes...) != nil {
		return false
	}
	c.rollBack()
	for _, p := range c.parts {
		p.FlushLater()
	}
	return true
}
