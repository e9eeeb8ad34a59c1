package e2e

import (
	"testing"

	"moudserver/internal/testkit/harness"
)

// The store is large enough that its first reader usually waits for the ranks
// while the rest of the script runs. The answers are the same if it does not.
func TestALargeStoreIsUsableWhileItsRanksLoad(t *testing.T) {
	dir := harness.World(t, nil)
	harness.Exec(t, `
		local scores = orderedStore("scores")
		for i = 1, 60000 do scores:set(i, i) end
	`, "--world", dir, "--no-time-limit")
	got := harness.Exec(t, `
		local scores = orderedStore("scores")
		task.spawn(function() assert(scores:getSorted(false, 1, 0, 50000)[1].key == "50000") end)
		task.cancel(task.spawn(scores.getSorted, scores, true))
		scores:remove(60000)
		print(scores:increment(7, 60000), scores:get(8))
		store("other"):update("key", function()
			for _, row in scores:getSorted(false, 2) do print(row.key, row.value) end
		end)
	`, "--world", dir)
	if want := "60007\t8\n7\t60007\n59999\t59999\n"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}
