package persist

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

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
	if err := s.admit(key); err != nil {
		return err
	}
	packed, err := s.db.Pack(data)
	if err != nil {
		return fmt.Errorf("the message %w: %w", ErrRefused, err)
	}
	counter := s.ref(backend.KindMail, family(key)) // holds the last ID, so that none is used twice
	hold, err := s.db.Lock(ctx, counter)
	if err != nil {
		return err
	}
	defer hold.Unlock()
	return backend.Retry(hold, func() error {
		last, rev, err := readRecord[int64](hold, s.db, counter)
		if err != nil {
			return err
		}
		if err := s.checkRoom(hold, key, last); err != nil {
			return err
		}
		writes := []backend.Write{
			putRecord(counter, rev, last+1),
			{Ref: s.ref(backend.KindMail, member(key, last+1)), Expect: backend.AnyRev, Value: packed},
		}
		return s.commitAndTell(hold, key, writes, backend.OpCheck, errandMail)
	})
}

// checkRoom returns ErrMailFull if the queue is. It counts the messages only when
// the oldest is so far behind that it could be.
func (s Store) checkRoom(ctx context.Context, key string, last int64) error {
	if last < MaxMail {
		return nil
	}
	space, span := backend.KindMail.Space(s.name), backend.Span{Prefix: family(key) + "/", Limit: 1, KeysOnly: true}
	rows, err := s.db.backend.Scan(ctx, space, span)
	if err != nil || len(rows) == 0 || rows[0].Key > member(key, last-MaxMail+1) {
		return err
	}
	span.Limit = MaxMail
	if rows, err = s.db.backend.Scan(ctx, space, span); len(rows) == MaxMail {
		return s.About(key, ErrMailFull)
	}
	return err
}

// commitAndTell commits writes with op on the key's lease, and with an errand for
// its holder, if it has one.
func (s Store) commitAndTell(ctx context.Context, key string, writes []backend.Write, op backend.Op, what errand) error {
	holder, rev, err := readRecord[lease](ctx, s.db, s.ref(backend.KindLease, key))
	if err != nil {
		return err
	}
	writes = append(writes, backend.Write{Ref: s.ref(backend.KindLease, key), Op: op, Expect: rev})
	if rev != backend.Absent && (s.db.Fleet() || what == errandErased) {
		writes = append(writes, tell(holder, what))
	}
	if _, err := s.db.backend.Commit(ctx, writes); err != nil || rev == backend.Absent {
		return err
	}
	if holder.Server == s.db.sessions.server {
		s.db.sessions.run(holder.Session, what)
	} else {
		s.db.hurry(holder.Server)
	}
	return nil
}

// Mail returns the waiting messages whose IDs are above after, oldest first. A
// Change that names one removes it.
func (s *Session) Mail(ctx context.Context, after int64) ([]Message, error) {
	prefix := family(s.key) + "/"
	rows, err := s.store.db.scanAll(ctx, backend.KindMail.Space(s.store.name), backend.Span{Prefix: prefix, After: member(s.key, after)})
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
