package api

import (
	"runtime"
	"testing"

	"moudserver/persist/backend"
	"moudserver/persist/backend/rank"
	"moudserver/persist/boards"
	"moudserver/runtime/luau/vm"
)

func TestKeepingARowDoesNotKeepItsPage(t *testing.T) {
	const pages = 200
	index := rank.New()
	for n := range boards.MaxSorted {
		index.Put(backend.Row{Key: "a key as long as the id of a player " + vm.Int(n).String(), Score: float64(n), Rev: 1})
	}
	live := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc)
	}
	var kept [pages]vm.Value
	before := live()
	for i := range kept {
		rows, _ := rowList(index.Query(backend.RankQuery{Limit: boards.MaxSorted, Max: boards.MaxSorted}), true).Table()
		kept[i] = rows.At(500)
	}
	if each := (live() - before) / pages; each > 8<<10 {
		t.Errorf("each row holds on to %d bytes", each)
	}
	if row, _ := kept[0].Table(); row.Field("value") != vm.Int(500) || row.Field("rank") != vm.Int(500) || index.Len() == 0 {
		t.Errorf("row 500 has %v and rank %v", row.Field("value"), row.Field("rank"))
	}
}
