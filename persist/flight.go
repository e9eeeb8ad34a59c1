package persist

import (
	"bytes"
	"errors"
	"slices"

	"moudserver/persist/backend"
)

// A flight is one session's part in a commit. It is a copy, so that the commit is
// built without table.mu.
type flight struct {
	session *Session
	staged  *stagedSave
	sound   *soundSave
	save    *soundSave // what the commit stores: staged once it is checked, or else sound
	refusal error
	ties    []*tie

	leaving EndReason
	keep    bool

	effects       []effect
	storedEffects int
	profile       profile
	rev           backend.Rev
	stored        packedSave
	unsure        bool
	put           bool // the commit writes the value's row
}

// board claims the session for a commit. The caller holds table.mu.
func (s *Session) board() flight {
	s.writing = make(chan struct{})
	return flight{
		session: s, staged: s.staged, sound: s.sound, save: s.sound, ties: slices.Clone(s.ties), leaving: s.leaving, keep: s.keep,
		effects: s.effects, storedEffects: s.storedEffects, profile: s.profile, rev: s.rev, stored: s.stored, unsure: s.unsure,
	}
}

// check runs the slow checks on the staged snapshot, and compresses the save. If the
// snapshot fails them, the last sound one stands.
func (f *flight) check() {
	s := f.session
	switch {
	case f.staged == nil:
	case f.save == nil && !f.unsure && bytes.Equal(f.staged.data, f.stored.data):
		f.save = &soundSave{f.stored, f.staged.effects}
		f.save.scores = f.staged.scores
	default:
		var save packedSave
		if save, f.refusal = s.store.vet(s.key, f.stored.data, f.staged.Snapshot); f.refusal == nil {
			f.save = &soundSave{save, f.staged.effects}
		}
	}
	if f.save != nil && len(f.save.value) >= backend.CompressFrom {
		packed := *f.save // the session may be reading the original
		packed.value, f.save = backend.Compress(packed.value), &packed
	}
}

func (f *flight) appendWrites(writes []backend.Write) []backend.Write {
	s, store := f.session, f.session.store
	lease := backend.Write{Ref: store.ref(backend.KindLease, s.key), Op: backend.OpCheck, Expect: s.fence}
	last, purchases := f.stored, f.profile.Purchases
	if f.save != nil {
		last = f.save.packedSave
		writes = f.appendSave(writes)
	}
	if f.leaving != "" {
		lease.Op, f.profile.ReleasedBy = backend.OpDelete, s.id
	}
	versioned := f.leaving != "" || f.keep
	if versioned && last.value != nil {
		if last.schema == backend.KeepSchema {
			last.schema = s.loadedSchema
		}
		writes = store.appendVersion(writes, s.key, &f.profile, last)
	}
	if versioned || f.profile.Purchases != purchases {
		writes = append(writes, putRecord(store.profileRef(s.key), backend.AnyRev, f.profile))
	}
	return append(writes, lease)
}

// appendSave writes the value against the revision that the session last saw, so
// that an unanswered commit can never land on top of a later one.
func (f *flight) appendSave(writes []backend.Write) []backend.Write {
	s, store := f.session, f.session.store
	known := f.stored.scores
	if f.unsure {
		known = nil
	}
	before := len(writes)
	writes = appendScores(writes, s.key, f.save.scores, known)
	for _, effect := range f.effects[f.storedEffects:f.save.effects] {
		if effect.purchase == "" {
			writes = append(writes, backend.Write{Ref: store.ref(backend.KindMail, member(s.key, effect.message)), Op: backend.OpDelete, Expect: backend.AnyRev})
			continue
		}
		f.profile.Purchases++
		writes = append(writes, putRecord(store.purchaseRef(s.key, effect.purchase), backend.AnyRev, f.profile.Purchases))
	}
	f.put = f.unsure || len(writes) > before || !bytes.Equal(f.save.data, f.stored.data)
	if f.put {
		writes = append(writes, store.put(s.key, f.rev, f.save.packedSave))
	}
	return writes
}

// land records how the commit went. The caller holds table.mu.
func (f *flight) land(rev backend.Rev, err error) {
	s := f.session
	close(s.writing)
	s.writing = nil
	if f.staged != nil && s.staged == f.staged {
		s.staged, s.refusal = nil, f.refusal
	}
	if f.refusal != nil {
		s.news.Refused = f.refusal
		s.announce()
	}
	if s.sound == f.sound && s.ended == "" {
		s.sound = f.save
	}
	if err != nil {
		s.unsure = s.unsure || errors.Is(err, backend.ErrUncertain)
		return
	}
	s.profile, s.keep = f.profile, s.keep && !f.keep
	s.ties = slices.DeleteFunc(s.ties, func(t *tie) bool { return slices.Contains(f.ties, t) })
	if f.save != nil {
		if s.sound == f.save {
			s.sound = nil
		}
		if f.put {
			s.rev = rev
		}
		s.stored, s.storedEffects, s.unsure = f.save.packedSave, f.save.effects, false
		s.news.Saved = f.save.data
		s.announce()
	}
	if f.leaving != "" {
		s.end(f.leaving)
	}
}
