package main

import (
	"fmt"
	"slices"
	"time"

	"moudserver/internal/testkit/harness"
)

// A suite is rows that share servers.
type suite struct {
	data  string // what fills them first, if anything
	keys  int
	fleet bool // moudserver keeps its data in PostgreSQL
	rows  []row
}

// A row is one line of the table.
type row struct {
	name, title string
	unit        string // empty for steps a second; of any other, less is better
	peers       []string
	target      target
	measure     measure
	maxRuns     int
}

// A measure takes one figure from a running server, and leaves it running.
type measure func(bench, server) float64

// A target is a ratio to the best of some peers, or else a ceiling. The zero target asks for nothing.
type target struct {
	times  float64
	of     []string
	atMost float64
}

func times(ratio float64, of ...string) target { return target{times: ratio, of: of} }

// suites returns the rows that the options select.
func (o options) suites() []suite {
	all, onlyNakama := []string{tarantool, redis, nakama}, []string{nakama}
	steps := func(name, title, work string, callers, keys int, t target) row {
		return row{name: name, title: title, peers: all, target: t, measure: rateOf(load{work, callers, keys, o.duration})}
	}
	pick := steps("read-pick", "Two fields by the cheapest means: a path into the tuple on Tarantool", "pick", 1, o.profiles, target{})
	pick.peers = []string{tarantool}
	board := fmt.Sprintf(" on %s rows", grouped(float64(o.million)))

	suites := []suite{
		{data: "profiles", keys: o.profiles, rows: []row{
			steps("write-1", "Profile write, 1 caller", "write", 1, o.profiles, times(10, tarantool)),
			steps("write-64", "Profile write, 64 callers", "write", 64, o.profiles, target{}),
			steps("write-1000", "Profile write, 1,000 callers", "write", 1000, o.profiles, times(2, tarantool)),
			steps("write-all", "The same, with every item changed", "rewrite", 1000, o.profiles, times(2, tarantool)),
			steps("read-two", "Profile read, using two fields", "read", 1, o.profiles, times(2, tarantool)),
			steps("read-all", "Profile read, using every field", "walk", 1, o.profiles, times(2, tarantool)),
			pick,
			steps("update", "Read-modify-write, 64 callers", "update", 64, o.profiles, times(2, tarantool)),
		}},
		{data: "scores", keys: o.million, rows: []row{
			steps("increment", "Increment"+board+", 64 callers", "increment", 64, o.million, times(2, tarantool)),
			steps("rank", "Rank"+board, "rank", 1, o.million, times(2, all...)),
			steps("top", "Top ten"+board+", using every row", "top", 1, o.million, times(2, all...)),
			{name: "first-rank", title: "Start to first rank" + board, unit: "ms", peers: all, target: times(5, nakama), measure: firstRank, maxRuns: 1},
		}},
		{rows: []row{
			{name: "socket-echo", title: "WebSocket round trip, empty, 64 connections", peers: onlyNakama, target: times(2, nakama), measure: roundTrips("echo", 64)},
			{name: "socket-p99", title: "Its p99", unit: "ms", peers: onlyNakama, measure: slowRoundTrip("echo", 64), maxRuns: 3},
			{name: "socket-save", title: "WebSocket round trip with a durable write, 64 connections", peers: onlyNakama, target: times(5, nakama), measure: roundTrips("save", 64)},
			{name: "socket-save-1", title: "The same, 1 connection: an fsync for each write", peers: onlyNakama, measure: roundTrips("save", 1)},
		}},
		{fleet: true, rows: []row{
			{name: "fleet", title: "Fleet write on the same PostgreSQL, 64 callers", peers: onlyNakama, target: times(4, nakama), measure: rateOf(load{"write", 64, o.profiles, o.duration})},
		}},
		o.sustained("sustained", o.profiles),
		o.sustained("sustained-wide", o.million),
		{rows: []row{
			{name: "start", title: "Start to first script line; on Redis, to ready", unit: "ms", peers: all, target: target{atMost: 20}, measure: startTime},
			{name: "idle", title: "Resident when idle; Nakama's without PostgreSQL", unit: "MB", peers: all, measure: idle((*harness.Process).Resident), maxRuns: 3},
			{name: "idle-private", title: "The same, without the mapped pages of program files", unit: "MB", peers: all, target: target{atMost: 15}, measure: idle((*harness.Process).Private), maxRuns: 1},
			{name: "socket-idle", title: "Memory for each idle connection", unit: "KB", peers: onlyNakama, target: target{atMost: 25}, measure: socketMemory, maxRuns: 1},
			{name: "reload", title: "File saved to new code running, 50 files", unit: "ms", target: target{atMost: 50}, measure: reloadTime(0)},
			{name: "reload-sessions", title: "The same with 1,000 changed sessions", unit: "ms", target: target{atMost: 150}, measure: reloadTime(1000)},
		}},
	}
	for i := range suites {
		suites[i].rows = slices.DeleteFunc(suites[i].rows, func(r row) bool { return !o.rows.MatchString(r.name) })
	}
	return slices.DeleteFunc(suites, func(s suite) bool { return len(s.rows) == 0 })
}

// sustained is one long run, and what was seen on moudserver meanwhile.
func (o options) sustained(name string, keys int) suite {
	long := load{"write", 1000, keys, o.sustain}
	statsOf := func(s server) loadStats { return s.(*moud).observe(long) }
	return suite{rows: []row{
		{
			name: name, title: fmt.Sprintf("Profile write for %v on %s keys, 1,000 callers", o.sustain, grouped(float64(keys))),
			peers: []string{tarantool}, maxRuns: 1,
			measure: func(_ bench, s server) float64 {
				if _, ok := s.(*moud); ok {
					return statsOf(s).rate
				}
				return s.rate(long)
			},
		},
		{name: name + "-gate", title: "Its p99 wait at the output gate", unit: "ms", maxRuns: 1, measure: func(_ bench, s server) float64 { return statsOf(s).gate }},
		{name: name + "-backlog", title: "Its largest backlog: on disk, not yet folded", unit: "MB", maxRuns: 1, measure: func(_ bench, s server) float64 { return statsOf(s).backlog }},
	}}
}

// rateOf measures a load, after a short run that is not counted.
func rateOf(l load) measure {
	warm := map[server]bool{}
	return func(b bench, s server) float64 {
		if !warm[s] {
			warm[s] = true
			s.rate(load{l.work, l.callers, l.keys, l.duration / 4})
		}
		return s.rate(l)
	}
}

func restart(s server) (began time.Time) {
	s.stop()
	began = time.Now()
	s.start()
	return began
}

func startTime(_ bench, s server) float64 { return millisecondsSince(restart(s)) }

func firstRank(b bench, s server) float64 {
	began := restart(s)
	s.rate(load{work: "rank", callers: 1, keys: b.million})
	return millisecondsSince(began)
}

func idle(memory func(*harness.Process) int) measure {
	return func(b bench, s server) float64 {
		restart(s)
		time.Sleep(b.duration)
		return float64(memory(s.process())) / 1e6
	}
}
