package shared

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"moudserver/internal/jsontext"
	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
)

// These tests run in a synctest bubble, where time passes only when every goroutine waits.

// A link is one server's way to the catalog, with faults that a test can switch on.
type link struct {
	backend.Backend
	down, dropNotices, loseAnswer atomic.Bool
	reads                         atomic.Int64
	beforeCommit                  func()
	afterRead                     func()
}

func (l *link) Read(ctx context.Context, ref backend.Ref) (backend.Row, error) {
	if l.reads.Add(1); l.down.Load() {
		return backend.Row{}, errors.New("the catalog is down")
	}
	row, err := l.Backend.Read(ctx, ref)
	if hook := l.afterRead; hook != nil {
		l.afterRead = nil
		hook()
	}
	return row, err
}

func (l *link) Commit(ctx context.Context, writes []backend.Write) (backend.Rev, error) {
	if l.beforeCommit != nil {
		l.beforeCommit()
	}
	rev, err := l.Backend.Commit(ctx, writes)
	if l.loseAnswer.Load() {
		return 0, backend.ErrUncertain
	}
	return rev, err
}

func (l *link) Follow(fn func(backend.Notice)) func() {
	return l.Backend.Follow(func(n backend.Notice) {
		if !l.dropNotices.Load() {
			fn(n)
		}
	})
}

type server struct {
	*Store
	*link
	t     *testing.T
	heard []string // by observers, and reports
}

var bank = jsontext.Path{{Key: "bank"}}

// fleet runs a test with n servers that share one store.
func fleet(t *testing.T, n int, config Config, test func(t *testing.T, servers []*server)) {
	synctest.Test(t, func(t *testing.T) {
		options := persist.Options{Fleet: true}
		catalog := journal.Memory(options.Backend())
		config.Name, config.CacheTTL = "guilds", 30*time.Second
		config.Template = jsontext.Map(map[string]jsontext.Value{"bank": jsontext.Number(0)})
		var servers []*server
		for range n {
			s := &server{link: &link{Backend: catalog}, t: t}
			db := persist.New(s.link, options)
			defer db.Close()
			config.Report = func(_ string, err error) { s.heard = append(s.heard, err.Error()) }
			var err error
			if s.Store, err = NewHub(db, func() {}).Open(config); err != nil {
				t.Fatal(err)
			}
			servers = append(servers, s)
		}
		test(t, servers)
	})
}

func (s *server) add(key string, by float64, user string) Outcome {
	return s.Transact(s.t.Context(), key, Request{Source: Source{FromPlayer, user}, Note: "dues", Body: func(tx *Tx) error {
		tx.Increment(bank, by)
		tx.Defer(func(Outcome) {})
		return nil
	}})
}

func (s *server) balance() string {
	synctest.Wait()
	snapshot, err := s.Get(s.t.Context(), "g")
	if err != nil {
		return string(err.Kind)
	}
	v, _ := snapshot.At(bank)
	if snapshot.Stale {
		return "stale " + v.String()
	}
	return v.String()
}

func (s *server) observe() (stop func()) {
	stop, err := s.Observe(s.t.Context(), "g", bank, func(now, old jsontext.Value, r *Record) {
		s.heard = append(s.heard, fmt.Sprintf("%s>%s #%d %s %s", old, now, r.Revision, r.Source.UserID, r.Note))
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return stop
}

// delivered returns what observers and reports have received since the last call.
func (s *server) delivered() string {
	synctest.Wait()
	s.hub.Deliver()
	defer func() { s.heard = nil }()
	return strings.Join(s.heard, "; ")
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func kind(out Outcome) ErrorKind {
	if out.Err == nil {
		return ""
	}
	return out.Err.Kind
}

func TestRacingWithdrawalsNeverOverdraw(t *testing.T) {
	fleet(t, 4, Config{Guards: []Guard{Range(bank, 0, math.Inf(1))}}, func(t *testing.T, servers []*server) {
		servers[0].add("g", 50, "ada")
		var paid atomic.Int64
		var tasks sync.WaitGroup
		for i := range 200 {
			tasks.Go(func() {
				if servers[i%4].add("g", -1, "bo").Err == nil {
					paid.Add(1)
				}
			})
		}
		tasks.Wait()
		expect(t, paid.Load(), 50)
		for _, s := range servers {
			expect(t, s.balance(), "0")
		}
	})
}

func TestAConflictRunsTheGuardsAgain(t *testing.T) {
	fleet(t, 2, Config{Guards: []Guard{Range(bank, 0, math.Inf(1))}}, func(t *testing.T, s []*server) {
		s[0].add("g", 10, "ada")
		s[0].beforeCommit = func() { s[1].add("g", -4, "bo") }
		out := s[0].add("g", -5, "ada")
		expect(t, *out.Err, Error{Rejected, "bank would be -3, and the least allowed is 0", "range(bank)"})
		expect(t, len(out.Deferred), 1)

		s[0].beforeCommit = func() { s[1].add("g", 1, "bo") }
		expect(t, kind(s[0].add("g", 100, "ada")), Busy)
		expect(t, s[0].balance(), fmt.Sprint(2+backend.MaxTries))
	})
}

func TestALostAnswerIsNotAppliedTwice(t *testing.T) {
	fleet(t, 1, Config{}, func(t *testing.T, s []*server) {
		s[0].loseAnswer.Store(true)
		expect(t, kind(s[0].add("g", 5, "ada")), Adapter)
		expect(t, s[0].balance(), "5")
	})
}

func TestObserversHearOtherServers(t *testing.T) {
	fleet(t, 2, Config{}, func(t *testing.T, s []*server) {
		s[0].observe()
		stop := s[1].observe()
		s[0].add("g", 5, "ada")
		expect(t, s[0].delivered(), "0>5 #1 ada dues")
		expect(t, s[1].delivered(), "0>5 #1 ada dues")

		s[1].dropNotices.Store(true)
		s[0].add("g", 1, "ada")
		expect(t, s[1].delivered(), "")
		time.Sleep(30 * time.Second)
		expect(t, s[1].delivered(), "5>6 #2 ada dues")

		s[1].dropNotices.Store(false)
		expect(t, s[0].Delete(t.Context(), "g"), nil)
		expect(t, s[1].delivered(), "6>0 #0  ")

		stop()
		reads := s[1].reads.Load()
		s[0].add("g", 1, "ada")
		time.Sleep(time.Hour)
		expect(t, s[1].delivered(), "")
		expect(t, s[1].reads.Load(), reads)
	})
}

func TestAnObserverOutlastsAnOutage(t *testing.T) {
	fleet(t, 2, Config{}, func(t *testing.T, s []*server) {
		s[1].observe()
		s[1].down.Store(true)
		s[0].add("g", 5, "ada")
		time.Sleep(10 * time.Second)
		expect(t, s[1].delivered(), "could not read an observed value again: the catalog is down")
		s[1].down.Store(false)
		time.Sleep(2 * retryDelay)
		expect(t, s[1].delivered(), "0>5 #1 ada dues")
	})
}

func TestTheCacheLifetimeBoundsStaleness(t *testing.T) {
	fleet(t, 2, Config{Silent: true}, func(t *testing.T, s []*server) {
		expect(t, s[1].balance(), "0")
		s[0].add("g", 5, "ada")
		time.Sleep(29 * time.Second)
		expect(t, s[1].balance(), "0")
		expect(t, s[1].reads.Load(), 1)
		time.Sleep(time.Second)
		expect(t, s[1].balance(), "5")
		s[0].add("g", 1, "ada")
		s[1].Invalidate("g")
		expect(t, s[1].balance(), "6")
	})
}

func TestAFailedRefreshServesTheStaleValue(t *testing.T) {
	fleet(t, 2, Config{}, func(t *testing.T, s []*server) {
		s[0].add("g", 5, "ada")
		s[0].down.Store(true)
		s[1].down.Store(true)
		time.Sleep(time.Minute)
		expect(t, s[0].balance(), "stale 5")
		expect(t, s[0].balance(), "stale 5")
		expect(t, s[0].delivered(), "serving a stale value, because it could not be read again: the catalog is down")
		expect(t, s[1].balance(), "unavailable")
		expect(t, kind(s[0].add("g", 1, "ada")), Adapter)
		s[0].down.Store(false)
		time.Sleep(retryDelay)
		expect(t, s[0].balance(), "5")
	})
}

func TestASlowReadDoesNotUndoWhatOvertookIt(t *testing.T) {
	fleet(t, 2, Config{}, func(t *testing.T, s []*server) {
		s[0].afterRead = func() { s[0].add("g", 5, "ada") }
		s[0].balance()
		expect(t, s[0].balance(), "5")

		s[1].afterRead = func() { s[0].add("g", 1, "ada"); synctest.Wait() }
		s[1].balance()
		expect(t, s[1].balance(), "6")
	})
}

func TestRatesHoldAcrossServersForEachKeyAndPlayer(t *testing.T) {
	fleet(t, 2, Config{Guards: []Guard{Rate(bank, 2, 60)}}, func(t *testing.T, s []*server) {
		expect(t, kind(s[0].add("g", 1, "ada")), "")
		time.Sleep(30 * time.Second)
		expect(t, kind(s[1].add("g", 1, "ada")), "")
		expect(t, kind(s[0].add("g", 1, "ada")), Rejected)
		expect(t, kind(s[0].add("g", 1, "bo")), "")
		expect(t, kind(s[0].add("other", 1, "ada")), "")
		time.Sleep(30 * time.Second)
		expect(t, kind(s[1].add("g", 1, "ada")), "")
		expect(t, kind(s[1].add("g", 1, "ada")), Rejected)
	})
}

func TestARateCounterStaysSmallAndNeverCountsTooLittle(t *testing.T) {
	fleet(t, 1, Config{Guards: []Guard{RateValue(bank, 100, 0, 60)}}, func(t *testing.T, s []*server) {
		var accepted []time.Time
		for range 3000 {
			time.Sleep(100 * time.Millisecond)
			if s[0].add("g", 1, "ada").Err == nil {
				accepted = append(accepted, time.Now())
			}
		}
		for i := 100; i < len(accepted); i++ {
			if span := accepted[i].Sub(accepted[i-100]); span < time.Minute {
				t.Fatalf("101 were accepted in %v", span)
			}
		}
		if size := s[0].cache["g"].doc.size; len(accepted) < 450 || size > 1024 {
			t.Errorf("%d accepted in five minutes, and %d bytes stored", len(accepted), size)
		}
	})
}

func TestForeignAndNewerValuesAreLeftAlone(t *testing.T) {
	fleet(t, 1, Config{}, func(t *testing.T, s []*server) {
		for _, stored := range []string{`7`, `[1]`, `{"bank":3}`, `{"data":{},"meta":5}`, `{"data":{},"meta":{"schemaVersion":2}}`, `{"data`} {
			ref := s[0].space.Ref("g")
			if _, err := s[0].Commit(t.Context(), []backend.Write{{Ref: ref, Expect: backend.AnyRev, Value: []byte(stored)}}); err != nil {
				t.Fatal(err)
			}
			expect(t, kind(s[0].add("g", 1, "ada")), Corrupt)
			expect(t, s[0].balance(), "invalidValue")
			row, _ := s[0].Read(t.Context(), ref)
			expect(t, string(row.Value), stored)
		}
	})
}

func TestTheCallBudgetSparesCachedReads(t *testing.T) {
	fleet(t, 1, Config{}, func(t *testing.T, s []*server) {
		expect(t, s[0].balance(), "0")
		for s[0].db.Spend(1) == nil {
		}
		expect(t, s[0].balance(), "0")
		expect(t, kind(s[0].add("g", 1, "ada")), Busy)
		_, err := s[0].Get(t.Context(), "other")
		expect(t, err.Kind, Throttled)
	})
}

func TestTheCacheIsBoundedAndKeepsObservedKeys(t *testing.T) {
	fleet(t, 2, Config{}, func(t *testing.T, s []*server) {
		s[0].observe()
		for i := range 200 {
			out := s[0].Transact(t.Context(), fmt.Sprint(i), Request{Body: func(tx *Tx) error {
				tx.Set(bank, jsontext.String(strings.Repeat("x", 200<<10)))
				return nil
			}})
			expect(t, kind(out), "")
		}
		if kept := len(s[0].cache); kept*200<<10 > cacheBytes+200<<10 {
			t.Errorf("%d values are cached", kept)
		}
		s[1].add("g", 5, "ada")
		expect(t, s[0].delivered(), "0>5 #1 ada dues")
	})
}
