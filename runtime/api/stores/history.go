package stores

import (
	"context"
	"errors"
	"math"
	"slices"

	"moudserver/persist"
	"moudserver/persist/sessions"
	"moudserver/runtime/api/options"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

func versions(t *vm.Thread, st *store) int {
	key, f := checkKey(t, 2), options.Read(t, 3, "from", "to", "newestFirst", "limit")
	from, to, limit := f.Number("from", math.Inf(-1)), f.Number("to", math.Inf(1)), f.Count("limit", 100)
	var kept []sessions.Version
	script.Check(t, st.call(t, func(ctx context.Context, saves sessions.Store) (err error) {
		kept, err = saves.Versions(ctx, key)
		return err
	}))
	if f.Bool("newestFirst", false) {
		slices.Reverse(kept)
	}
	list := vm.NewTable(len(kept), 0)
	for _, v := range kept {
		if at := float64(v.At.UnixMilli()); from <= at && at <= to && list.Len() < limit {
			entry := vm.NewTable(0, 2)
			entry.SetField("version", vm.Number(float64(v.Number)))
			entry.SetField("at", vm.Number(at))
			list.Append(entry.Value())
		}
	}
	return t.Return(list.Value())
}

// checkVersion returns argument n as the number of a version. One that could be
// no version's gives 0, which is never kept.
func checkVersion(t *vm.Thread, n int) int64 {
	number, _ := vm.ParseNumber(t.CheckString(n))
	if number != math.Trunc(number) || number < 1 || number > 1<<53 {
		return 0
	}
	return int64(number)
}

func readVersion(t *vm.Thread, st *store) int {
	key, number := checkKey(t, 2), checkVersion(t, 3)
	return st.read(t, func(ctx context.Context, saves sessions.Store) ([]byte, error) {
		return saves.ReadVersion(ctx, key, number)
	})
}

func restore(t *vm.Thread, st *store) int {
	key, number := checkKey(t, 2), checkVersion(t, 3)
	var purchases []string
	err := st.call(t, func(ctx context.Context, saves sessions.Store) (err error) {
		purchases, err = saves.Restore(ctx, key, number)
		return err
	})
	result := outcome(err)
	if err == nil {
		result.SetField("purchasesSince", vm.ListOf(purchases, vm.String))
	} else if errors.Is(err, persist.ErrOpen) {
		result.SetField("reason", vm.String("inUse"))
	}
	return t.Return(result.Value())
}

func erase(t *vm.Thread, st *store) int {
	key := checkKey(t, 2)
	if s := st.open[key]; s != nil {
		s.checkIdle(t)
	}
	script.Check(t, st.call(t, func(ctx context.Context, saves sessions.Store) error { return saves.Erase(ctx, key) }))
	if s := st.open[key]; s != nil {
		s.poll()
	}
	return 0
}
