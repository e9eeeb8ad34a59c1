package stores_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"moudserver/persist/open"
	"moudserver/persist/sessions"
	"moudserver/runtime/place"
)

// profiles opens count sessions on world.sqlite, each with a list of items; 25 make about 1 KB.
func profiles(b *testing.B, count, items int, rest string) *world {
	db, err := open.DB(context.Background(), open.Options{Dir: b.TempDir()})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = db.Close() })
	config := place.Default()
	config.Limits.ScriptSeconds = 600
	return startWorld(b, db, config, fmt.Sprintf(`
		local schema = require("@moud/schema")
		local p = store("p", { schema = schema.record({
			coins = schema.number(),
			items = schema.array(schema.record({ id = schema.string(), count = schema.integer(), level = schema.integer() })),
		}) })
		local sessions = {}
		for i = 1, %d do
			local s = p:session(i)
			for n = #s.data.items + 1, %d do s.data.items[n] = { id = "item_" .. n, count = n, level = 1 } end
			sessions[i] = s
		end
		local function change(s)
			s.data.coins += 1
			s.data.items[math.random(#s.data.items)].count += 1
		end
		%s`, count, items, rest))
}

func (w *world) awaitDisk() {
	if err := w.db.Gate().Wait(context.Background(), w.db.Gate().Mark()); err != nil {
		w.t.Fatal(err)
	}
}

// An op is one second of play, in which a tenth of 5,000 sessions change.
func BenchmarkAutosave(b *testing.B) {
	w := profiles(b, 5000, 25, `
		task.every(0.1, function()
			for _ = 1, 50 do change(sessions[math.random(#sessions)]) end
		end)`)
	w.loop.Advance(2 * time.Second)
	w.awaitDisk()
	for b.Loop() {
		w.loop.Advance(time.Second)
	}
	b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N), "%-of-script-thread")
}

// An op is the time for which save() of a 1 MB profile holds the script thread.
func BenchmarkLargeSave(b *testing.B) {
	w := profiles(b, 1, 24000, `
		sessions[1]:save()
		game.reloaded:connect(function()
			change(sessions[1])
			sessions[1]:save()
		end)`)
	for b.Loop() {
		w.Env().Reloaded.Fire()
		b.StopTimer()
		w.loop.Advance(0)
		w.awaitDisk()
		b.StartTimer()
	}
	saves, _ := sessions.Of(w.db).Store("p")
	data, _ := saves.Get(b.Context(), "1")
	b.ReportMetric(float64(len(data)), "bytes")
}

const changeAll = `for _, s in sessions do change(s) end`

// An op ends when every last save, with its version, is on disk, and the new code has opened every session.
func BenchmarkReloadWith1000Sessions(b *testing.B) {
	w := profiles(b, 1000, 25, changeAll)
	for b.Loop() {
		if err := w.Reload(w.program); err != nil {
			b.Fatal(err)
		}
		w.awaitDisk()
	}
}

// An op ends when the database is closed.
func BenchmarkStopWith5000Sessions(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		w := profiles(b, 5000, 25, changeAll)
		w.awaitDisk()
		b.StartTimer()
		w.Stop()
		if err := w.db.Close(); err != nil {
			b.Fatal(err)
		}
	}
}
