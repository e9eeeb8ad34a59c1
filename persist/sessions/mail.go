package sessions

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// MaxMail is the most messages that may wait for one key.
const MaxMail = 1000

// ErrMailFull is returned by Send when MaxMail messages are waiting.
var ErrMailFull = fmt.Errorf("already has %d messages waiting", MaxMail)

// A Message is mail for a key. IDs start at 1, and rise in the order of sending.
type Message struct {
	ID   int64
	Data []byte
}

// Send leaves a message for key, whether or not a session holds it. After
// ErrUncertain the message may be there, once; after any other error it is not.
func (s Store) Send(ctx context.Context, key string, data []byte) error {
	if err := s.Admit(key); err != nil {
		return err
	}
	packed, err := s.db.Pack(data)
	if err != nil {
		return fmt.Errorf("the message %w: %w", persist.ErrRefused, err)
	}
	counter := s.Ref(backend.KindMail, FamilyKey(key)) // holds the last ID, so that none is used twice
	hold, err := s.db.Lock(ctx, counter)
	if err != nil {
		return err
	}
	defer hold.Unlock()
	return backend.Retry(hold, func() error {
		last, rev, err := persist.ReadRecord[int64](hold, s.db, counter)
		if err != nil {
			return err
		}
		if err := s.checkRoom(hold, key, last); err != nil {
			return err
		}
		writes := []backend.Write{
			persist.PutRecord(counter, rev, last+1),
			{Ref: s.Ref(backend.KindMail, NumberedKey(key, last+1)), Expect: backend.AnyRev, Value: packed},
		}
		return s.commitAndNotify(hold, key, writes, backend.OpCheck, requestMail)
	})
}

// checkRoom returns ErrMailFull if the queue is. It counts the messages only when
// the oldest is so far behind that it could be.
func (s Store) checkRoom(ctx context.Context, key string, last int64) error {
	if last < MaxMail {
		return nil
	}
	space, span := backend.KindMail.Space(s.Name()), backend.Span{Prefix: FamilyKey(key) + "/", Limit: 1, KeysOnly: true}
	rows, err := s.db.Backend().Scan(ctx, space, span)
	if err != nil || len(rows) == 0 || rows[0].Key > NumberedKey(key, last-MaxMail+1) {
		return err
	}
	span.Limit = MaxMail
	if rows, err = s.db.Backend().Scan(ctx, space, span); len(rows) == MaxMail {
		return s.About(key, ErrMailFull)
	}
	return err
}

// commitAndNotify commits writes with op on the key's lease, and with a request for
// its holder, if it has one.
func (s Store) commitAndNotify(ctx context.Context, key string, writes []backend.Write, op backend.Op, what request) error {
	holder, rev, err := persist.ReadRecord[lease](ctx, s.db, s.Ref(backend.KindLease, key))
	if err != nil {
		return err
	}
	writes = append(writes, backend.Write{Ref: s.Ref(backend.KindLease, key), Op: op, Expect: rev})
	if rev != backend.Absent && (s.db.Fleet() || what == requestErased) {
		writes = append(writes, putRequest(holder, what))
	}
	if _, err := s.db.Backend().Commit(ctx, writes); err != nil || rev == backend.Absent {
		return err
	}
	if holder.Server == s.manager.server {
		s.manager.handleRequest(holder.Session, what)
	} else {
		s.manager.wake(holder.Server)
	}
	return nil
}

// Mail returns the waiting messages whose IDs are above after, oldest first. A
// Change that names one removes it.
func (s *Session) Mail(ctx context.Context, after int64) ([]Message, error) {
	prefix := FamilyKey(s.key) + "/"
	rows, err := s.store.db.ScanAll(ctx, backend.KindMail.Space(s.store.Name()), backend.Span{Prefix: prefix, After: NumberedKey(s.key, after)})
	if err != nil {
		return nil, err
	}
	messages := make([]Message, len(rows))
	for i, row := range rows {
		id, badKey := strconv.ParseInt(strings.TrimPrefix(row.Key, prefix), 10, 64)
		data, badValue := backend.Unpack(row.Value)
		if err := errors.Join(badKey, badValue); err != nil {
			return nil, fmt.Errorf("the message %q is damaged: %w", row.Key, err)
		}
		messages[i] = Message{id, data}
	}
	return messages, nil
}
