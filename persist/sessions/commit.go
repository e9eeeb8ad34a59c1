package sessions

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"moudserver/persist"
	"moudserver/persist/backend"
)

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
