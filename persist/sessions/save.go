package sessions

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
)

const (
	// maxInlineSave is the size up to which a lone server validates and compresses a
	// save for a caller that must not be held up.
	maxInlineSave = 32 << 10

	// Under a fleet, automatic saves fall on multiples of fleetSaveGrid, so that they share commits.
	fleetSaveGrid = 150 * time.Millisecond
)

// A save is a snapshot that is yet to be stored.
type save struct {
	persist.Snapshot
	effects int // how many of the session's effects go with it
}

// AlignSave returns the time until an automatic save that is due in d. now is on any clock
// that the server's sessions share.
func (m *Manager) AlignSave(now, d time.Duration) time.Duration {
	if m.db.Fleet() {
		return max(0, d-(now+d)%fleetSaveGrid)
	}
	return d
}

// Recent returns the data as it was last staged, and as it was last stored. Both begin
// as what was loaded.
func (s *Session) Recent() (staged, stored []byte) {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	return s.lastStaged, s.lastStored
}

// Upgrades reports whether the next save would store the value at a later schema
// version than it has, which code with fewer migrations could not load.
func (s *Session) Upgrades() bool {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	return s.store.Rules() != nil && s.store.Rules().WriteVersion > s.stored.Schema
}

// Stage makes data the next thing to store, in place of any that is waiting. rules are those
// of the load, with functions that this goroutine may call. The data is validated later,
// by the goroutine that commits it.
func (s *Session) Stage(data []byte, rules *persist.Rules) error {
	snapshot, err := s.store.With(rules).Snapshot(s.key, data)
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	s.lastStaged = data
	if err := cmp.Or(err, s.checkActive()); err != nil {
		return err
	}
	s.unchecked, s.refusal = &save{snapshot, len(s.effects)}, nil
	return nil
}

// Flush stores what has been staged, and completes a release that has begun. It returns
// persist.ErrRefused if the newest save broke a rule, and ErrEnded if the session was lost.
// After any other error but persist.ErrWouldBlock, the work goes on in the background.
func (s *Session) Flush(ctx context.Context) (err error) {
	switch db := s.manager.db; {
	case !persist.MayBlock(ctx) && s.isLarge():
		return persist.ErrWouldBlock
	case db.Fleet():
		ctx, cancel := context.WithTimeoutCause(ctx, db.Limits().Timeout, persist.ErrTimeout)
		defer cancel()
		err = s.commitUntilFinal(ctx)
	default:
		err = s.commit(ctx)
	}
	if !IsFinal(err) {
		s.FlushLater()
	}
	return err
}

func (s *Session) isLarge() bool {
	staged, _ := s.Recent()
	return len(staged) > maxInlineSave
}

// FlushSoon is Flush where that is quick, and otherwise FlushLater. The outcome comes as Events.
func (s *Session) FlushSoon(ctx context.Context) {
	if s.manager.db.Fleet() || s.isLarge() {
		s.FlushLater()
	} else {
		_ = s.Flush(ctx)
	}
}

// FlushLater is Flush on another goroutine, which tries until the backend takes
// the save. The outcome comes as Events.
func (s *Session) FlushLater() {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	if s.flushing {
		return
	}
	s.flushing = true
	s.manager.db.Go(func(ctx context.Context) {
		for ctx.Err() == nil && s.keepFlushing() {
			_ = s.commitUntilFinal(ctx) // a final error is in the events, and Close reports any other
		}
	})
}

func (s *Session) keepFlushing() bool {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	s.flushing = s.dirty()
	return s.flushing
}

// dirty reports whether there is anything to commit. It needs manager.mu.
func (s *Session) dirty() bool {
	return s.unchecked != nil || s.checked != nil || s.state == releasing
}

// IsFinal reports whether a flush that returned err has nothing left to try.
func IsFinal(err error) bool {
	return err == nil || errors.Is(err, persist.ErrRefused) || errors.Is(err, ErrEnded)
}

func (s *Session) commitUntilFinal(ctx context.Context) error {
	return retryUntil(ctx, IsFinal, func() error { return s.commit(ctx) })
}

// retryUntil runs attempt until done accepts its result or ctx ends, and returns the last result.
func retryUntil(ctx context.Context, done func(error) bool, attempt func() error) error {
	for wait := 10 * time.Millisecond; ; wait = min(2*wait, 500*time.Millisecond) {
		if err := attempt(); done(err) || !backend.Pause(ctx, wait) {
			return err
		}
	}
}

// commit stores the session's state in one batch with that of every session that it
// has an unstored trade with.
func (s *Session) commit(ctx context.Context) error {
	m := s.manager
	return backend.Retry(ctx, func() error {
		parts, err := s.beginCommit(ctx)
		if parts != nil {
			err = m.commitParts(ctx, parts)
		}
		if err != nil {
			return err
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		if s.reason == Lost || s.reason == Erased {
			return s.checkActive()
		}
		return s.refusal
	})
}

// A part is one session's share of a commit. It copies the session's state, so that
// the batch is built without manager.mu.
type part struct {
	session   *Session
	unchecked *save
	checked   *save
	trades    []*trade

	release       bool
	keepVersion   bool
	effects       []effect
	storedEffects int
	profile       profile
	rev           backend.Rev
	stored        persist.Snapshot
	uncertain     bool

	save    *save // what the commit stores: unchecked if it is valid, or else checked
	refusal error // why unchecked is not valid
	put     bool  // the commit writes the value's row
}

// beginCommit waits until no commit is under way for s or its trading partners, and
// begins one for them all. It returns nil if s has nothing to store.
func (s *Session) beginCommit(ctx context.Context) ([]part, error) {
	m := s.manager
	m.mu.Lock()
	group := s.tradeGroup()
	if busy := slices.IndexFunc(group, func(s *Session) bool { return s.committing != nil }); busy >= 0 {
		done := group[busy].committing
		m.mu.Unlock()
		if err := m.await(ctx, done); err != nil {
			return nil, err
		}
		return s.beginCommit(ctx)
	}
	defer m.mu.Unlock()
	if !s.dirty() {
		return nil, nil
	}
	parts := make([]part, len(group))
	for i, s := range group {
		s.committing = make(chan struct{})
		parts[i] = part{
			session: s, unchecked: s.unchecked, checked: s.checked, save: s.checked, trades: slices.Clone(s.trades),
			release: s.state == releasing, keepVersion: s.keepVersion, effects: s.effects, storedEffects: s.storedEffects,
			profile: s.profile, rev: s.rev, stored: s.stored, uncertain: s.uncertain,
		}
	}
	return parts, nil
}

// commitParts stores the parts in one batch. After backend.ErrConflict the sessions have
// learned its cause, so another try is worthwhile.
func (m *Manager) commitParts(ctx context.Context, parts []part) error {
	writes := make([]backend.Write, 0, 4*len(parts))
	for i := range parts {
		parts[i].validate()
		writes = parts[i].appendWrites(writes)
	}
	rev, err := m.db.Backend().Commit(ctx, m.liveness.appendProbeAnswer(writes))
	if errors.Is(err, backend.ErrConflict) {
		for i := range parts {
			err = cmp.Or(parts[i].session.resolveConflict(ctx), err)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range parts {
		parts[i].finish(rev, err)
	}
	return err
}

// validate chooses the save to store, and compresses it.
func (p *part) validate() {
	switch {
	case p.unchecked == nil:
	case p.checked == nil && !p.uncertain && bytes.Equal(p.unchecked.Data, p.stored.Data):
		p.save = &save{p.stored, p.unchecked.effects}
		p.save.Scores = p.unchecked.Scores
	default:
		if p.refusal = p.session.store.Validate(p.session.key, p.stored.Data, p.unchecked.Snapshot); p.refusal == nil {
			p.save = p.unchecked
		}
	}
	if p.save != nil && len(p.save.Value) >= backend.CompressFrom {
		compressed := *p.save // the session may be reading the original
		compressed.Value, p.save = backend.Compress(compressed.Value), &compressed
	}
}

func (p *part) appendWrites(writes []backend.Write) []backend.Write {
	s := p.session
	lease := backend.Write{Ref: s.leaseRow(), Op: backend.OpCheck, Expect: s.lease}
	last, purchases := p.stored, p.profile.Purchases
	if p.save != nil {
		last = p.save.Snapshot
		writes = p.appendSave(writes)
	}
	if p.release {
		lease.Op, p.profile.ReleasedBy = backend.OpDelete, s.id
	}
	versioned := p.release || p.keepVersion
	if versioned && last.Value != nil {
		if last.Schema == backend.KeepSchema {
			last.Schema = s.loadedSchema
		}
		writes = s.store.appendVersion(writes, s.key, &p.profile, last)
	}
	if versioned || p.profile.Purchases != purchases {
		writes = append(writes, persist.PutRecord(s.store.profileRef(s.key), backend.AnyRev, p.profile))
	}
	return append(writes, lease)
}

// appendSave writes the value against the revision that the session last saw, so
// that an unanswered commit can never be applied on top of a later one.
func (p *part) appendSave(writes []backend.Write) []backend.Write {
	s, known := p.session, p.stored.Scores
	if p.uncertain {
		known = nil
	}
	before := len(writes)
	writes = p.save.AppendScores(writes, s.key, known)
	for _, effect := range p.effects[p.storedEffects:p.save.effects] {
		if effect.purchase == "" {
			writes = append(writes, remove(s.store.Ref(backend.KindMail, NumberedKey(s.key, effect.message))))
			continue
		}
		p.profile.Purchases++
		writes = append(writes, persist.PutRecord(s.store.purchaseRef(s.key, effect.purchase), backend.AnyRev, p.profile.Purchases))
	}
	p.put = p.uncertain || len(writes) > before || !bytes.Equal(p.save.Data, p.stored.Data)
	if p.put {
		writes = append(writes, p.save.Put(s.row(), p.rev))
	}
	return writes
}

// finish records the commit's result in the session. It needs manager.mu.
func (p *part) finish(rev backend.Rev, err error) {
	s := p.session
	close(s.committing)
	s.committing = nil
	if p.unchecked != nil && s.unchecked == p.unchecked {
		s.unchecked, s.refusal = nil, p.refusal
	}
	if p.refusal != nil {
		s.events.Refused = p.refusal
		s.notifyOwner()
	}
	if s.checked == p.checked && s.state != ended {
		s.checked = p.save
	}
	if err != nil {
		s.uncertain = s.uncertain || errors.Is(err, backend.ErrUncertain)
		return
	}
	s.profile, s.keepVersion = p.profile, s.keepVersion && !p.keepVersion
	s.trades = slices.DeleteFunc(s.trades, func(t *trade) bool { return slices.Contains(p.trades, t) })
	if p.save != nil {
		if s.checked == p.save {
			s.checked = nil
		}
		if p.put {
			s.rev = rev
		}
		s.stored, s.storedEffects, s.uncertain = p.save.Snapshot, p.save.effects, false
		s.lastStored, s.events.Saved = p.save.Data, p.save.Data
		s.notifyOwner()
	}
	if p.release {
		s.end(s.reason)
	}
}
