package sessions

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// ErrOutbid is returned by a load when a later one has asked for the same key.
var ErrOutbid = errors.New("was asked for by another server since this load began")

// LoadOptions say how to open a session.
type LoadOptions struct {
	// HandOver has the load ask a live holder to let go, and wait for that, or for
	// the catalog to come back, until ctx ends. Without it, a holder means
	// persist.ErrInUse. A lone server has nobody to ask, and ignores it.
	HandOver bool

	// Check, if set, is called before each try. An error ends the load.
	Check func() error
}

// Load opens a session on key, and returns it with its data. A load that fails
// leaves the value as it was, and leaves no lock.
func (s Store) Load(ctx context.Context, key string, options LoadOptions) (*Session, []byte, error) {
	if err := s.Admit(key); err != nil {
		return nil, nil, err
	}
	session := &Session{store: s, manager: s.manager, key: key, loadCancelled: ctx.Done(), loadDone: make(chan struct{})}
	defer close(session.loadDone)
	if err := s.manager.reserve(ctx, session); err != nil {
		return nil, nil, err
	}
	s.manager.joinFleet()
	options.HandOver = options.HandOver && s.db.Fleet()
	l := loader{Session: session, options: options}
	if err := l.run(ctx); err != nil {
		l.rollBack()
		return nil, nil, err
	}
	return session, l.data, nil
}

// awaitCancelledLoad waits until the session's load has returned, or returns
// persist.ErrOpen if that load is still wanted.
func (s *Session) awaitCancelledLoad(ctx context.Context) error {
	select {
	case <-s.loadDone:
		return nil
	case <-s.loadCancelled:
		return s.manager.await(ctx, s.loadDone)
	default:
		return s.About(persist.ErrOpen)
	}
}

// A loader is the state of one load.
type loader struct {
	*Session
	options LoadOptions
	data    []byte

	undo    *backend.Write // once a claim may have committed: conflicts with it, and changes nothing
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
			err = cmp.Or(l.askHolder(ctx, held.lease), err)
		}
		if isPermanent(err) {
			return err
		}
		// A live holder lets go within moments, so the first tries come quickly.
		if !backend.Pause(ctx, min(time.Millisecond+time.Since(began)/4, 100*time.Millisecond)) {
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		}
	}
}

// isPermanent reports whether waiting would not help a load.
func isPermanent(err error) bool {
	for _, permanent := range []error{persist.ErrForeign, persist.ErrNewerSchema, persist.ErrMigration, persist.ErrSchema, ErrOutbid, ErrClosing, persist.ErrNested, ErrEnded} {
		if errors.Is(err, permanent) {
			return true
		}
	}
	return false
}

// claim reads and checks the save, and only then takes the lease, in a commit
// that holds only if nothing it read has changed.
func (l *loader) claim(ctx context.Context) error {
	store, db := l.store, l.store.db
	hold, err := db.Lock(ctx, l.row())
	if err != nil {
		return err
	}
	defer hold.Unlock()
	free, err := l.manager.vacancy(hold, store.Store, l.key)
	if err != nil {
		return err
	}
	row, err := db.Backend().Read(hold, l.row())
	if err != nil {
		return err
	}
	before, profileRev, err := store.readProfile(hold, l.key)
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
		persist.PutRecord(l.leaseRow(), free.lease, lease{l.manager.server, l.id, now.UnixMilli()}),
		persist.PutRecord(store.profileRef(l.key), profileRev, after),
		backend.Write{Ref: l.row(), Op: backend.OpCheck, Expect: row.Rev})
	if l.bid != backend.Absent {
		if err := l.checkBid(hold); err != nil {
			return err
		}
		writes = append(writes, backend.Write{Ref: l.bidRef(), Op: backend.OpDelete, Expect: l.bid})
	}
	leaseRev, err := db.Backend().Commit(hold, writes)
	if err == nil || errors.Is(err, backend.ErrUncertain) {
		undo := persist.PutRecord(store.profileRef(l.key), profileRev, before)
		l.undo, l.bid = &undo, backend.Absent
	}
	if err != nil {
		return err
	}
	return l.open(ctx, leaseRev, after, row, stored)
}

// read sets the load's data, and returns what the row holds.
func (l *loader) read(row backend.Row) (stored persist.Snapshot, err error) {
	stored = snapshotOf(row)
	if text, err := backend.Unpack(row.Value); err == nil { // otherwise DecodeProfile says what is wrong
		row.Value = text
	}
	l.data, err = l.store.DecodeProfile(l.key, row)
	if bytes.Equal(row.Value, l.data) && (l.store.Rules() == nil || l.store.Rules().WriteVersion == row.Schema) {
		stored.Data = l.data
	}
	return stored, err
}

// open turns a claim that was stored into a session.
func (l *loader) open(ctx context.Context, leaseRev backend.Rev, profile profile, row backend.Row, stored persist.Snapshot) error {
	l.manager.mu.Lock()
	defer l.manager.mu.Unlock()
	if l.manager.closing {
		return ErrClosing
	}
	if err := cmp.Or(context.Cause(ctx), l.checkActive()); err != nil {
		return err
	}
	l.state, l.lease, l.profile, l.rev, l.loadedSchema = active, leaseRev, profile, row.Rev, row.Schema
	l.stored, l.lastStaged, l.lastStored = stored, l.data, l.data
	return nil
}

// askHolder has the holder hand the key over. Of the loads that wait for one key, the
// last to ask gets it: that is the server the player is on.
func (l *loader) askHolder(ctx context.Context, holder lease) error {
	var writes []backend.Write
	if l.bid == backend.Absent {
		writes = append(writes, l.bidWrite())
	} else if err := l.checkBid(ctx); err != nil {
		return err
	} else if holder == l.asked && time.Since(l.askedAt) < handOverEvery {
		return nil
	}
	rev, err := l.store.db.Backend().Commit(ctx, append(writes, putRequest(holder, requestHandOver)))
	if err != nil {
		return err
	}
	l.bid, l.asked, l.askedAt = cmp.Or(l.bid, rev), holder, time.Now()
	l.manager.wake(holder.Server)
	return nil
}

const bidTTL = time.Hour

func (l *loader) bidRef() backend.Ref {
	return backend.KindServer.Space("bids:" + l.store.Name()).Ref(l.key)
}

func (l *loader) bidWrite() backend.Write {
	bid := persist.PutRecord(l.bidRef(), backend.AnyRev, l.id)
	bid.TTL = bidTTL
	return bid
}

func (l *loader) checkBid(ctx context.Context) error {
	bidder, rev, err := persist.ReadRecord[string](ctx, l.store.db, l.bidRef())
	if err != nil {
		return err
	}
	if bidder != l.id {
		return l.About(ErrOutbid)
	}
	l.bid = rev
	return nil
}

// rollBack undoes a load that failed: it withdraws the request to the holder, makes
// sure that an unanswered claim can no longer be applied, and frees the key if one was.
func (l *loader) rollBack() {
	l.manager.mu.Lock()
	l.end(Lost)
	l.manager.mu.Unlock()
	db := l.store.db
	if l.bid != backend.Absent {
		db.Go(func(ctx context.Context) {
			// If this fails, the request expires.
			_, _ = db.Backend().Commit(ctx, []backend.Write{
				{Ref: l.bidRef(), Op: backend.OpDelete, Expect: l.bid},
				remove(putRequest(l.asked, requestHandOver).Ref),
			})
		})
	}
	if l.undo != nil {
		l.dropLease(l.undo)
	}
}
