package catalog_test

import (
	"context"
	"errors"
	"net/url"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"moudserver/internal/jsontext"
	"moudserver/internal/testkit/faultproxy"
	"moudserver/internal/testkit/pgtest"
	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/fleet/catalog"
	"moudserver/persist/shared"
)

// behindProxy returns a server whose connections can be broken, and the direct URL.
func behindProxy(t *testing.T) (server, *faultproxy.Proxy, string) {
	direct := pgtest.Shared(t)
	parsed, _ := url.Parse(direct)
	proxy := faultproxy.Start(t, parsed.Host)
	return join(t, proxy.URL(direct)), proxy, direct
}

func TestALostAnswerAppliesOnce(t *testing.T) {
	s, proxy, _ := behindProxy(t)
	lost := proxy.LoseAnswer("ada")
	writes := []backend.Write{add("ada", 5), {Ref: saves.Ref("ada"), Value: []byte("1")}}
	rev, err := s.Commit(t.Context(), writes)
	await(t, lost)
	if row := s.read(scores.Ref("ada")); err != nil || row.Score != 5 || writes[0].Score != 5 || row.Rev != rev {
		t.Errorf("Commit = %d, %v with score %v; the row is %+v", rev, err, writes[0].Score, row)
	}

	lost = proxy.LoseAnswer("ada")
	if s.commit(writes...) {
		t.Error("a conflict whose answer was lost became a success")
	}
	await(t, lost)
}

func TestASharedWriteWhoseAnswerIsLostSucceedsOnce(t *testing.T) {
	s, proxy, _ := behindProxy(t)
	db := persist.New(s.Backend, persist.Options{Fleet: true})
	defer db.Close()
	bank := jsontext.Path{{Key: "bank"}}
	guilds, err := shared.NewHub(db, func() {}).Open(shared.Config{Name: "guilds", Template: jsontext.Map(nil)})
	if err != nil {
		t.Fatal(err)
	}
	lost := proxy.LoseAnswer("dues")
	out := guilds.Transact(t.Context(), "g", shared.Request{Note: "dues", Body: func(tx *shared.Tx) error {
		tx.Increment(bank, 5)
		return nil
	}})
	await(t, lost)
	guilds.Invalidate("g")
	snapshot, failure := guilds.Get(t.Context(), "g")
	if out.Err != nil || failure != nil {
		t.Fatal(out.Err, failure)
	}
	if got, _ := snapshot.At(bank); got.String() != "5" || out.Record.Revision != 1 {
		t.Errorf("the bank holds %v at revision %d, want 5 at 1", got, out.Record.Revision)
	}
}

func TestALateRequestIsVoid(t *testing.T) {
	s, proxy, _ := behindProxy(t)
	deliver := proxy.Delay("ada")
	s.commit(add("ada", 5))
	deliver()
	if got := s.read(scores.Ref("ada")).Score; got != 5 {
		t.Errorf("the score is %v, want 5", got)
	}
}

func TestCallsEndAtTheirDeadline(t *testing.T) {
	s, proxy, _ := behindProxy(t)
	s.commit(add("ada", 1))
	soon := func() context.Context {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		t.Cleanup(cancel)
		return ctx
	}
	proxy.Freeze()
	if _, err := s.Commit(soon(), []backend.Write{add("ada", 10)}); !errors.Is(err, backend.ErrUncertain) {
		t.Errorf("a commit in flight: %v", err)
	}
	_, queued := s.Commit(soon(), []backend.Write{add("ada", 100)})
	_, read := s.Read(soon(), saves.Ref("ada"))
	_, scan := s.Scan(soon(), saves, backend.Span{Limit: 1})
	_, rank := s.Rank(soon(), scores, backend.RankQuery{Key: "ada"})
	for i, err := range []error{queued, read, scan, rank, s.Notify(soon(), backend.Notice{Topic: "t"})} {
		if !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, backend.ErrUncertain) {
			t.Errorf("call %d: %v", i, err)
		}
	}
	proxy.Thaw()
	s.commit(add("ada", 1000))
	if got := s.read(scores.Ref("ada")).Score; got != 1011 {
		t.Errorf("the score is %v, want 1011: all but the commit that was never sent", got)
	}
}

func TestADroppedListenIsReported(t *testing.T) {
	s, proxy, _ := behindProxy(t)
	heard := s.follow()
	proxy.BlockListen(true)
	proxy.BlockListen(false)
	if notice := await(t, heard); notice.Topic != "" {
		t.Errorf("heard %q, want word of the gap", notice.Topic)
	}
	s.check(s.Notify(t.Context(), backend.Notice{Topic: "after"}))
	if notice := await(t, heard); notice.Topic != "after" {
		t.Errorf("heard %q", notice.Topic)
	}
}

func TestARestartLosesAndRepeatsNothing(t *testing.T) {
	cluster := pgtest.Start(t)
	a, b := join(t, cluster.URL), join(t, cluster.URL)
	together(8, func(i int) {
		for n := range 100 {
			a.commit(add(string(rune('a'+i)), 1))
			b.top()
			if i == 0 && n%40 == 10 {
				cluster.Restart(t)
			}
		}
	})
	if top := b.top(); len(top) != 8 || top[0].Score != 100 || top[7].Score != 100 {
		t.Errorf("after 100 increments each: %v", top)
	}
}

// stall runs sql in a transaction that stays open until the function is called.
func stall(t *testing.T, direct, sql string) (resume func()) {
	conn, err := pgx.Connect(t.Context(), direct)
	if err == nil {
		_, err = conn.Exec(t.Context(), "BEGIN; "+sql)
	}
	if err != nil {
		t.Fatal(err)
	}
	return func() { conn.Close(context.Background()) }
}

// stalledCommit starts a commit of ada's score that waits for a row lock, and
// returns when it does so.
func stalledCommit(t *testing.T, s server, direct string) (finish func()) {
	s.commit(add("ada", 1), add("abe", 1))
	resume := stall(t, direct, "SELECT FROM moud.rows WHERE key = 'ada' FOR UPDATE")
	done := make(chan bool)
	go func() { done <- s.commit(add("abe", 1), add("ada", 1)) }()
	for waiting := false; !waiting; {
		pgtest.Exec(t, direct, "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)", &waiting)
	}
	return func() { resume(); await(t, done) }
}

func TestHeartbeatsPassBulkWork(t *testing.T) {
	direct := pgtest.Shared(t)
	s := join(t, direct)
	finish := stalledCommit(t, s, direct)
	s.commit(put(beats.Ref("me"), "1"))
	if !s.read(beats.Ref("me")).Exists() || s.read(scores.Ref("ada")).Score != 1 {
		t.Error("the heartbeat did not commit ahead of the stalled commit")
	}
	finish()
}

func TestRanksSeeAnEarlierTransactionThatCommitsLater(t *testing.T) {
	direct := pgtest.Shared(t)
	a, b := join(t, direct), join(t, direct)
	finish := stalledCommit(t, a, direct)
	b.commit(add("bob", 1.5))
	if top := b.top(); top[0].Key != "bob" {
		t.Fatal(top)
	}
	finish()
	if top := b.top(); top[2].Key != "bob" {
		t.Fatal(top)
	}
}

// sweptLog is a Driver whose log has been swept since the last cursor.
type sweptLog struct{ catalog.Driver }

func (f sweptLog) Scores(ctx context.Context, space backend.Space, since *catalog.Cursor, report func(backend.Row)) (catalog.Cursor, error) {
	if since != nil {
		return catalog.Cursor{Time: since.Time.Add(catalog.LogLifetime)}, nil
	}
	return f.Driver.Scores(ctx, space, nil, report)
}

func TestRanksReloadAfterALongPause(t *testing.T) {
	s := join(t, addresses["file"](t))
	paused := server{Backend: catalog.NewPassive(sweptLog{s.driver}), t: t}
	paused.top()
	s.commit(add("ada", 1))
	if len(paused.top()) != 1 {
		t.Error("the board relied on a log that was gone")
	}
}
