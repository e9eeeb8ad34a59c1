// Package sessions gives one server at a time the right to write a key, and keeps
// what belongs to such a key: its mail, its purchases and its earlier versions.
// Every call is safe for concurrent use.
package sessions

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// ErrClosing is returned by a load that the server's stop has cut short.
var ErrClosing = errors.New("the server is stopping")

// A Manager holds the sessions of one server.
type Manager struct {
	db        *persist.DB
	server    string // never used by another process, or by this one again
	liveness  *liveness
	joinFleet func() // starts the heartbeat and the inbox; later calls do nothing

	// mu guards the sessions' state too, and is never held across a call to the backend.
	mu      sync.Mutex
	byKey   map[backend.Ref]*Session // from the start of the load to the end
	byID    map[string]*Session
	lastID  int64
	closing bool
}

// Of returns the sessions of a DB.
func Of(db *persist.DB) *Manager { return persist.Attached(db, newManager) }

func newManager(db *persist.DB) *Manager {
	host, _ := os.Hostname() // only for operators to read
	m := &Manager{
		db:     db,
		server: fmt.Sprintf("%s/%d/%s", strings.Join(strings.Fields(strings.ToValidUTF8(host, "")), "-"), os.Getpid(), rand.Text()[:10]),
		byKey:  map[backend.Ref]*Session{},
		byID:   map[string]*Session{},
	}
	m.liveness = &liveness{manager: m, db: db, unanswered: map[string]backend.Rev{}}
	m.joinFleet = sync.OnceFunc(func() {
		if db.Fleet() {
			db.Go(m.liveness.beat)
			db.Go(m.serveInbox)
		}
	})
	return m
}

// A Store is a persist.Store with sessions, mail and history.
type Store struct {
	persist.Store
	db      *persist.DB
	manager *Manager
}

// Store returns the store of that name, with no rules.
func (m *Manager) Store(name string) (Store, error) {
	plain, err := persist.NewStore(m.db, m, name)
	return Store{plain, m.db, m}, err
}

// With returns the same store under rules, which may be nil.
func (s Store) With(rules *persist.Rules) Store {
	s.Store = s.Store.With(rules)
	return s
}

// Count returns how many sessions this server holds or is loading.
func (m *Manager) Count() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.byKey)
}

// IsOpen implements persist.Leases.
func (m *Manager) IsOpen(row backend.Ref) bool { return m.find(row) != nil }

// find returns the session that is loading or holding a save's row, or nil.
func (m *Manager) find(row backend.Ref) *Session {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.byKey[row]
}

// reserve adds a session that is about to load. It waits for a release that has
// begun or a load that was cancelled, and returns ErrOpen if the key is open or loading.
func (m *Manager) reserve(ctx context.Context, s *Session) error {
	for {
		earlier, err := m.add(s)
		if earlier == nil {
			return err
		}
		if err := earlier.awaitRelease(ctx); err != nil {
			return err
		}
		if err := earlier.awaitCancelledLoad(ctx); err != nil {
			return err
		}
	}
}

// add adds s, or returns the session that is in its way.
func (m *Manager) add(s *Session) (*Session, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closing {
		return nil, ErrClosing
	}
	if earlier := m.byKey[s.row()]; earlier != nil {
		return earlier, nil
	}
	m.lastID++
	s.id = m.server + "/" + strconv.FormatInt(m.lastID, 10)
	m.byKey[s.row()], m.byID[s.id] = s, s
	return nil, nil
}

// await waits for another goroutine's call to the backend.
func (m *Manager) await(ctx context.Context, done <-chan struct{}) error {
	ctx, cancel := context.WithTimeoutCause(ctx, m.db.Limits().Timeout, persist.ErrTimeout)
	defer cancel()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Close releases every session with what it last staged, and names those whose
// saves could not be stored in time. The DB calls it as it closes.
func (m *Manager) Close() error {
	m.mu.Lock()
	m.closing = true
	sessions := slices.DeleteFunc(slices.Collect(maps.Values(m.byID)), func(s *Session) bool { return s.state == loading })
	m.mu.Unlock()

	failures := make([]error, len(sessions))
	var releases sync.WaitGroup
	for i, s := range sessions {
		s.BeginRelease(Shutdown)
		releases.Go(func() {
			if err := s.Flush(context.Background()); !IsFinal(err) {
				failures[i] = s.About(fmt.Errorf("is one of them: %w", err))
			}
		})
	}
	releases.Wait()
	if failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil }); len(failures) > 0 {
		return fmt.Errorf("%d sessions could not be saved and released; %w", len(failures), failures[0])
	}
	return nil
}
