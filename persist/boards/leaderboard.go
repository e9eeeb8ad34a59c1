package boards

import (
	"context"
	"math"
	"sync/atomic"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// MaxTop is the most rows that Leaderboard.Top returns, and the most that Around
// returns on each side.
const MaxTop = 100

// A Leaderboard keeps one number for each key in each Window. Its direction
// belongs to the handle: it decides which score is the better, and the order of rows.
type Leaderboard struct {
	db         *persist.DB
	state      *dbState
	name       string
	allTime    backend.Space
	ascending  bool
	unbudgeted bool // its ranks are for a page or a tool, and spend none of the scripts' budget
	spaces     atomic.Pointer[boardSpaces]
}

// boardSpaces says where a board's windows are on one day.
type boardSpaces struct {
	from int64 // its midnight, in Unix seconds
	of   [len(Windows)]backend.Space
}

// NewLeaderboard returns the board with this name. If it is ascending, the lowest score is the best.
func NewLeaderboard(db *persist.DB, name string, ascending bool) (*Leaderboard, error) {
	if err := persist.CheckLength("a board name", name, persist.MaxBoardName); err != nil {
		return nil, err
	}
	return &Leaderboard{db: db, state: persist.Attached(db, newDBState), name: name, allTime: AllTimeSpace(name), ascending: ascending}, nil
}

// Name returns the board's name.
func (b *Leaderboard) Name() string { return b.name }

// Ascending reports whether the lowest score is the best.
func (b *Leaderboard) Ascending() bool { return b.ascending }

// Warm starts to load the ranks for all time.
func (b *Leaderboard) Warm() { warm(b.db, b.today().of[AllTime]) }

// Spaces implements persist.Board.
func (b *Leaderboard) Spaces() []backend.Space { return b.today().of[:] }

// space returns where a window is at present.
func (b *Leaderboard) space(window Window) backend.Space {
	if window == AllTime {
		return b.allTime
	}
	return b.today().of[window]
}

func (b *Leaderboard) today() *boardSpaces {
	now, spaces := b.db.Now(), b.spaces.Load()
	if spaces == nil || now.Unix() < spaces.from || now.Unix() >= spaces.from+daySeconds {
		day := dayOf(now)
		spaces = &boardSpaces{from: day.Unix()}
		for _, window := range Windows {
			spaces.of[window] = backend.KindBoard.Space(b.name + window.suffix(day))
		}
		b.spaces.Store(spaces)
		b.state.pruneOnce(b.db, day)
	}
	return spaces
}

// Set replaces a key's score for all time, today and this week.
func (b *Leaderboard) Set(ctx context.Context, key string, score float64) error {
	_, err := b.write(ctx, key, backend.OpPut, score)
	return err
}

// Increment adds to a key's score in each of those windows, and returns the one for all time.
func (b *Leaderboard) Increment(ctx context.Context, key string, by float64) (float64, error) {
	return b.write(ctx, key, backend.OpAdd, by)
}

// Submit keeps the better of the old score and this one in each of those
// windows, and returns the best for all time.
func (b *Leaderboard) Submit(ctx context.Context, key string, score float64) (float64, error) {
	if b.ascending {
		return b.write(ctx, key, backend.OpMin, score)
	}
	return b.write(ctx, key, backend.OpMax, score)
}

// Remove deletes a key from each of those windows.
func (b *Leaderboard) Remove(ctx context.Context, key string) error {
	_, err := b.write(ctx, key, backend.OpDelete, 0)
	return err
}

// Writes returns what Set (OpPut) or Remove (OpDelete) would commit, for a caller
// that adds it to a batch of its own. That caller checks the key and the score.
func (b *Leaderboard) Writes(key string, op backend.Op, score float64) []backend.Write {
	spaces := b.today()
	return []backend.Write{
		scoreWrite(spaces.of[AllTime].Ref(key), op, score),
		scoreWrite(spaces.of[Today].Ref(key), op, score),
		scoreWrite(spaces.of[ThisWeek].Ref(key), op, score),
	}
}

func (b *Leaderboard) write(ctx context.Context, key string, op backend.Op, score float64) (float64, error) {
	if err := admitScore(b.db, key, score, 2); err != nil {
		return 0, err
	}
	writes := b.Writes(key, op, score)
	var err error
	if ascending, known := b.state.direction(b.name); op == backend.OpDelete || known && ascending == b.ascending {
		_, err = b.db.Backend().Commit(ctx, writes)
	} else {
		writes, err = b.commitWithDirection(ctx, writes)
	}
	return writes[AllTime].Score, err
}

// Get returns a key's score in a window, and whether it has one.
func (b *Leaderboard) Get(ctx context.Context, key string, window Window) (float64, bool, error) {
	return readScore(ctx, b.db, b.space(window).Ref(key))
}

// Top returns the best rows of a window, up to count and MaxTop.
func (b *Leaderboard) Top(ctx context.Context, count int, window Window) ([]backend.Ranked, error) {
	return b.rank(ctx, window, backend.RankQuery{Limit: min(count, MaxTop), Min: math.Inf(-1), Max: math.Inf(1)})
}

// Around returns a key's row with up to count rows, and MaxTop, on each side. It
// returns nothing if the key has no score in the window.
func (b *Leaderboard) Around(ctx context.Context, key string, count int, window Window) ([]backend.Ranked, error) {
	if err := persist.CheckKey(key); err != nil {
		return nil, err
	}
	return b.rank(ctx, window, backend.RankQuery{Key: key, Around: min(max(count, 0), MaxTop)})
}

func (b *Leaderboard) rank(ctx context.Context, window Window, query backend.RankQuery) ([]backend.Ranked, error) {
	cost := 1
	if query.Ascending = b.ascending; b.unbudgeted {
		cost = 0
	}
	return persist.ReadUnlessSlow(ctx, func(ctx context.Context) ([]backend.Ranked, error) {
		b.ensureDirection(ctx)
		return rank(ctx, b.db, b.space(window), query, cost)
	})
}
