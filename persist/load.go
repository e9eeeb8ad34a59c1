package persist

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"moudserver/persist/backend"
)

// ErrOutbid is returned by a load when a later one has asked for the same key.
var ErrOutbid = errors.New("was asked for by another server since this load began")

// LoadOptions say how to open a session.
type LoadOptions struct {
	// HandOver has the load ask a live holder to let go, and wait for that, or for
	// the catalog to come back, until ctx ends. Without it, a holder means ErrInUse.
	HandOver bool

	// Check, if set, is called before each try. An error ends the load.
	Check func() error

	// Wake, if set, is called when the session has News, and not again until that
	// is read. It runs on any goroutine, and must neither block nor call the session.
	Wake func()
}

// Load opens a session on key, and returns it with its data. A load that fails
// leaves the value as it was, and leaves no lock.
func (s Store) Load(ctx context.Context, key string, options LoadOptions) (*Session, []byte, error) {
	if err := s.admit(key); err != nil {
		return nil, nil, err
	}
	t := s.db.sessions
	session := &Session{store: s, table: t, key: key, wake: options.Wake, loadCancelled: ctx.Done(), loadOver: make(chan struct{})}
	defer close(session.loadOver)
	if err := t.reserve(ctx, session); err != nil {
		return nil, nil, err
	}
	t.fleet.begin()
	l := loader{Session: session, options: options}
	if err := l.run(ctx); err != nil {
		l.giveUp()
		return nil, nil, err
	}
	return session, l.data, nil
}

// A loader is the state of one load.
type loader struct {
	*Session
	options LoadOptions
	data    []byte

	undo    *backend.Write // once a claim may have landed: conflicts with it, and changes nothing
	bid     backend.Rev    // of the row that names this load as the last to ask
	asked   lease
	askedAt time.Time
}

func (l *loader) run(ctx context.Context) error {
	began := time.Now()
	for {
		if l.options.Check != nil {
			if err := l.options.Check(); err != nil {
				return err
			}
		}
		err := backend.Retry(ctx, func() error { return l.claim(ctx) })
		if err == nil || !l.options.HandOver {
			return err
		}
		if held, ok := errors.AsType[heldError](err); ok {
			err = cmp.Or(l.ask(ctx, held.lease), err)
		}
		if isLoadFault(err) {
			return err
		}
		// A live holder lets go within moments, so the first tries come quickly.
		if !backend.Pause(ctx, min(time.Millisecond+time.Since(began)/4, 100*time.Millisecond)) {
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		}
	}
}

// isLoadFault reports whether waiting would not help a load.
func isLoadFault(err error) bool {
	for _, fault := range []error{ErrForeign, ErrNewerSchema, ErrMigration, ErrSchema, ErrOutbid, ErrClosing, ErrNested, ErrEnded} {
		if errors.Is(err, fault) {
			return true
		}
	}
	return false
}

// claim reads and checks the save, and only then takes the lease, in a commit
// that holds only if nothing it read has changed.
func (l *loader) claim(ctx context.Context) error {
	store, db := l.store, l.store.db
	hold, err := db.Lock(ctx, l.ref())
	if err != nil {
		return err
	}
	defer hold.Unlock()
	free, err := store.vacancy(hold, l.key)
	if err != nil {
		return err
	}
	row, err := db.backend.Read(hold, l.ref())
	if err != nil {
		return err
	}
	before, profileRev, err := readRecord[profile](hold, db, store.profileRef(l.key))
	if err != nil {
		return err
	}
	stored, err := l.read(row)
	if err != nil {
		return err
	}
	now, after := db.Now(), before
	after.LoadCount++
	after.CreatedAt = cmp.Or(after.CreatedAt, now.Unix())
	writes := append(free.proof,
		putRecord(store.ref(backend.KindLease, l.key), free.lease, lease{l.table.server, l.id, now.UnixMilli()}),
		putRecord(store.profileRef(l.key), profileRev, after),
		backend.Write{Ref: l.ref(), Op: backend.OpCheck, Expect: row.Rev})
	if l.bid != backend.Absent {
		if err := l.checkBid(hold); err != nil {
			return err
		}
		writes = append(writes, backend.Write{Ref: l.bidRef(), Op: backend.OpDelete, Expect: l.bid})
	}
	fence, err := db.backend.Commit(hold, writes)
	if err == nil || errors.Is(err, backend.ErrUncertain) {
		undo := putRecord(store.profileRef(l.key), profileRev, before)
		l.undo, l.bid = &undo, backend.Absent
	}
	if err != nil {
		return err
	}
	return l.open(ctx, fence, after, row, stored)
}

// read sets the load's data, and returns what the row holds.
func (l *loader) read(row backend.Row) (stored packedSave, err error) {
	stored = packedSave{value: row.Value, schema: row.Schema}
	if text, err := backend.Unpack(row.Value); err == nil { // otherwise readProfile says what is wrong
		row.Value = text
	}
	l.data, err = l.store.readProfile(l.key, row)
	if bytes.Equal(row.Value, l.data) && (l.store.rules == nil || l.store.rules.WriteVersion == row.Schema) {
		stored.data = l.data
	}
	return stored, err
}

// open turns a claim that was stored into a session.
func (l *loader) open(ctx context.Context, fence backend.Rev, profile profile, row backend.Row, stored packedSave) error {
	l.table.mu.Lock()
	defer l.table.mu.Unlock()
	if l.table.closing {
		return ErrClosing
	}
	if err := cmp.Or(context.Cause(ctx), l.checkActive()); err != nil {
		return err
	}
	l.fence, l.profile, l.rev, l.loadedSchema = fence, profile, row.Rev, row.Schema
	l.stored = stored
	if l.news.Wanted || l.news.Mail {
		l.announce()
	}
	return nil
}

// ask has the holder hand the key over. Of the loads that wait for one key, the
// last to ask gets it: that is the server the player is on.
func (l *loader) ask(ctx context.Context, holder lease) error {
	var writes []backend.Write
	if l.bid == backend.Absent {
		writes = append(writes, l.bidWrite())
	} else if err := l.checkBid(ctx); err != nil {
		return err
	} else if holder == l.asked && time.Since(l.askedAt) < askEvery {
		return nil
	}
	rev, err := l.store.db.backend.Commit(ctx, append(writes, tell(holder, errandHandOver)))
	if err != nil {
		return err
	}
	l.bid, l.asked, l.askedAt = cmp.Or(l.bid, rev), holder, time.Now()
	l.store.db.hurry(holder.Server)
	return nil
}

const bidTTL = time.Hour

func (l *loader) bidRef() backend.Ref {
	return backend.KindServer.Space("bids:" + l.store.name).Ref(l.key)
}

func (l *loader) bidWrite() backend.Write {
	bid := putRecord(l.bidRef(), backend.AnyRev, l.id)
	bid.TTL = bidTTL
	return bid
}

func (l *loader) checkBid(ctx context.Context) error {
	bidder, rev, err := readRecord[string](ctx, l.store.db, l.bidRef())
	if err != nil {
		return err
	}
	if bidder != l.id {
		return l.store.About(l.key, ErrOutbid)
	}
	l.bid = rev
	return nil
}

// giveUp undoes a load that failed: it withdraws the request to the holder, makes
// sure that an unanswered claim can no longer land, and frees the key if one did.
func (l *loader) giveUp() {
	l.table.mu.Lock()
	l.end(Lost)
	l.table.mu.Unlock()
	db := l.store.db
	if l.bid != backend.Absent {
		db.Go(func(ctx context.Context) {
			// If this fails, the request expires.
			_, _ = db.backend.Commit(ctx, []backend.Write{
				{Ref: l.bidRef(), Op: backend.OpDelete, Expect: l.bid},
				{Ref: tell(l.asked, errandHandOver).Ref, Op: backend.OpDelete, Expect: backend.AnyRev},
			})
		})
	}
	if l.undo != nil {
		l.dropLease(l.undo)
	}
}
