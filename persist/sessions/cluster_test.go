package sessions_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
	"moudserver/persist/sessions"
)

// A cluster is a fleet over one catalog in memory. Its tests run in a synctest
// bubble, so time.Sleep moves a virtual clock.
type cluster struct {
	t       *testing.T
	catalog backend.Backend
}

func inCluster(t *testing.T, test func(t *testing.T, c *cluster)) {
	synctest.Test(t, func(t *testing.T) {
		catalog := journal.Memory(backend.Options{})
		t.Cleanup(func() { _ = catalog.Close() })
		test(t, &cluster{t, catalog})
	})
}

// A node is one server, with the store "players" and a link that can fail.
type node struct {
	sessions.Store
	*link
	t  testing.TB
	db *persist.DB
}

func (c *cluster) start() *node {
	l := &link{catalog: c.catalog}
	db := persist.New(linkBackend{c.catalog, l}, persist.Options{Fleet: true, Limits: persist.Limits{NoBudget: true}})
	c.t.Cleanup(func() { _ = db.Close() })
	return &node{must(sessions.Of(db).Store("players")), l, c.t, db}
}

// inLoneServer runs a test on a server that shares its data with no other.
func inLoneServer(t *testing.T, limits persist.Limits, test func(t *testing.T, n *node)) {
	synctest.Test(t, func(t *testing.T) {
		options := persist.Options{Limits: limits}
		db := persist.New(journal.Memory(options.Backend()), options)
		t.Cleanup(func() { _ = db.Close() })
		test(t, &node{Store: must(sessions.Of(db).Store("players")), t: t, db: db})
	})
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (n *node) with(rules *persist.Rules) *node {
	ruled := *n
	ruled.Store = n.With(rules)
	return &ruled
}

func (n *node) succeed(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

func (n *node) fail(err, want error) {
	n.t.Helper()
	if !errors.Is(err, want) {
		n.t.Fatalf("got the error %v, want %v", err, want)
	}
}

func (n *node) set(key, data string) {
	n.t.Helper()
	n.succeed(n.Set(n.t.Context(), key, []byte(data)))
}

func (n *node) get(key string) string {
	n.t.Helper()
	data, err := n.Get(n.t.Context(), key)
	n.succeed(err)
	return string(data)
}

func (n *node) expect(key, want string) {
	n.t.Helper()
	if got := n.get(key); got != want {
		n.t.Fatalf("%s holds %s, want %s", key, got, want)
	}
}

// A holder owns a session as a script would, and hands it over when asked.
type holder struct {
	*sessions.Session
	node   *node
	loaded string

	mu    sync.Mutex
	ended sessions.EndReason
	mail  bool
}

func (n *node) load(ctx context.Context, key string, handOver bool) (*holder, error) {
	h := &holder{node: n}
	session, data, err := n.Load(ctx, key, sessions.LoadOptions{HandOver: handOver})
	if h.Session, h.loaded = session, string(data); err == nil {
		session.OnEvents(func() { go h.poll() })
	}
	return h, err
}

func (n *node) open(key string) *holder {
	n.t.Helper()
	h, err := n.load(n.t.Context(), key, false)
	n.succeed(err)
	return h
}

func (n *node) take(key string) *holder {
	n.t.Helper()
	ctx, cancel := context.WithTimeout(n.t.Context(), time.Minute)
	defer cancel()
	h, err := n.load(ctx, key, true)
	n.succeed(err)
	return h
}

func (n *node) tryOpen(key string) error {
	_, err := n.load(n.t.Context(), key, false)
	return err
}

func (h *holder) poll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	events := h.Poll()
	h.ended, h.mail = cmp.Or(h.ended, events.Ended), h.mail || events.Mail
	if events.HandOver {
		h.BeginRelease(sessions.HandedOver)
		h.FlushLater()
	}
}

func (h *holder) expectEnd(want sessions.EndReason) {
	h.node.t.Helper()
	synctest.Wait()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ended != want {
		h.node.t.Fatalf("the session on %s ended as %q, want %q", h.Key(), h.ended, want)
	}
}

func (h *holder) change(data string) sessions.Change {
	return sessions.Change{Session: h.Session, Data: []byte(data), Rules: h.node.Rules()}
}

func (h *holder) stage(data string) error { return h.Stage([]byte(data), h.node.Rules()) }

func (h *holder) save(data string) error {
	if err := h.stage(data); err != nil {
		return err
	}
	return h.Flush(h.node.t.Context())
}

func (h *holder) release(data string) error {
	if err := h.stage(data); err != nil {
		return err
	}
	h.BeginRelease(sessions.Released)
	return h.Flush(h.node.t.Context())
}

func (h *holder) commit(changes ...sessions.Change) error {
	if err := sessions.StageChanges(changes...); err != nil {
		return err
	}
	return h.Flush(h.node.t.Context())
}

func coins(n int) string { return fmt.Sprintf(`{"coins":%d}`, n) }

// A link carries one server's calls to the catalog.
type link struct {
	catalog backend.Backend

	mu      sync.Mutex
	stalled func(backend.Kind) bool
	deaf    bool
	noPulse bool
	hook    commitHook
}

// A commitHook stands in for a commit that writes more than heartbeats and requests.
type commitHook func(ctx context.Context, apply func() (backend.Rev, error)) (backend.Rev, error)

func (l *link) locked(fn func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fn()
}

// stall makes calls hang whose first row is of these kinds, or all calls, until repair.
func (l *link) stall(kinds ...backend.Kind) {
	l.locked(func() { l.stalled = func(k backend.Kind) bool { return len(kinds) == 0 || slices.Contains(kinds, k) } })
}

func (l *link) repair() { l.locked(func() { l.stalled = nil }) }
func (l *link) deafen() { l.locked(func() { l.deaf = true }) }

// loseHeartbeats makes them hang, and nothing else.
func (l *link) loseHeartbeats() { l.locked(func() { l.noPulse = true }) }

func (l *link) onCommit(hook commitHook) { l.locked(func() { l.hook = hook }) }

// loseAnswer applies the next commit, stalls the link, and reports nothing until the call's deadline.
func (l *link) loseAnswer() {
	l.onCommit(func(ctx context.Context, apply func() (backend.Rev, error)) (backend.Rev, error) {
		_, _ = apply()
		return l.hang(ctx)
	})
}

// delay is loseAnswer for a commit that stays on its way until arrive is called.
func (l *link) delay() (arrive func() error) {
	late := make(chan func() (backend.Rev, error), 1)
	l.onCommit(func(ctx context.Context, apply func() (backend.Rev, error)) (backend.Rev, error) {
		late <- apply
		return l.hang(ctx)
	})
	return func() error {
		_, err := (<-late)()
		return err
	}
}

func (l *link) hang(ctx context.Context) (backend.Rev, error) {
	l.onCommit(nil)
	l.stall()
	<-ctx.Done()
	return 0, backend.ErrUncertain
}

func (l *link) pass(ctx context.Context, kind backend.Kind) error {
	for ctx.Err() == nil {
		var stalled bool
		l.locked(func() { stalled = l.stalled != nil && l.stalled(kind) })
		if !stalled {
			return nil
		}
		time.Sleep(10 * time.Millisecond)
	}
	return ctx.Err()
}

type linkBackend struct {
	backend.Backend
	*link
}

func (b linkBackend) Read(ctx context.Context, ref backend.Ref) (backend.Row, error) {
	if err := b.pass(ctx, ref.Kind); err != nil {
		return backend.Row{}, err
	}
	return b.catalog.Read(ctx, ref)
}

func (b linkBackend) Scan(ctx context.Context, space backend.Space, span backend.Span) ([]backend.Row, error) {
	if err := b.pass(ctx, space.Kind); err != nil {
		return nil, err
	}
	return b.catalog.Scan(ctx, space, span)
}

func (b linkBackend) Commit(ctx context.Context, writes []backend.Write) (backend.Rev, error) {
	if err := b.pass(ctx, writes[0].Kind); err != nil {
		return 0, err
	}
	var hook commitHook
	var noPulse bool
	b.locked(func() { hook, noPulse = b.hook, b.noPulse })
	if noPulse && writes[0].Name == "heartbeats" && writes[0].Op == backend.OpPut {
		<-ctx.Done()
		return 0, backend.ErrUncertain
	}
	apply := func() (backend.Rev, error) { return b.catalog.Commit(context.Background(), writes) }
	if hook == nil || !slices.ContainsFunc(writes, func(w backend.Write) bool { return w.Kind != backend.KindServer }) {
		return apply()
	}
	return hook(ctx, apply)
}

func (b linkBackend) Follow(fn func(backend.Notice)) func() {
	return b.catalog.Follow(func(notice backend.Notice) {
		var deaf bool
		b.locked(func() { deaf = b.deaf })
		if !deaf {
			fn(notice)
		}
	})
}

func (linkBackend) Close() error { return nil }
