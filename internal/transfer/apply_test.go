package transfer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"

	"moudserver/gateway/identity"
	"moudserver/internal/testkit/pgtest"
	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/boards"
	"moudserver/persist/open"
	"moudserver/persist/sessions"
)

func players(t *testing.T, db *persist.DB) sessions.Store {
	store, err := sessions.Of(db).Store("players")
	check(t, err)
	return store
}

func levels(t *testing.T, db *persist.DB) *boards.OrderedStore {
	store, err := boards.NewOrderedStore(db, "levels")
	check(t, err)
	return store
}

// durableRecords returns what a site holds once its server's writes are on disk.
func (s site) durableRecords(t *testing.T) []string {
	gate := s.server.Gate()
	check(t, gate.Wait(t.Context(), gate.Mark()))
	return exported(t, s.data)
}

func TestNothingIsOverwrittenWithoutTheFlag(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s site) {
		var dense []string
		for i := range 600 {
			dense = append(dense, save(fmt.Sprintf("k%03d", i), "1"))
		}
		check(t, s.apply(t, batchOf(t, dense...), false))
		batch := batchOf(t, save("a", "2"), save("k599", "2"), save("k3000", "2"), save("k001", "2"))
		wantError(t, s.apply(t, batch, false), `line 3: key "k599" of store "players" exists already, the first of 2`)
		wantRecords(t, s.durableRecords(t), dense...)
		check(t, s.apply(t, batch, true))
		wantRecords(t, s.durableRecords(t)[:3], save("a", "2"), save("k000", "1"), save("k001", "2"))
	})
}

// during returns a Progress that calls fn once, when an import has reached the end of a stage.
func during(stage string, fn func()) Progress {
	return func(now string, done, total int64) {
		if now == stage && done == total && fn != nil {
			first := fn
			fn = nil
			first()
		}
	}
}

func TestARowThatAppearsAfterTheCheckIsAConflict(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s site) {
		write := func() { check(t, players(t, s.server).Set(t.Context(), "bob", []byte("1"))) }
		err := batchOf(t, save("ada", "2"), save("bob", "2")).Apply(t.Context(), s.importer, false, during("checking", write))
		wantError(t, err, `line 3: key "bob" of store "players" exists already`)
		wantRecords(t, s.durableRecords(t), save("bob", "1"))
	})
}

func TestAnInterruptedImportLeavesNothing(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s site) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		batch := batchOf(t, save("ada", "2"), score("ada", 1), `{"type":"system","store":"names","key":"ada","value":"Ada"}`)
		if err := batch.Apply(ctx, s.importer, false, during("writing", cancel)); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		check(t, players(t, s.server).Set(t.Context(), "bob", []byte("1")))
		wantRecords(t, s.durableRecords(t), save("bob", "1"))
	})
}

func TestAKeyWithASessionIsRefused(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s site) {
		load := func(key string) {
			_, _, err := players(t, s.server).Load(t.Context(), key, sessions.LoadOptions{})
			check(t, err)
		}
		load("ada")
		err := s.apply(t, batchOf(t, score("ada", 1), `{"type":"mailbox","store":"players","key":"ada","value":1}`), true)
		if wantError(t, err, `line 3: key "ada"`); !errors.Is(err, persist.ErrOpen) && !errors.Is(err, persist.ErrInUse) {
			t.Fatal(err)
		}
		err = batchOf(t, save("bob", "{}"), score("bob", 1)).Apply(t.Context(), s.importer, false, during("checking", func() { load("bob") }))
		wantError(t, err, `line 2: key "bob" of store "players" was loaded by a session`)
		if held := strings.Join(s.durableRecords(t), ""); strings.Contains(held, "levels") {
			t.Fatal(held)
		}
		check(t, s.apply(t, batchOf(t, save("cy", "{}"), score("ada", 1)), false))
	})
}

func TestOverwritingAProfileReplacesWhatDependsOnIt(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s site) {
		family := func(key string, n int) []string {
			of := fmt.Sprintf(`"store":"players","key":%q`, key)
			return []string{
				fmt.Sprintf(`{"type":"profile",%s,"value":{"loadCount":%d}}`, of, n),
				fmt.Sprintf(`{"type":"purchase",%s,"id":"order-%d","value":1}`, of, n),
				fmt.Sprintf(`{"type":"mailbox",%s,"value":%d}`, of, n),
				fmt.Sprintf(`{"type":"mail",%s,"number":%d,"value":"hello"}`, of, n),
				fmt.Sprintf(`{"type":"version",%s,"number":%d,"value":{}}`, of, n),
			}
		}
		bystander, older := family("a/0", 9), family("a", 1)
		check(t, s.apply(t, batchOf(t, append(family("a", 2), bystander...)...), false))
		check(t, s.apply(t, batchOf(t, older...), true))
		wantRecords(t, s.durableRecords(t), older[0], older[1], bystander[0], bystander[1], older[2], older[3], bystander[2], bystander[3], older[4], bystander[4])
	})
}

func TestABusyServerSeesAnImportAndLosesNoWrite(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s site) {
		ctx, store, ordered := t.Context(), players(t, s.server), levels(t, s.server)
		busy, stop := context.WithCancel(ctx)
		var game sync.WaitGroup
		var written float64
		defer game.Wait()
		defer stop()
		game.Go(func() {
			for ; busy.Err() == nil; written++ {
				if _, err := ordered.Increment(ctx, "busy", -1); err != nil {
					t.Error(err)
				}
			}
		})
		game.Go(func() {
			for busy.Err() == nil {
				if _, err := store.Get(ctx, "ada"); err != nil {
					t.Error(err)
				}
			}
		})

		var last backend.Rev
		for round := 1; round <= 10; round++ {
			check(t, store.Set(ctx, "ada", []byte("0")))
			check(t, ordered.Set(ctx, "ada", 0))
			check(t, s.apply(t, batchOf(t, save("ada", fmt.Sprint(round)), score("ada", round)), true))
			row, err := s.server.Backend().Read(ctx, backend.Space{Kind: backend.KindSave, Name: "players"}.Ref("ada"))
			check(t, err)
			top, err := ordered.Sorted(ctx, false, 1, math.Inf(-1), math.Inf(1))
			check(t, err)
			if string(row.Value) != fmt.Sprint(round) || row.Rev <= last || top[0].Score != float64(round) {
				t.Fatalf("round %d, after revision %d: %+v, %+v", round, last, row, top)
			}
			last = row.Rev
		}
		stop()
		game.Wait()
		wantRecords(t, s.durableRecords(t), save("ada", "10"), score("ada", 10), score("busy", -int(written)))
	})
}

func TestRevisionsGoOnFromAnImportAfterARestart(t *testing.T) {
	data := open.Options{Dir: t.TempDir()}
	db := openDB(t, data)
	check(t, batchOf(t, save("ada", "1")).Apply(t.Context(), db, false, quietly))
	check(t, db.Close())
	rows, ref := openDB(t, data).Backend(), backend.Space{Kind: backend.KindSave, Name: "players"}.Ref("ada")
	row, err := rows.Read(t.Context(), ref)
	check(t, err)
	rev, err := rows.Commit(t.Context(), []backend.Write{{Ref: ref, Expect: row.Rev, Value: []byte("2")}})
	if err != nil || !row.Exists() || rev <= row.Rev {
		t.Fatalf("from revision %d to %d: %v", row.Rev, rev, err)
	}
}

func TestASecretIsReplacedOnlyWhileNothingIsStored(t *testing.T) {
	secret := func(letter string) string {
		return `{"type":"system","store":"secrets","key":"guests","value":"` + strings.Repeat(letter, 42) + `A="}`
	}
	onEachBackend(t, func(t *testing.T, s site) {
		_, err := identity.OpenGuests(t.Context(), s.server.Backend())
		check(t, err)
		check(t, s.apply(t, batchOf(t, save("ada", "1"), secret("A")), false))
		check(t, s.apply(t, batchOf(t, save("bob", "1"), secret("A")), false))
		wantError(t, s.apply(t, batchOf(t, save("cy", "1"), secret("B")), false), "--keep-secret")
		batch, err := readText(t, header+save("cy", "1")+"\n"+secret("B")+"\n"+footer, ReadOptions{KeepSecret: true})
		check(t, err)
		check(t, s.apply(t, batch, false))
		wantRecords(t, s.durableRecords(t), save("ada", "1"), save("bob", "1"), save("cy", "1"), secret("A"))
	})
}

func TestPostgresTakesOtherWritesDuringAnImport(t *testing.T) {
	data := open.Options{Catalog: pgtest.Shared(t), Game: "game"}
	s := site{data, openDB(t, data), openDB(t, data)}
	ada := backend.Space{Kind: backend.KindSave, Name: "players"}.Ref("ada")
	raced := make(chan error, 1)
	// By the last row, the first has been sent, and is locked.
	batch := batchOf(t, save("ada", "1"), score("ada", 1), `{"type":"system","store":"names","key":"ada","value":"Ada"}`)
	check(t, batch.Apply(t.Context(), s.importer, false, during("writing", func() {
		check(t, players(t, s.server).Set(t.Context(), "bob", []byte("2")))
		go func() {
			_, err := s.server.Backend().Commit(t.Context(), []backend.Write{{Ref: ada, Expect: backend.Absent, Value: []byte("2")}})
			raced <- err
		}()
		for waiting := false; !waiting; {
			pgtest.Exec(t, data.Catalog, "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)", &waiting)
		}
	})))
	if err := <-raced; !errors.Is(err, backend.ErrConflict) {
		t.Fatalf("a write that expected no row returned %v", err)
	}
	wantRecords(t, s.durableRecords(t)[:2], save("ada", "1"), save("bob", "2"))
}
