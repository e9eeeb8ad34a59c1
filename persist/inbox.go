package persist

import (
	"context"
	"errors"
	"strings"
	"time"

	"moudserver/persist/backend"
)

// An errand is a row in a server's inbox. It names one session, so one that is
// read late never touches a later session of the same key. The server reads its
// inbox every inboxEvery, and at once when a notice hurries it.
type errand string

const (
	errandHandOver errand = "handOver"
	errandMail     errand = "mail"
	errandLost     errand = "lost"
	errandErased   errand = "erased"
)

const (
	inboxEvery = 500 * time.Millisecond
	errandTTL  = 24 * time.Hour

	// A load asks again every askEvery, so a request outlives it by askTTL at most.
	askEvery = time.Second
	askTTL   = 3 * time.Second
)

func inbox(server string) backend.Space { return backend.KindServer.Space("inbox:" + server) }

func inboxTopic(server string) string { return "moud:inbox:" + server }

// tell returns the write that leaves an errand for the holder of a lease.
func tell(holder lease, what errand) backend.Write {
	ttl := errandTTL
	if what == errandHandOver {
		ttl = askTTL
	}
	return backend.Write{Ref: inbox(holder.Server).Ref(holder.Session + " " + string(what)), Expect: backend.AnyRev, Value: []byte("true"), TTL: ttl}
}

// hurry has a server read its inbox now. If the notice is lost, it reads it a little later.
func (db *DB) hurry(server string) {
	db.Go(func(ctx context.Context) { _ = db.backend.Notify(ctx, backend.Notice{Topic: inboxTopic(server)}) })
}

func (t *sessionTable) serveInbox(ctx context.Context) {
	hurried := make(chan struct{}, 1)
	topic := inboxTopic(t.server)
	defer t.db.backend.Follow(func(notice backend.Notice) {
		if notice.Topic == topic || notice.Topic == "" {
			select {
			case hurried <- struct{}{}:
			default:
			}
		}
	})()
	for ctx.Err() == nil {
		wait := inboxEvery
		if !t.fleet.upkeep(ctx, t.readInbox) {
			wait = probeEvery
		}
		select {
		case <-hurried:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

// readInbox runs the errands and clears them away, which also answers a probe.
func (t *sessionTable) readInbox(ctx context.Context) error {
	space := inbox(t.server)
	rows, err := t.db.scanAll(ctx, space, backend.Span{KeysOnly: true})
	if err != nil || len(rows) == 0 {
		return err
	}
	done := make([]backend.Write, len(rows))
	for i, row := range rows {
		done[i] = backend.Write{Ref: space.Ref(row.Key), Op: backend.OpDelete, Expect: backend.AnyRev}
		session, what, _ := strings.Cut(row.Key, " ")
		t.run(session, errand(what))
	}
	_, err = t.db.backend.Commit(ctx, done)
	// More mail may have come, under the same row, since the scan.
	for _, row := range rows {
		if session, ok := strings.CutSuffix(row.Key, " "+string(errandMail)); ok {
			t.run(session, errandMail)
		}
	}
	return err
}

// run does an errand for one of this server's sessions, unless it has ended.
func (t *sessionTable) run(id string, what errand) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byID[id]
	if s == nil {
		return
	}
	switch what {
	case errandHandOver:
		s.news.Wanted = true
		s.announce()
	case errandMail:
		s.news.Mail = true
		s.announce()
	case errandLost:
		s.forfeit(Lost)
	case errandErased:
		s.forfeit(Erased)
	}
}

func unlessConflict(err error) error {
	if errors.Is(err, backend.ErrConflict) {
		return nil
	}
	return err
}
