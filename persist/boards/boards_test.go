package boards_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/conformance"
	"moudserver/persist/backend/single/journal"
	"moudserver/persist/boards"
	"moudserver/persist/open"
	"moudserver/persist/sessions"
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

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// scoreWalk makes random calls on an ordered store and two leaderboards. Its model
// numbers days and weeks from the clock's start, a Monday, and uses no calendar.
type scoreWalk struct {
	*testing.T
	rng     *rand.Rand
	clock   conformance.Clock
	elapsed time.Duration
	db      *persist.DB
	model   conformance.Model
}

func (w *scoreWalk) key() string    { return string(rune('a' + w.rng.IntN(7))) }
func (w *scoreWalk) score() float64 { return float64(w.rng.IntN(5) - 1) }

func (w *scoreWalk) window(board string, window boards.Window) backend.Space {
	day := int(w.elapsed / (24 * time.Hour))
	return backend.Space{Name: board + map[boards.Window]string{
		boards.Today: fmt.Sprint("day", day), boards.Yesterday: fmt.Sprint("day", day-1),
		boards.ThisWeek: fmt.Sprint("week", day/7), boards.LastWeek: fmt.Sprint("week", day/7-1),
	}[window]}
}

func (w *scoreWalk) apply(key string, op backend.Op, score float64, spaces ...backend.Space) float64 {
	for _, space := range spaces {
		w.model.Apply([]backend.Write{{Ref: space.Ref(key), Op: op, Score: score}}, 1)
	}
	return w.model[spaces[0].Ref(key)].Score
}

func (w *scoreWalk) same(call string, err error, got, want any) {
	w.Helper()
	if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		w.Fatalf("%s at %v: got %v (%v), want %v", call, w.clock.Now(), got, err, want)
	}
}

func (w *scoreWalk) orderedStore() {
	store, _ := boards.NewOrderedStore(w.db, "wins")
	ctx, space, key, score := w.Context(), backend.Space{Name: "ordered"}, w.key(), w.score()
	switch w.rng.IntN(3) {
	case 0:
		wantError(w, store.Set(ctx, key, score), nil)
		w.apply(key, backend.OpPut, score, space)
	case 1:
		wantError(w, store.Remove(ctx, key), nil)
		w.apply(key, backend.OpDelete, 0, space)
	case 2:
		sum, err := store.Increment(ctx, key, score)
		w.same("Increment", err, sum, w.apply(key, backend.OpAdd, score, space))
	}
	query := backend.RankQuery{Ascending: w.rng.IntN(2) == 0, Limit: w.rng.IntN(8), Min: w.score() - 1, Max: w.score() + 1}
	rows, err := store.Sorted(ctx, query.Ascending, query.Limit, query.Min, query.Max)
	w.same("Sorted", err, rows, w.model.Rank(space, query))
}

func (w *scoreWalk) writeBoard(board *boards.Leaderboard) {
	ctx, key, score := w.Context(), w.key(), w.score()
	spaces := []backend.Space{w.window(board.Name(), boards.AllTime), w.window(board.Name(), boards.Today), w.window(board.Name(), boards.ThisWeek)}
	switch call := w.rng.IntN(40); {
	case call == 0:
		for _, key := range strings.Split("abcdefg", "") {
			wantError(w, board.Remove(ctx, key), nil)
			w.apply(key, backend.OpDelete, 0, spaces...)
		}
	case call < 8:
		wantError(w, board.Set(ctx, key, score), nil)
		w.apply(key, backend.OpPut, score, spaces...)
	case call < 16:
		sum, err := board.Increment(ctx, key, score)
		w.same("Increment", err, sum, w.apply(key, backend.OpAdd, score, spaces...))
	default:
		best, err := board.Submit(ctx, key, score)
		op := map[bool]backend.Op{true: backend.OpMin, false: backend.OpMax}[board.Ascending()]
		w.same("Submit", err, best, w.apply(key, op, score, spaces...))
	}
}

func (w *scoreWalk) readBoard(board *boards.Leaderboard, window boards.Window) {
	ctx, space, key, count := w.Context(), w.window(board.Name(), window), w.key(), w.rng.IntN(8)
	score, found, err := board.Get(ctx, key, window)
	want, has := w.model[space.Ref(key)]
	w.same("Get", err, []any{score, found}, []any{want.Score, has})

	rows, err := board.Top(ctx, count, window)
	w.same("Top", err, rows, w.model.Rank(space, backend.RankQuery{Ascending: board.Ascending(), Limit: count, Min: math.Inf(-1), Max: math.Inf(1)}))
	rows, err = board.Around(ctx, key, count, window)
	w.same("Around", err, rows, w.model.Rank(space, backend.RankQuery{Ascending: board.Ascending(), Key: key, Around: count}))
}

// advance stops at the last instant of a day, on the first of the next, or days later.
func (w *scoreWalk) advance() {
	toMidnight := 24*time.Hour - w.elapsed%(24*time.Hour)
	step := []time.Duration{toMidnight - 1, toMidnight - 1, 1, toMidnight, time.Duration(w.rng.IntN(200)) * time.Hour}[w.rng.IntN(5)]
	w.elapsed += step
	w.clock.Advance(step)
}

func TestScoresMatchAModelAcrossRestartsAndMidnights(t *testing.T) {
	for seed := range uint64(4) {
		w := &scoreWalk{T: t, rng: rand.New(rand.NewPCG(seed, 0)), model: conformance.Model{}}
		zone := time.FixedZone("", 13*3600)
		options := open.Options{Dir: t.TempDir(), Options: persist.Options{Now: func() time.Time { return w.clock.Now().In(zone) }}}
		for range 8 {
			var err error
			w.db, err = open.DB(t.Context(), options)
			wantError(t, err, nil)
			wins, _ := boards.NewLeaderboard(w.db, "wins", false)
			laps, _ := boards.NewLeaderboard(w.db, "laps@day-1", true)
			for step := range 150 {
				board := []*boards.Leaderboard{wins, laps}[w.rng.IntN(2)]
				for _, window := range boards.Windows {
					w.readBoard(board, window)
				}
				w.writeBoard(board)
				w.orderedStore()
				if step%10 == 0 {
					w.advance()
				}
			}
			wantError(t, w.db.Close(), nil)
		}
	}
}

func TestOldWindowsAreDeleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := new(conformance.Clock)
		db := memoryDB(t, persist.Options{Now: clock.Now})
		board, _ := boards.NewLeaderboard(db, "a@day-0", false)
		for range 17 {
			for i := range 300 {
				wantError(t, board.Set(t.Context(), fmt.Sprint(i), 1), nil)
			}
			clock.Advance(24 * time.Hour)
		}
		other, _ := boards.NewLeaderboard(db, "other", false)
		other.Warm()
		synctest.Wait()
		got, err := db.Backend().Spaces(t.Context(), backend.KindBoard)
		want := []string{"a@day-0@all", "a@day-0@day-2024-01-17", "a@day-0@week-2024-01-08", "a@day-0@week-2024-01-15"}
		if wantError(t, err, nil); !slices.Equal(got, want) {
			t.Fatalf("the windows left are %q", got)
		}
	})
}

func TestEraseLeavesNoScoreAndNoName(t *testing.T) {
	ctx, clock := t.Context(), new(conformance.Clock)
	db := memoryDB(t, persist.Options{Now: clock.Now})
	board := must(boards.NewLeaderboard(db, "richest", false))
	for _, key := range []string{"ada", "bob"} {
		must(db.Backend().Commit(ctx, []backend.Write{{Ref: persist.PlayerNames.Ref(key), Expect: backend.AnyRev, Value: []byte(`"A name"`)}}))
	}
	for range 8 {
		clock.Advance(24 * time.Hour)
		wantError(t, board.Set(ctx, "ada", 1), nil)
		wantError(t, board.Set(ctx, "bob", 1), nil)
	}
	wantError(t, must(sessions.Of(db).Store("p")).With(&persist.Rules{Boards: []persist.Board{board}}).Erase(ctx, "ada"), nil)
	for _, window := range boards.Windows {
		if rows := must(board.Top(ctx, 10, window)); len(rows) != 1 || rows[0].Key != "bob" {
			t.Errorf("the window %v holds %v", window, rows)
		}
	}
	if rows := must(db.Backend().Scan(ctx, persist.PlayerNames, backend.Span{Limit: 10})); len(rows) != 1 || rows[0].Key != "bob" {
		t.Errorf("the names left are %v", rows)
	}
}

func TestBoardsAreListedInTheirDirections(t *testing.T) {
	db, ctx := memoryDB(t, persist.Options{}), t.Context()
	board := func(name string, ascending bool) *boards.Leaderboard {
		board, err := boards.NewLeaderboard(db, name, ascending)
		wantError(t, err, nil)
		return board
	}
	wantError(t, board("laps", true).Set(ctx, "a", 1), nil)
	wantError(t, board("turned", true).Set(ctx, "a", 1), nil)
	wantError(t, board("turned", false).Set(ctx, "a", 1), nil)
	_, err := db.Backend().Commit(ctx, board("with saves", false).Writes("a", backend.OpPut, 1))
	wantError(t, err, nil)
	for _, reader := range []*boards.Leaderboard{board("laps", false), board("with saves", true), board("empty", true)} {
		_, err := reader.Top(ctx, 1, boards.AllTime)
		wantError(t, err, nil)
	}

	listed, err := boards.List(ctx, db)
	wantError(t, err, nil)
	got := ""
	for _, board := range listed {
		got += fmt.Sprintf("%s %v; ", board.Name(), board.Ascending())
	}
	if got != "laps true; turned false; with saves true; " {
		t.Fatal(got)
	}
}
