package sessions

import (
	"context"
	"errors"
	"strings"
	"time"

	"moudserver/persist/backend"
)

// A request is a row in a server's inbox. It names one session, so one that is
// read late never touches a later session of the same key. The server reads its
// inbox every inboxEvery, and at once when a notice tells it to.
type request string

const (
	requestHandOver request = "handOver"
	requestMail     request = "mail"
	requestLost     request = "lost"
	requestErased   request = "erased"
)

const (
	inboxEvery = 500 * time.Millisecond
	requestTTL = 24 * time.Hour

	// A load asks again every handOverEvery, so a request outlives it by handOverTTL at most.
	handOverEvery = time.Second
	handOverTTL   = 3 * time.Second
)

func inbox(server string) backend.Space { return backend.KindServer.Space("inbox:" + server) }

func inboxTopic(server string) string { return "moud:inbox:" + server }

// putRequest returns the write that leaves a request for the holder of a lease.
func putRequest(holder lease, what request) backend.Write {
	ttl := requestTTL
	if what == requestHandOver {
		ttl = handOverTTL
	}
	return backend.Write{Ref: inbox(holder.Server).Ref(holder.Session + " " + string(what)), Expect: backend.AnyRev, Value: []byte("true"), TTL: ttl}
}

// wake has a server read its inbox now. If the notice is lost, it reads it a little later.
func (m *Manager) wake(server string) {
	m.db.Go(func(ctx context.Context) { _ = m.db.Backend().Notify(ctx, backend.Notice{Topic: inboxTopic(server)}) })
}

func (m *Manager) serveInbox(ctx context.Context) {
	woken := make(chan struct{}, 1)
	topic := inboxTopic(m.server)
	defer m.db.Backend().Follow(func(notice backend.Notice) {
		if notice.Topic == topic || notice.Topic == "" {
			select {
			case woken <- struct{}{}:
			default:
			}
		}
	})()
	for ctx.Err() == nil {
		wait := inboxEvery
		if !m.liveness.maintain(ctx, m.readInbox) {
			wait = probeEvery
		}
		select {
		case <-woken:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

// readInbox handles the requests and deletes them, which also answers a probe.
func (m *Manager) readInbox(ctx context.Context) error {
	space := inbox(m.server)
	rows, err := m.db.ScanAll(ctx, space, backend.Span{KeysOnly: true})
	if err != nil || len(rows) == 0 {
		return err
	}
	done := make([]backend.Write, len(rows))
	for i, row := range rows {
		done[i] = remove(space.Ref(row.Key))
		session, what, _ := strings.Cut(row.Key, " ")
		m.handleRequest(session, request(what))
	}
	_, err = m.db.Backend().Commit(ctx, done)
	// More mail may have come, under the same row, since the scan.
	for _, row := range rows {
		if session, ok := strings.CutSuffix(row.Key, " "+string(requestMail)); ok {
			m.handleRequest(session, requestMail)
		}
	}
	return err
}

// handleRequest carries out a request for one of this server's sessions, unless it has ended.
func (m *Manager) handleRequest(id string, what request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.byID[id]
	if s == nil {
		return
	}
	switch what {
	case requestHandOver:
		s.events.HandOver = true
		s.notifyOwner()
	case requestMail:
		s.events.Mail = true
		s.notifyOwner()
	case requestLost:
		s.abort(Lost)
	case requestErased:
		s.abort(Erased)
	}
}

func ignoreConflict(err error) error {
	if errors.Is(err, backend.ErrConflict) {
		return nil
	}
	return err
}
