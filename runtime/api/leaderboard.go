package api

import (
	"context"

	"moudserver/persist/backend"
	"moudserver/persist/boards"
	"moudserver/runtime/api/options"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

var leaderboardClass = vm.NewClass[*boards.Leaderboard]("Leaderboard")

func init() {
	leaderboardClass.
		Method("submit", func(t *vm.Thread, b *boards.Leaderboard) int {
			return changeScore(t, codec.CheckKey(t, 2), t.CheckNumber(3), b.Submit)
		}).
		Method("get", func(t *vm.Thread, b *boards.Leaderboard) int {
			window := optWindow(t, 3)
			return getScore(t, func(ctx context.Context, key string) (float64, bool, error) { return b.Get(ctx, key, window) })
		}).
		Method("top", func(t *vm.Thread, b *boards.Leaderboard) int {
			count, window := t.OptInt(2, 10), optWindow(t, 3)
			rows := script.Get(t, func(ctx context.Context) ([]backend.Ranked, error) { return b.Top(ctx, count, window) })
			return t.Return(rowList(rows, true))
		}).
		Method("rank", func(t *vm.Thread, b *boards.Leaderboard) int {
			rows := around(t, b, codec.CheckKey(t, 2), 0, optWindow(t, 3))
			if len(rows) == 0 {
				return t.Return(vm.Nil, vm.Nil)
			}
			return t.Return(vm.Int(rows[0].Rank), vm.Number(rows[0].Score))
		}).
		Method("around", func(t *vm.Thread, b *boards.Leaderboard) int {
			return t.Return(rowList(around(t, b, codec.CheckKey(t, 2), t.OptInt(3, 2), optWindow(t, 4)), true))
		})
	addScoreWrites(leaderboardClass)
}

func newLeaderboard(t *vm.Thread) int {
	name, ascending := t.CheckString(1), options.Read(t, 2, "ascending").Bool("ascending", false)
	board, err := boards.NewLeaderboard(script.EnvOf(t).DB, name, ascending)
	script.Check(t, err)
	board.Warm()
	return t.Return(leaderboardClass.New(board))
}

func around(t *vm.Thread, b *boards.Leaderboard, key string, count int, window boards.Window) []backend.Ranked {
	return script.Get(t, func(ctx context.Context) ([]backend.Ranked, error) { return b.Around(ctx, key, count, window) })
}

func optWindow(t *vm.Thread, n int) boards.Window {
	window, err := boards.ParseWindow(t.OptString(n, "all"))
	script.Check(t, err)
	return window
}
