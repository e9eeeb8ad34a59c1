package sessions_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"moudserver/internal/jsontext"
	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
	"moudserver/persist/schema"
	"moudserver/persist/sessions"
)

// renamed is the rules of a game whose one migration renamed "gold" to "coins".
func renamed(writeVersion int) *persist.Rules {
	number := must(schema.New(schema.Spec{Type: schema.Number}))
	return &persist.Rules{
		Template: must(jsontext.Parse([]byte(coins(0)))),
		Schema:   must(schema.New(schema.Spec{Type: schema.Record, Fields: map[string]*schema.Schema{"coins": number}})),
		Version:  1, WriteVersion: writeVersion,
		Migrate: func(data []byte, from, to int) ([]byte, error) {
			names := [][]byte{[]byte("gold"), []byte("coins")}
			if !bytes.Contains(data, names[from]) {
				return nil, errors.New("the field to rename is missing")
			}
			return bytes.Replace(data, names[from], names[to], 1), nil
		},
	}
}

func TestFailedLoadWritesNothing(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		plain, a := c.start(), c.start().with(renamed(1))
		plain.with(&persist.Rules{Version: 2, WriteVersion: 2}).set("newer", "{}")
		plain.set("number", "5")
		plain.set("raises", "{}")
		plain.set("breach", `{"gold":"lots"}`)
		for key, want := range map[string]error{
			"newer": persist.ErrNewerSchema, "number": persist.ErrForeign, "raises": persist.ErrMigration, "breach": persist.ErrSchema,
		} {
			commits := a.db.Stats().Commits
			_, err := a.Get(t.Context(), key)
			a.fail(err, want)
			_, err = a.Edit(t.Context(), key, addCoin)
			a.fail(err, want)
			before := plain.get(key)
			_, err = a.load(t.Context(), key, true)
			a.fail(err, want)
			plain.expect(key, before)
			if holders := must(sessions.Of(a.db).Holders(t.Context())); len(holders) > 0 || a.db.Stats().Commits > commits+1 { // one heartbeat
				t.Fatalf("%s left the locks %v", key, holders)
			}
		}
		if h := plain.open("breach"); h.LoadCount() != 1 {
			t.Fatalf("this is load %d", h.LoadCount())
		}
	})
}

func TestTradeAfterAMigratingLoadStoresTheVersion(t *testing.T) {
	inLoneServer(t, persist.Limits{}, func(t *testing.T, plain *node) {
		plain.set("ada", `{"gold":5}`)
		n := plain.with(renamed(1))
		ada, newcomer := n.open("ada"), n.open("bob")
		if ada.loaded != coins(5) || newcomer.loaded != coins(0) {
			t.Fatalf("loaded %s and %s", ada.loaded, newcomer.loaded)
		}
		n.succeed(ada.commit(ada.change(coins(4)), newcomer.change(coins(1))))
		n.expect("ada", coins(4))
		n.expect("bob", coins(1))
	})
}

func TestWriteVersionAndWritesWithoutRules(t *testing.T) {
	inLoneServer(t, persist.Limits{}, func(t *testing.T, plain *node) {
		older, newer := plain.with(renamed(0)), plain.with(renamed(1))
		older.succeed(older.open("ada").release(coins(3)))
		plain.expect("ada", `{"gold":3}`)
		must(newer.Update(t.Context(), "ada", addCoin))
		plain.expect("ada", coins(4))

		plain.set("ada", coins(6))
		plain.succeed(plain.open("ada").release(coins(7)))
		newer.expect("ada", coins(7))
		if data := must(newer.ReadVersion(t.Context(), "ada", 2)); string(data) != coins(7) {
			t.Fatalf("the version reads %s", data)
		}
	})
}

func TestRefusedSaveKeepsTheLastGoodOne(t *testing.T) {
	inLoneServer(t, persist.Limits{MaxValue: 100}, func(t *testing.T, n *node) {
		h := n.open("ada")
		n.succeed(h.save(coins(1)))
		err := h.release(fmt.Sprintf(`{"coins":2,"diary":%q}`, strings.Repeat("x", 100)))
		n.fail(err, persist.ErrRefused)
		if !strings.Contains(err.Error(), "largest field is diary") {
			t.Fatal(err)
		}
		h.expectEnd(sessions.Released)
		n.expect("ada", coins(1))
	})
}

func TestRestoreMigratesAndNamesLaterPurchases(t *testing.T) {
	inLoneServer(t, persist.Limits{}, func(t *testing.T, plain *node) {
		grant := func(h *holder, id, data string) {
			change := h.change(data)
			change.Purchase = id
			plain.succeed(h.commit(change))
		}
		h := plain.open("ada")
		grant(h, "before", `{"gold":5}`)
		plain.succeed(h.release(`{"gold":5}`))
		n := plain.with(renamed(1))
		h = n.open("ada")
		grant(h, "z", coins(105))
		grant(h, "a", coins(205))
		n.succeed(h.release(coins(205)))
		n.set("ada", coins(999))

		for _, by := range []*node{plain, n} {
			if since := must(by.Restore(t.Context(), "ada", 1)); !slices.Equal(since, []string{"z", "a"}) {
				t.Fatalf("the purchases since are %v", since)
			}
			n.expect("ada", coins(5))
		}
		if replaced := must(n.ReadVersion(t.Context(), "ada", 3)); string(replaced) != coins(999) {
			t.Fatalf("the value that was replaced reads %s", replaced)
		}
		_, err := n.Restore(t.Context(), "ada", 99)
		n.fail(err, sessions.ErrNoVersion)
		if !must(n.open("ada").Granted(t.Context(), "z")) {
			t.Fatal("a restore forgot a purchase")
		}
	})
}

func (n *node) rows(kind backend.Kind) int {
	return len(must(n.db.Backend().Scan(n.t.Context(), backend.Space{Kind: kind, Name: "players"}, backend.Span{Limit: 10000})))
}

func TestHistoryThinsWithAge(t *testing.T) {
	for limit, want := range map[int][2]int{0: {55, 64}, 3: {3, 3}, -1: {0, 0}} {
		inLoneServer(t, persist.Limits{Versions: limit}, func(t *testing.T, n *node) {
			const releases = 40 * 24 * 2
			for i := range releases {
				time.Sleep(30 * time.Minute)
				n.succeed(n.open("ada").release(coins(i + 1)))
			}
			versions := must(n.Versions(t.Context(), "ada"))
			if len(versions) < want[0] || len(versions) > want[1] || n.rows(backend.KindVersion) != len(versions) {
				t.Fatalf("%d versions are listed and %d stored, want %v", len(versions), n.rows(backend.KindVersion), want)
			}
			for _, v := range versions {
				if data := must(n.ReadVersion(t.Context(), "ada", v.Number)); string(data) != coins(int(v.Number)) {
					t.Fatalf("version %d reads %s", v.Number, data)
				}
			}
			if limit == 0 && (versions[len(versions)-1].Number != releases || time.Since(versions[0].At).Round(48*time.Hour) != 30*24*time.Hour) {
				t.Fatalf("the versions are %v", versions)
			}
		})
	}
}

func TestEraseRemovesEverythingAndEndsARemoteSession(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a, b := c.start(), c.start()
		a.succeed(a.open("ada").release(coins(1)))
		h := a.open("ada")
		change := h.change(coins(2))
		change.Purchase = "order"
		a.succeed(h.commit(change))
		b.succeed(b.Send(t.Context(), "ada", []byte("1")))
		b.succeed(b.Erase(t.Context(), "ada"))
		h.expectEnd(sessions.Erased)
		a.fail(h.save(coins(3)), sessions.ErrEnded)
		for _, kind := range []backend.Kind{backend.KindSave, backend.KindProfile, backend.KindMail, backend.KindVersion, backend.KindLease} {
			if n := b.rows(kind); n != 0 {
				t.Errorf("%d rows of kind %d are left", n, kind)
			}
		}
	})
}

// The zstd coders outlive a test, so this one runs outside a bubble.
func TestLargeSavesAreCompressed(t *testing.T) {
	db := persist.New(journal.Memory(backend.Options{}), persist.Options{})
	defer db.Close()
	n := &node{Store: must(sessions.Of(db).Store("players")), t: t, db: db}
	large := fmt.Sprintf(`{"diary":%q}`, strings.Repeat("dear diary ", 10000))
	n.succeed(n.open("ada").release(large))
	row := must(db.Backend().Read(t.Context(), backend.Space{Kind: backend.KindSave, Name: "players"}.Ref("ada")))
	if !backend.Compressed(row.Value) || n.open("ada").loaded != large {
		t.Fatalf("%d bytes are stored", len(row.Value))
	}
}

func BenchmarkStoreSet(b *testing.B) {
	db := persist.New(journal.Memory(backend.Options{}), persist.Options{})
	defer db.Close()
	store, data := must(sessions.Of(db).Store("players")), fmt.Appendf(nil, `{"diary":%q}`, strings.Repeat("x", 1000))
	keys := make([]string, 10000)
	for i := range keys {
		keys[i] = fmt.Sprint("player", i)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if err := store.Set(b.Context(), keys[i%len(keys)], data); err != nil {
			b.Fatal(err)
		}
	}
}
