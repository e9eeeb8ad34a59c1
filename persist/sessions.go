package persist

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

	"moudserver/persist/backend"
)

// ErrClosing is returned by a load that the server's stop has cut short.
var ErrClosing = errors.New("the server is stopping")

// sessionTable holds the sessions of one server. Its mutex guards their state too,
// and is never held across a call to the backend.
type sessionTable struct {
	db     *DB
	server string // never used by another process, or by this one again
	fleet  *presence

	mu      sync.Mutex
	byKey   map[backend.Ref]*Session // from the start of the load to the end
	byID    map[string]*Session
	lastID  int64
	closing bool
}

func newSessionTable(db *DB) *sessionTable {
	host, _ := os.Hostname() // only for operators to read
	t := &sessionTable{
		db:     db,
		server: fmt.Sprintf("%s/%d/%s", strings.Join(strings.Fields(strings.ToValidUTF8(host, "")), "-"), os.Getpid(), rand.Text()[:10]),
		byKey:  map[backend.Ref]*Session{},
		byID:   map[string]*Session{},
	}
	t.fleet = newPresence(t)
	return t
}

// OpenSessions returns how many sessions this server holds or is loading.
func (db *DB) OpenSessions() int {
	db.sessions.mu.Lock()
	defer db.sessions.mu.Unlock()
	return len(db.sessions.byKey)
}

// find returns the session that is loading or holding a key, or nil.
func (t *sessionTable) find(store, key string) *Session {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byKey[backend.KindSave.Space(store).Ref(key)]
}

// reserve enters a session that is about to load. It waits for a release that has
// begun or a load that was cancelled, and returns ErrOpen if the key is open or loading.
func (t *sessionTable) reserve(ctx context.Context, s *Session) error {
	for {
		earlier, err := t.enter(s)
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

// enter adds s, or returns the session that is in its way.
func (t *sessionTable) enter(s *Session) (*Session, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closing {
		return nil, ErrClosing
	}
	if earlier := t.byKey[s.ref()]; earlier != nil {
		return earlier, nil
	}
	t.lastID++
	s.id = t.server + "/" + strconv.FormatInt(t.lastID, 10)
	t.byKey[s.ref()], t.byID[s.id] = s, s
	return nil, nil
}

// close releases every session with what it last staged, and names those whose
// saves could not be stored in time.
func (t *sessionTable) close() error {
	t.mu.Lock()
	t.closing = true
	sessions := slices.DeleteFunc(slices.Collect(maps.Values(t.byID)), func(s *Session) bool { return s.fence == backend.Absent })
	t.mu.Unlock()

	failures := make([]error, len(sessions))
	var releases sync.WaitGroup
	for i, s := range sessions {
		s.BeginRelease(Shutdown)
		releases.Go(func() {
			if err := s.Flush(context.Background()); !isFinal(err) {
				failures[i] = s.store.About(s.key, fmt.Errorf("is one of them: %w", err))
			}
		})
	}
	releases.Wait()
	if failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil }); len(failures) > 0 {
		return fmt.Errorf("%d sessions could not be saved and released; %w", len(failures), failures[0])
	}
	return nil
}
