package api

import (
	"context"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/runtime/api/options"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

var leaderboardClass = vm.NewClass[*persist.Leaderboard]("Leaderboard")

func init() {
	leaderboardClass.
		Method("submit", func(t *vm.Thread, b *persist.Leaderboard) int {
			return changeScore(t, codec.CheckKey(t, 2), t.CheckNumber(3), b.Submit)
		}).
		Method("get", func(t *vm.Thread, b *persist.Leaderboard) int {
			window := optWindow(t, 3)
			return getScore(t, func(ctx context.Context, key string) (float64, bool, error) { return b.Get(ctx, key, window) })
		}).
		Method("top", func(t *vm.Thread, b *persist.Leaderboard) int {
			count, window := t.OptInt(2, 10), optWindow(t, 3)
			rows := script.SlowRead(t, func(ctx context.Context) ([]backend.Ranked, error) { return b.Top(ctx, count, window) })
			return t.Return(rowList(rows, true))
		}).
		Method("rank", func(t *vm.Thread, b *persist.Leaderboard) int {
			rows := around(t, b, codec.CheckKey(t, 2), 0, optWindow(t, 3))
			if len(rows) == 0 {
				return t.Return(vm.Nil, vm.Nil)
			}
			return t.Return(vm.Int(rows[0].Rank), vm.Number(rows[0].Score))
		}).
		Method("around", func(t *vm.Thread, b *persist.Leaderboard) int {
			return t.Return(rowList(around(t, b, codec.CheckKey(t, 2), t.OptInt(3, 2), optWindow(t, 4)), true))
		})
	addScoreWrites(leaderboardClass)
}

func newLeaderboard(t *vm.Thread) int {
	name, ascending := t.CheckString(1), options.Read(t, 2, "ascending").Bool("ascending", false)
	board, err := script.EnvOf(t).DB.Leaderboard(name, ascending)
	script.Check(t, err)
	board.Warm()
	return t.Return(leaderboardClass.New(board))
}

func around(t *vm.Thread, b *persist.Leaderboard, key string, count int, window persist.Window) []backend.Ranked {
	return script.SlowRead(t, func(ctx context.Context) ([]backend.Ranked, error) { return b.Around(ctx, key, count, window) })
}

func optWindow(t *vm.Thread, n int) persist.Window {
	window, err := persist.ParseWindow(t.OptString(n, "all"))
	script.Check(t, err)
	return window
}
