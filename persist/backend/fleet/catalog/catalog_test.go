package catalog_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"moudserver/internal/testkit/pgtest"
	"moudserver/persist/backend"
	"moudserver/persist/backend/conformance"
	"moudserver/persist/backend/fleet/catalog"
	"moudserver/persist/backend/fleet/file"
	"moudserver/persist/backend/fleet/postgres"
	"moudserver/persist/backend/single/sqlite"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var (
	saves  = backend.Space{Kind: backend.KindSave, Name: "players"}
	leases = backend.Space{Kind: backend.KindLease, Name: "players"}
	beats  = backend.Space{Kind: backend.KindServer, Name: "beats"}
	scores = backend.Space{Kind: backend.KindOrdered, Name: "scores"}
)

// addresses make an empty catalog of each kind.
var addresses = map[string]func(testing.TB) string{
	"postgres": pgtest.Shared,
	"file":     func(t testing.TB) string { return filepath.Join(t.TempDir(), "fleet #1?.sqlite") },
}

func eachCatalog(t *testing.T, test func(t *testing.T, address string)) {
	for name, address := range addresses {
		t.Run(name, func(t *testing.T) { test(t, address(t)) })
	}
}

// A server is one connection to a catalog, whose calls fail the test on an error.
type server struct {
	*catalog.Backend
	t      testing.TB
	driver catalog.Driver
}

func tryJoin(t testing.TB, address, game string) (s server, err error) {
	s.t = t
	if postgres.IsURL(address) {
		s.driver, err = postgres.Open(t.Context(), address, game, false)
	} else {
		s.driver, err = file.Open(t.Context(), address, game, false)
	}
	if err == nil {
		s.Backend, err = catalog.New(t.Context(), s.driver, slog.New(slog.DiscardHandler))
	}
	if err == nil {
		t.Cleanup(func() { s.Close() })
	}
	return s, err
}

func join(t testing.TB, address string) server {
	t.Helper()
	s, err := tryJoin(t, address, "game")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Error(err)
	}
}

// commit reports false after a conflict.
func (s server) commit(writes ...backend.Write) bool {
	s.t.Helper()
	_, err := s.Commit(s.t.Context(), writes)
	if !errors.Is(err, backend.ErrConflict) {
		s.check(err)
	}
	return err == nil
}

func (s server) read(ref backend.Ref) backend.Row {
	s.t.Helper()
	row, err := s.Read(s.t.Context(), ref)
	s.check(err)
	return row
}

func (s server) top() []backend.Ranked {
	s.t.Helper()
	rows, err := s.Rank(s.t.Context(), scores, backend.RankQuery{Limit: 1000, Min: math.Inf(-1), Max: math.Inf(1)})
	s.check(err)
	return rows
}

func (s server) follow() <-chan backend.Notice {
	heard := make(chan backend.Notice, 100)
	s.t.Cleanup(s.Follow(func(n backend.Notice) { heard <- n }))
	return heard
}

func await[T any](t testing.TB, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(30 * time.Second):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

func put(ref backend.Ref, value string) backend.Write {
	return backend.Write{Ref: ref, Expect: backend.AnyRev, Value: []byte(value)}
}

func add(key string, by float64) backend.Write {
	return backend.Write{Ref: scores.Ref(key), Op: backend.OpAdd, Expect: backend.AnyRev, Score: by}
}

func absent(ref backend.Ref) backend.Write { return backend.Write{Ref: ref, Op: backend.OpCheck} }

func together(n int, fn func(i int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { fn(i) })
	}
	group.Wait()
}

// suite runs the tests of every backend, each on a game of its own.
func suite(t *testing.T, address string) {
	conformance.Run(t, func(t testing.TB) conformance.Subject {
		game := t.Name()
		return conformance.Subject{Durable: true, Shared: true, Open: func(t testing.TB) backend.Backend {
			s, err := tryJoin(t, address, game)
			if err != nil {
				t.Fatal(err)
			}
			return s.Backend
		}}
	})
}

func TestBackend(t *testing.T) { eachCatalog(t, suite) }

func TestBehindPgBouncer(t *testing.T) { suite(t, pgtest.Pooled(t, pgtest.Shared(t))) }

func TestServersStartTogether(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		together(8, func(int) {
			if s, err := tryJoin(t, address, "game"); err != nil {
				t.Error(err)
			} else {
				s.commit(add("started", 1))
			}
		})
		if got := join(t, address).read(scores.Ref("started")).Score; got != 8 {
			t.Errorf("%v servers wrote, want 8", got)
		}
	})
}

func TestGamesAreApart(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		a := join(t, address)
		b, err := tryJoin(t, address, "other")
		a.check(err)
		heard := b.follow()
		b.top()
		a.commit(put(saves.Ref("ada"), "1"), add("ada", 1))
		a.check(a.Notify(t.Context(), backend.Notice{Topic: "a"}))
		b.check(b.Notify(t.Context(), backend.Notice{Topic: "b"}))
		names, _ := b.Spaces(t.Context(), backend.KindSave)
		rows, _ := b.Scan(t.Context(), saves, backend.Span{Limit: 9})
		if b.read(saves.Ref("ada")).Exists() || len(b.top())+len(names)+len(rows) > 0 || await(t, heard).Topic != "b" {
			t.Error("one game saw another's data")
		}
	})
}

// Each side writes only if the other has not, so exactly one may succeed.
func TestCheckHoldsAgainstAnInsert(t *testing.T) {
	rounds := 300
	if testing.Short() {
		rounds = 30 // each waits for an fsync
	}
	eachCatalog(t, func(t *testing.T, address string) {
		servers := []server{join(t, address), join(t, address)}
		for round := range rounds {
			refs := []backend.Ref{saves.Ref(fmt.Sprint(round)), leases.Ref(fmt.Sprint(round))}
			var won [2]bool
			together(2, func(i int) { won[i] = servers[i].commit(absent(refs[1-i]), put(refs[i], "1")) })
			if won[0] == won[1] {
				t.Fatalf("round %d: %v", round, won)
			}
		}
	})
}

func TestTransfersAcrossServersConserve(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		const accounts = 12
		servers := []server{join(t, address), join(t, address), join(t, address)}
		moved := func(s server, account, by int) backend.Write {
			row := s.read(saves.Ref(fmt.Sprint(account)))
			coins, _ := strconv.Atoi(string(row.Value))
			return backend.Write{Ref: saves.Ref(row.Key), Expect: row.Rev, Value: fmt.Append(nil, coins+by)}
		}
		together(24, func(i int) {
			s, random := servers[i%3], rand.New(rand.NewPCG(1, uint64(i)))
			for done := 0; done < 10 && !t.Failed(); {
				pair := random.Perm(accounts)
				if s.commit(moved(s, pair[0], -i), moved(s, pair[1], i), add(fmt.Sprint(pair[0]%3), 1)) {
					done++
				}
			}
		})
		total, count := 0, 0.0
		for account := range accounts {
			coins, _ := strconv.Atoi(string(servers[0].read(saves.Ref(fmt.Sprint(account))).Value))
			total += coins
		}
		for _, row := range servers[1].top() {
			count += row.Score
		}
		if total != 0 || count != 240 {
			t.Errorf("the accounts sum to %d after %v transfers, want 0 after 240", total, count)
		}
	})
}

func TestOneBatchFailsAlone(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		s := join(t, address)
		for i := range 90 {
			s.commit(add(fmt.Sprint(i), math.MaxFloat64))
		}
		together(90, func(i int) {
			key := fmt.Sprint(i)
			second := []backend.Write{add(key, -math.MaxFloat64), add(key, 1e300), absent(scores.Ref(key))}[i%3]
			want := []error{nil, backend.ErrNotFinite, backend.ErrConflict}[i%3]
			_, err := s.Commit(t.Context(), []backend.Write{put(saves.Ref(key), "1"), second})
			if !errors.Is(err, want) || s.read(saves.Ref(key)).Exists() != (want == nil) {
				t.Errorf("batch %d: %v, want %v", i, err, want)
			}
		})
		_, err := s.Commit(t.Context(), []backend.Write{put(saves.Ref(strings.Repeat("k", catalog.MaxRef)), "1")})
		if err == nil || !strings.Contains(err.Error(), "the catalog allows") {
			t.Errorf("a long key: %v", err)
		}
	})
}

func TestRanksFollowOtherServers(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		servers := []server{join(t, address), join(t, address), join(t, address)}
		together(12, func(i int) {
			key := fmt.Sprint(i)
			for n := 1; n <= 30; n++ {
				write, want := add(key, 1), float64(n%10)
				if want == 0 {
					write.Op = backend.OpDelete
				}
				servers[i%3].commit(write)
				top := servers[(i+n)%3].top()
				at := slices.IndexFunc(top, func(r backend.Ranked) bool { return r.Key == key })
				if (at < 0) != (want == 0) || at >= 0 && top[at].Score != want {
					t.Errorf("key %s should have %v in %v", key, want, top)
					return
				}
			}
		})
	})
}

func TestAHugeBatch(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: commits 20,000 rows")
	}
	eachCatalog(t, func(t *testing.T, address string) {
		s := join(t, address)
		var writes []backend.Write
		for i := range 20_000 {
			writes = append(writes, add(fmt.Sprint(i), float64(i)))
		}
		if s.commit(writes...); s.top()[0].Key != "19999" {
			t.Error("the last row is missing")
		}
		if s.HeapBytes() < 20_000*len("19999") {
			t.Errorf("the ranks are said to take %d bytes", s.HeapBytes())
		}
	})
}

func TestSweepTakesOnlyExpiredRows(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		s := join(t, address)
		var writes []backend.Write
		for i := range 2500 {
			writes = append(writes, backend.Write{Ref: beats.Ref(fmt.Sprint(i)), Value: []byte("1"), TTL: time.Nanosecond})
		}
		writes[0].TTL, writes[1].TTL = time.Hour, 0
		s.commit(writes...)
		if count, err := s.Count(t.Context(), beats); count != 2 {
			t.Errorf("Count = %d, %v; want the 2 that have not expired", count, err)
		}
		s.check(s.driver.Sweep(t.Context()))
		var left int
		if postgres.IsURL(address) {
			pgtest.Exec(t, address, "SELECT count(*) FROM moud.rows", &left)
		} else {
			s.check(openFile(t, address).QueryRow("SELECT count(*) FROM rows").Scan(&left))
		}
		if left != 2 || !s.read(writes[0].Ref).Exists() || !s.read(writes[1].Ref).Exists() {
			t.Errorf("%d rows are left, want the 2 that have not expired", left)
		}
	})
}

func TestANewerFormatIsRefused(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		s := join(t, address)
		s.check(s.Close())
		if postgres.IsURL(address) {
			pgtest.Exec(t, address, "UPDATE moud.format SET version = 99")
		} else {
			_, err := openFile(t, address).Exec("PRAGMA user_version = 99")
			s.check(err)
		}
		if _, err := tryJoin(t, address, "game"); err == nil || !strings.Contains(err.Error(), "format 99") {
			t.Error(err)
		}
		if _, err := s.Read(context.Background(), saves.Ref("ada")); err == nil {
			t.Error("a closed backend answered")
		}
	})
}

func openFile(t *testing.T, path string) *sql.DB {
	dsn, _ := sqlite.DSN(path, "")
	db, err := sql.Open("sqlite", dsn)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}
