package main

import (
	"fmt"
	"strings"
	"time"

	"moudserver/internal/testkit/harness"
)

// The entry opens its sessions after its first line, and changes them all ten times a second.
const reloadedEntry = `
for i = 1, 48 do require("./module" .. i) end
print("running " .. require("./module1").version)
local players, sessions = store("players", { template = require("./workloads").profile(1) }), {}
for i = 1, %d do sessions[i] = players:session(i) end
local function play() for _, session in sessions do session.data.coins += 1 end end
play()
task.every(0.1, play)
print("playing")
`

// module returns about 150 lines of script.
func module(version int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "local module = { version = %d }\n", version)
	for i := range 20 {
		fmt.Fprintf(&text, `function module.price%d(items: { { count: number } }): number
	local sum = 0
	for _, item in items do
		sum += if item.count > %[1]d then item.count * 2 else 1
	end
	return sum
end
`, i)
	}
	return text.String() + "return module\n"
}

// reloadTime measures, in a world of 50 files, from saving one of them until the
// new code's print arrives. That passes the output gate behind the old code's saves.
func reloadTime(sessions int) measure {
	return func(b bench, _ server) float64 {
		files := harness.Files{"main.luau": fmt.Sprintf(reloadedEntry, sessions), "workloads.lua": b.read(workloadsFile)}
		for i := 1; i <= 48; i++ {
			files[fmt.Sprintf("module%d.luau", i)] = module(-i)
		}
		world := harness.World(b, files)
		p := b.serve(world)
		defer p.Kill()
		p.Stdout.Await("^playing$")
		time.Sleep(b.duration / 4)

		changed := module(1)
		began := time.Now()
		harness.Save(b, world, "module1.luau", changed)
		p.Stdout.Await("^running 1$")
		return millisecondsSince(began)
	}
}
