package e2e

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"moudserver/internal/testkit/harness"
)

// Each step makes four calls, on four kinds of row. The pauses let folds begin, so
// that some kills fall inside one.
const steppingWorld = `
local round = %q
local items, total, board = store(round), orderedStore(round), leaderboard(round)
local session = store("players"):session("ada")
local padding = string.rep("x", 700)
for step = 1, math.huge do
	items:set(step %% 1000, { step = step, padding = padding })
	total:increment("steps")
	board:increment("steps")
	session.data[round] = step
	session:save()
	if step %% 50 == 0 then print("step", step) end
	if step %% 3000 == 0 then task.wait(0.25) elseif step %% 500 == 0 then task.wait() end
end
`

const stepsInFile = `
local round = %q
local items, last = store(round), 0
for _, key in items:keys() do last = math.max(last, items:get(key).step) end
for step = math.max(last - 999, 1), last do
	assert(items:get(step %% 1000).step == step, "a write before the last one is missing")
end
local session = store("players"):session("ada")
print(last, orderedStore(round):get("steps") or 0, leaderboard(round):get("steps") or 0, session.data[round] or 0)
`

func TestAKilledServerLeavesAPrefixWithEveryPrintedWrite(t *testing.T) {
	harness.Slow(t, "kills eight servers, each after thousands of writes")
	dir, rng := harness.World(t, nil), rand.New(rand.NewPCG(9, 9))
	for i := range 8 {
		round := fmt.Sprint("round", i)
		harness.Save(t, dir, "server/main.luau", fmt.Sprintf(steppingWorld, round))
		server := harness.Serve(t, dir, "--no-watch")
		server.Stdout.Await(fmt.Sprintf(`^step\t%d$`, 50+50*rng.IntN(130)))
		stdout := server.Kill().Stdout
		words := strings.Fields(stdout[:strings.LastIndexByte(stdout, '\n')])
		printed, _ := strconv.Atoi(words[len(words)-1])

		// A scratch run leaves the journal for the next round's server to replay.
		flags := [][]string{{"--world", dir}, {"--world", dir, "--scratch"}}[i%2]
		var set, total, board, saved int
		if _, err := fmt.Sscan(harness.Exec(t, fmt.Sprintf(stepsInFile, round), flags...), &set, &total, &board, &saved); err != nil {
			t.Fatal(err)
		}
		if printed == 0 || saved < printed || board < saved || total < board || set < total || set > saved+1 {
			t.Fatalf("%s printed step %d, and its four calls reached the steps %d, %d, %d and %d", round, printed, set, total, board, saved)
		}
	}
}
