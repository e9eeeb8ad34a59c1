package persist_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/conformance"
	"moudserver/persist/backend/single/journal"
	"moudserver/persist/boards"
)

func memoryDB(t *testing.T, options persist.Options) *persist.DB {
	db := persist.New(journal.Memory(options.Backend()), options)
	t.Cleanup(func() { wantError(t, db.Close(), nil) })
	return db
}

func wantError(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

func TestKeysAreMeasuredInCharacters(t *testing.T) {
	for key, ok := range map[string]bool{
		"": false, "\x00": true, strings.Repeat("𝄞", 256): true, strings.Repeat("\xff", 256): true,
		strings.Repeat("a", 257): false, strings.Repeat("é", 257): false,
	} {
		if err := persist.CheckKey(key); (err == nil) != ok {
			t.Errorf("a key of %d bytes gave %v", len(key), err)
		}
	}
}

func TestPackCompressesLargeValuesAndRefusesLargerOnes(t *testing.T) {
	for fleet, limit := range map[bool]int{false: 16 << 20, true: 256 << 10} {
		db := memoryDB(t, persist.Options{Fleet: fleet})
		for size, compressed := range map[int]bool{1: false, 4 << 10: false, limit: true} {
			json := bytes.Repeat([]byte("1"), size)
			packed, err := db.Pack(json)
			wantError(t, err, nil)
			unpacked, err := backend.Unpack(packed)
			if wantError(t, err, nil); !bytes.Equal(unpacked, json) || (len(packed) < size) != compressed {
				t.Errorf("%d bytes were packed into %d, and came back as %d", size, len(packed), len(unpacked))
			}
			if _, err := backend.Unpack(packed[:len(packed)-1]); compressed && err == nil {
				t.Error("a damaged frame was accepted")
			}
		}
		_, err := db.Pack(make([]byte, limit+1))
		if large, ok := errors.AsType[*persist.TooLargeError](err); !ok || large.Limit != limit {
			t.Errorf("one byte too many gave %v", err)
		}
	}
}

func TestLocksQueueInOrderAndSurviveCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, space := memoryDB(t, persist.Options{}), backend.Space{Kind: backend.KindSave, Name: "s"}
		a, b := space.Ref("a"), space.Ref("b")
		first, err := db.Lock(t.Context(), b)
		wantError(t, err, nil)

		var order []string
		cancelled, cancel := context.WithCancel(t.Context())
		for i, ctx := range []context.Context{cancelled, t.Context(), t.Context(), t.Context()} {
			refs := [][]backend.Ref{{a, b}, {b, a, b}}[i%2]
			go func() {
				hold, err := db.Lock(ctx, refs...)
				if err == nil {
					order = append(order, fmt.Sprint(i))
					hold.Unlock()
				}
			}()
			synctest.Wait()
		}
		cancel()
		synctest.Wait()
		first.Unlock()
		first.Unlock()
		synctest.Wait()
		if got := strings.Join(order, ""); got != "123" {
			t.Fatalf("the rows were locked in the order %q", got)
		}
	})
}

func TestANestedLockFailsAtOnce(t *testing.T) {
	db, space := memoryDB(t, persist.Options{}), backend.Space{Kind: backend.KindSave, Name: "players"}
	outer, err := db.Lock(t.Context(), space.Ref("b"))
	wantError(t, err, nil)
	inner, err := db.Lock(outer, space.Ref("c"))
	wantError(t, err, nil)
	derived, cancel := context.WithCancel(inner)
	defer cancel()

	_, err = db.Lock(derived, space.Ref("a"), space.Ref("b"))
	if wantError(t, err, persist.ErrNested); !strings.Contains(err.Error(), `key "b" of "players"`) {
		t.Fatal(err)
	}
	outer.Unlock()
	_, err = db.Lock(derived, space.Ref("a"), space.Ref("b"))
	wantError(t, err, nil)
}

func TestRetryGivesUpAfterEightConflicts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			conflicts, tries int
			then, want       error
		}{{7, 8, nil, nil}, {8, 8, nil, backend.ErrConflict}, {1, 2, backend.ErrUncertain, backend.ErrUncertain}} {
			tries := 0
			err := backend.Retry(t.Context(), func() error {
				if tries++; tries <= c.conflicts {
					return backend.ErrConflict
				}
				return c.then
			})
			if wantError(t, err, c.want); tries != c.tries {
				t.Errorf("%d conflicts took %d tries", c.conflicts, tries)
			}
		}
	})
}

func TestTheBudgetCoversAnyMinute(t *testing.T) {
	clock := new(conformance.Clock)
	db := memoryDB(t, persist.Options{Fleet: true, Now: clock.Now})
	wantError(t, db.Spend(1000), nil)
	clock.Advance(59 * time.Second)
	wantError(t, db.Spend(4999), nil)

	board, _ := boards.NewLeaderboard(db, "wins", false)
	wantError(t, board.Set(t.Context(), "a", 1), persist.ErrBudget)
	_, found, err := board.Get(t.Context(), "a", boards.AllTime)
	if wantError(t, err, nil); found {
		t.Fatal("a refused write was applied")
	}
	_, err = board.Top(t.Context(), 1, boards.AllTime)
	wantError(t, err, persist.ErrBudget)
	page, _ := boards.Stored(t.Context(), db, "wins")
	_, err = page.Top(t.Context(), 1, boards.AllTime)
	wantError(t, err, nil)

	db.SetPlayers(2)
	clock.Advance(time.Second)
	wantError(t, db.Spend(2200), nil)
	wantError(t, db.Spend(1), persist.ErrBudget)

	for _, options := range []persist.Options{{}, {Fleet: true, Limits: persist.Limits{NoBudget: true}}} {
		wantError(t, memoryDB(t, options).Spend(1_000_000), nil)
	}
}

// silentCatalog never answers a commit.
type silentCatalog struct{ backend.Backend }

func (silentCatalog) Commit(ctx context.Context, _ []backend.Write) (backend.Rev, error) {
	<-ctx.Done()
	return 0, backend.ErrUncertain
}

func TestACatalogCallHasADeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := persist.New(silentCatalog{journal.Memory(backend.Options{})}, persist.Options{Fleet: true})
		defer db.Close()
		store, _ := boards.NewOrderedStore(db, "scores")
		start := time.Now()
		err := store.Set(t.Context(), "a", 1)
		wantError(t, err, persist.ErrTimeout)
		wantError(t, err, backend.ErrUncertain)
		wantError(t, db.Stats().Failure, persist.ErrTimeout)
		if took := time.Since(start); took != 10*time.Second {
			t.Fatalf("the call took %v", took)
		}
	})
}
