package stores_test

import (
	"strings"
	"testing"
	"time"

	"moudserver/persist"
)

// Each case gives the schema of the field x, what is saved in it first, and then a bad value.
func TestNoBadValueCostsTheRestOfASave(t *testing.T) {
	const item = `S.record({ id = S.string(), wear = S.number({ min = 1 }) })`
	for name, c := range map[string]struct{ schema, first, then, want string }{
		"in a new item": {
			`S.array(` + item + `)`, `{}`, `data.x[1] = { id = "axe", wear = nan }`, `[{"id":"axe","wear":1}]`,
		},
		"in a new entry": {
			`S.map(` + item + `)`, `{}`, `data.x[77] = { id = "axe", wear = nan }`, `{"77":{"id":"axe","wear":1}}`,
		},
		"in a new optional record": {
			`S.optional(` + item + `)`, `nil`, `data.x = { id = print, wear = 3 }`, `{"id":"","wear":3}`,
		},
		"after an item that is left out": {
			`S.array(` + item + `)`, `{ { id = "a", wear = 5 } }`, `data.x[1].wear = nan table.insert(data.x, 1, print)`, `[{"id":"a","wear":5}]`,
		},
		"in many items": {
			`S.array(S.record({ n = S.number() }))`, `table.create(30, { n = 5 })`, `for i = 1, 30 do data.x[i] = { n = nan } end`,
			`[` + strings.Repeat(`{"n":5},`, 29) + `{"n":5}]`,
		},
		"in a list of a fixed length": {
			`S.array(S.number(), { min = 3, default = { 0, 0, 0 } })`, `{ 1, 2, 3 }`, `data.x = { 7, nan, 9 }`, `[7,2,9]`,
		},
		"in a list that can spare it": {
			`S.array(S.number())`, `{ 1, 2, 3 }`, `data.x[2] = nan`, `[1,3]`,
		},
		"beside the items of a list": {
			`S.array(S.number())`, `{ 1 }`, `data.x[2], data.x.onChange, data.x[{}] = 2, print, 3`, `[1,2]`,
		},
		"in one choice of a union": {
			`S.union(S.record({ kind = S.literal("a"), n = S.number() }), S.record({ kind = S.literal("b"), n = S.number({ min = 4 }) }))`,
			`{ kind = "a", n = 2 }`, `data.x = { kind = "b", n = nan }`, `{"kind":"b","n":4}`,
		},
		"in a field that can have no default": {
			`S.map(S.record({ what = S.any() }))`, `{}`, `data.x.a, data.x.b = { what = nan }, { what = { 1, nan } }`, `{"b":{"what":[1]}}`,
		},
		"in a cycle": {
			`S.array(S.record({ n = S.number(), owner = S.map(S.any()) }))`, `{}`, `data.x[1] = { n = 1, owner = data }`, `[{"n":1,"owner":{}}]`,
		},
		"after a save that was refused": {
			`S.number()`, `500`, `data.x = "many" assert(not pcall(s.save, s)) data.x = nan`, `500`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := run(t, persist.Options{}, `
				local S, nan = require("@moud/schema"), 0 / 0
				local s = store("p", { schema = S.record({ level = S.number(), x = `+c.schema+` }) }):session("ada")
				local data = s.data
				data.x = `+c.first+`
				s:save()
				`+c.then+`
				data.level = 2
				task.wait(2)
				data.level = 3
				local _, problem = pcall(s.release, s)
				print("raised", problem:find("was saved without what cannot be stored") ~= nil)`)
			w.loop.Advance(time.Second)
			w.expectStored("ada", `{"level":2,"x":`+c.want+`}`)
			w.loop.Advance(2 * time.Second)
			w.expectStored("ada", `{"level":3,"x":`+c.want+`}`)
			w.expectText("raised\ttrue\n", 1)
		})
	}
}

func TestABadValueExcusesNoBreachOfTheSchema(t *testing.T) {
	w, _ := run(t, persist.Options{}, `
		local S = require("@moud/schema")
		local s = store("p", { schema = S.record({ coins = S.number(), bag = S.array(S.record({ id = S.string() })) }) }):session("ada")
		s.data.coins = 5
		s:save()
		s.data.coins, s.data.bag[1] = 0 / 0, {}
		print(pcall(s.save, s))`)
	w.expectText("bag[1].id is missing", 1)
	w.expectStored("ada", `{"bag":{},"coins":5}`)
}
