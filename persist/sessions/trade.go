package sessions

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"moudserver/persist"
)

// MaxPurchaseID is the most characters in the id of a purchase.
const MaxPurchaseID = 200

// A trade keeps two sessions in the same commits until one of those has been stored.
// So whatever fails, and whichever of them saves next, it is stored whole.
type trade struct{ a, b *Session }

func (t *trade) other(s *Session) *Session {
	if s == t.a {
		return t.b
	}
	return t.a
}

// tradeGroup returns s and every session that unstored trades lead to. It needs manager.mu.
func (s *Session) tradeGroup() []*Session {
	group := []*Session{s}
	for i := 0; i < len(group); i++ {
		for _, trade := range group[i].trades {
			if other := trade.other(group[i]); !slices.Contains(group, other) {
				group = append(group, other)
			}
		}
	}
	return group
}

// An effect is stored in the same commit as the first save staged after it:
// the removal of a message, or the record of a purchase.
type effect struct {
	message  int64
	purchase string
}

// A Change is a session's data after an edit, a grant, a message or its side of a trade.
type Change struct {
	Session  *Session
	Data     []byte
	Rules    *persist.Rules // as for Session.Stage
	Purchase string         // if set, the purchase that the change grants
	Message  int64          // if set, the ID of the message that it handles
}

// StageChanges validates changes to sessions of one server at once, and stages all of
// them or none. The next flush of any of those sessions stores them in one commit.
func StageChanges(changes ...Change) (err error) {
	snapshots := make([]persist.Snapshot, len(changes))
	for i, change := range changes {
		s := change.Session
		if slices.ContainsFunc(changes[:i], func(c Change) bool { return c.Session == s }) {
			return errors.New("a trade needs two different keys")
		}
		if snapshots[i], err = s.store.With(change.Rules).Snapshot(s.key, change.Data); err != nil {
			return err
		}
	}
	for i, change := range changes {
		if s := change.Session; err == nil {
			err = s.store.Validate(s.key, s.lastValid(), snapshots[i])
		}
	}
	first := changes[0].Session
	first.manager.mu.Lock()
	defer first.manager.mu.Unlock()
	for _, change := range changes {
		err = cmp.Or(err, change.Session.checkActive())
	}
	if err != nil {
		return err
	}
	for i, change := range changes {
		s := change.Session
		if change.Message != 0 {
			s.effects = append(s.effects, effect{message: change.Message})
		}
		if change.Purchase != "" {
			if s.granted == nil {
				s.granted = map[string]bool{}
			}
			s.granted[change.Purchase] = true
			s.effects = append(s.effects, effect{purchase: change.Purchase})
		}
		s.lastStaged, s.unchecked, s.checked, s.refusal = change.Data, nil, &save{snapshots[i], len(s.effects)}, nil
		if i > 0 {
			t := &trade{first, s}
			first.trades, s.trades = append(first.trades, t), append(s.trades, t)
		}
	}
	return nil
}

// lastValid returns the newest data that is known to be valid, or nil.
func (s *Session) lastValid() []byte {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	if s.checked != nil {
		return s.checked.Data
	}
	return s.stored.Data
}

// Granted reports whether a purchase was ever stored for the session's key.
func (s *Session) Granted(ctx context.Context, purchase string) (bool, error) {
	if err := persist.CheckLength("a purchase id", purchase, MaxPurchaseID); err != nil {
		return false, err
	}
	row, err := s.store.db.Backend().Read(ctx, s.store.purchaseRef(s.key, purchase))
	return row.Exists(), err
}

// Granting reports whether this session has staged a purchase, stored or not.
func (s *Session) Granting(purchase string) bool {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	return s.granted[purchase]
}
