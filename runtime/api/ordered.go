package api

import (
	"context"
	"math"

	"moudserver/persist/backend"
	"moudserver/persist/boards"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

var orderedClass = vm.NewClass[*boards.OrderedStore]("OrderedStore")

func init() {
	orderedClass.
		Method("get", func(t *vm.Thread, s *boards.OrderedStore) int { return getScore(t, s.Get) }).
		Method("getSorted", getSorted)
	addScoreWrites(orderedClass)
}

func newOrderedStore(t *vm.Thread) int {
	store, err := boards.NewOrderedStore(script.EnvOf(t).DB, t.CheckString(1))
	script.Check(t, err)
	return t.Return(orderedClass.New(store))
}

func getSorted(t *vm.Thread, s *boards.OrderedStore) int {
	ascending, limit := t.CheckBool(2), t.OptInt(3, 100)
	low, high := t.OptNumber(4, math.Inf(-1)), t.OptNumber(5, math.Inf(1))
	rows := script.Get(t, func(ctx context.Context) ([]backend.Ranked, error) {
		return s.Sorted(ctx, ascending, limit, low, high)
	})
	return t.Return(rowList(rows, false))
}

// scores is what ordered stores and leaderboards have in common.
type scores interface {
	Set(ctx context.Context, key string, score float64) error
	Increment(ctx context.Context, key string, by float64) (float64, error)
	Remove(ctx context.Context, key string) error
}

func addScoreWrites[T scores](class *vm.Class[T]) {
	class.
		Method("set", func(t *vm.Thread, s T) int {
			key, score := codec.CheckKey(t, 2), t.CheckNumber(3)
			script.Check(t, script.Call(t, func(ctx context.Context) error { return s.Set(ctx, key, score) }))
			return 0
		}).
		Method("increment", func(t *vm.Thread, s T) int {
			return changeScore(t, codec.CheckKey(t, 2), t.OptNumber(3, 1), s.Increment)
		}).
		Method("remove", func(t *vm.Thread, s T) int {
			key := codec.CheckKey(t, 2)
			script.Check(t, script.Call(t, func(ctx context.Context) error { return s.Remove(ctx, key) }))
			return 0
		})
}

func changeScore(t *vm.Thread, key string, score float64, change func(context.Context, string, float64) (float64, error)) int {
	return t.Return(vm.Number(script.Get(t, func(ctx context.Context) (float64, error) { return change(ctx, key, score) })))
}

func getScore(t *vm.Thread, get func(context.Context, string) (float64, bool, error)) int {
	key, result := codec.CheckKey(t, 2), vm.Nil
	script.Check(t, script.Call(t, func(ctx context.Context) error {
		score, found, err := get(ctx, key)
		if found {
			result = vm.Number(score)
		}
		return err
	}))
	return t.Return(result)
}

var keyName, valueName, rankName = vm.NewName("key"), vm.NewName("value"), vm.NewName("rank")

func rowList(ranked []backend.Ranked, withRanks bool) vm.Value {
	return vm.ListOf(ranked, func(row backend.Ranked) vm.Value {
		fields := []vm.Field{
			{Name: keyName, Value: vm.String(row.Key)},
			{Name: valueName, Value: vm.Number(row.Score)},
			{Name: rankName, Value: vm.Int(row.Rank)},
		}
		if !withRanks {
			fields = fields[:2]
		}
		return vm.NewRecord(fields).Value()
	})
}
