package luau_test

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"moudserver/internal/testkit/harness"
	"moudserver/runtime/luau/vm"
)

// racingClock moves on a second each time it is read.
func racingClock() func() time.Time {
	now := time.Unix(1, 0)
	return func() time.Time {
		now = now.Add(time.Second)
		return now
	}
}

func TestRunawayScriptsAreStopped(t *testing.T) {
	const spin = "local function spin() while true do end end\n"
	for name, source := range map[string]string{
		"loop":           "spin()",
		"pcall":          "while true do pcall(spin) end",
		"xpcall":         "while true do xpcall(spin, function() print('handled') end) end",
		"handler":        "while true do xpcall(error, spin) end",
		"resume":         "while true do coroutine.resume(coroutine.create(spin)) end",
		"wrap":           "pcall(coroutine.wrap(spin))",
		"metamethod":     "pcall(function() return setmetatable({}, {__index = spin}).x end)",
		"comparison":     "pcall(table.sort, {1, 2, 3}, spin)",
		"pattern":        "pcall(string.find, ('a'):rep(100), ('a*'):rep(30) .. 'b')",
		"short threads":  "local function fork(n) if n > 0 then coroutine.wrap(fork)(n - 1) coroutine.wrap(fork)(n - 1) end end fork(100)",
		"yielding":       "local step = coroutine.wrap(function() while true do coroutine.yield() end end) while true do step() end",
		"Go iterator":    "for _ in os.clock do end",
		"caught by Go":   "while true do swallow(spin) end",
		"Go that loops":  "retry(spin)",
		"between waits":  "while true do untimed(function() end) end",
		"inside of wait": "untimed(spin)",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, vm.Limits{Time: 5 * time.Second, Now: racingClock()})
			s.SetGlobal("swallow", vm.NewFunc("swallow", func(t *vm.Thread) int {
				_, _ = t.PCall(t.Arg(1))
				return 0
			}))
			s.SetGlobal("retry", vm.NewFunc("retry", func(t *vm.Thread) int {
				for {
					_, _ = t.PCall(t.Arg(1))
				}
			}))
			s.SetGlobal("untimed", vm.NewFunc("untimed", func(t *vm.Thread) int {
				t.Untimed(func() { _, _ = t.PCall(t.Arg(1)) })
				return 0
			}))
			err := s.fail(spin+source+" print('survived')", "script timed out")
			if !err.Fatal || !strings.HasPrefix(err.Traceback, "s:") || s.out.Len() > 0 {
				t.Errorf("fatal %v, traceback %q, printed %q", err.Fatal, err.Traceback, s.out.String())
			}
			s.expect("print(pcall(error, 'still usable', 0))", "false\tstill usable")
		})
	}
}

func TestOnlyRunningCountsAgainstTheTimeLimit(t *testing.T) {
	now := time.Unix(1, 0)
	s := newSandbox(t, vm.Limits{Time: 5 * time.Second, Now: func() time.Time { return now }})
	pass := func(t *vm.Thread, d time.Duration) {
		t.Charge(1 << 30)
		now = now.Add(d)
		t.Charge(1 << 30)
	}
	s.SetGlobal("work", vm.NewFunc("work", func(t *vm.Thread) int { pass(t, 2*time.Second); return 0 }))
	s.SetGlobal("store", vm.NewFunc("store", func(t *vm.Thread) int {
		t.Untimed(func() {
			pass(t, time.Hour)
			_, _ = t.PCall(t.Arg(1))
			pass(t, time.Hour)
		})
		return 0
	}))
	s.expect("work() store(work) store(function() end) print('done')", "done")
	_ = s.fail("work() store(work) store(work)", "script timed out")

	thread := s.thread("while true do work() work() coroutine.yield() end")
	for range 3 {
		if _, err := thread.Resume(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	harness.Slow(t, "fills the heap many times")
	runtime.GC()
	s := newSandbox(t, vm.Limits{Memory: 16 << 20})
	for _, source := range []string{
		"local t = {} while true do pcall(function() t[#t + 1] = {} end) end",
		"local s = 'x' while true do s ..= s end",
		"local s = 'x' while true do s = `{s}{s}` end",
		"print(table.unpack(table.create(5000, ('x'):rep(1e6))))",
		"local f while true do local g = f f = function() return g end end",
		"local t = {} while true do local f = coroutine.wrap(coroutine.yield) f() t[#t + 1] = f end",
	} {
		_ = s.fail(source, "not enough memory")
		s.expect("for i = 1, 300 do local garbage = table.create(10000, i) end print('fine')", "fine")
	}
}

func TestAHugeCountIsAnError(t *testing.T) {
	for _, count := range []string{"2^31", "1e10", "2^40", "math.huge"} {
		_ = newSandbox(t, vm.Limits{}).fail("string.rep('x', "+count+")", "resulting string too large")
	}
}

func TestHostMemoryIsExempt(t *testing.T) {
	var cache []byte
	s := newSandbox(t, vm.Limits{Memory: 16 << 20, Exempt: func() int64 { return int64(len(cache)) }})
	cache = make([]byte, 64<<20)
	s.expect("print(#('x'):rep(4e6))", "4000000")
}

func TestRunawayRecursionIsAnError(t *testing.T) {
	harness.Slow(t, "overflows the stack many times")
	s := newSandbox(t, vm.Limits{})
	for _, dive := range []string{
		"return 1 + dive()",
		"return dive(1, ...)",
		"return setmetatable({}, {__index = dive}).x",
		"return setmetatable({}, {__concat = dive}) .. 'x'",
		"return tostring(setmetatable({}, {__tostring = dive}))",
		"for _ in dive do end",
		"error(select(2, pcall(dive)), 0)",
		"table.sort({1, 2}, dive)",
		"string.gsub('a', '.', dive)",
		"coroutine.wrap(dive)()",
	} {
		s.expect("local function dive(...) "+dive+` end
			for _ = 1, 2 do print(xpcall(dive, function(e) return e:match("stack overflow$") or e end)) end`,
			"false\tstack overflow\nfalse\tstack overflow")
	}
	if err := s.fail("local function dive() dive() end dive()", "s:1: stack overflow"); strings.Count(err.Traceback, "\n") != 21 {
		t.Errorf("traceback is not cut to its ends:\n%.2000s", err.Traceback)
	}
}

func TestGoPanicIsAnError(t *testing.T) {
	s := newSandbox(t, vm.Limits{})
	s.SetGlobal("faulty", vm.NewFunc("faulty", func(t *vm.Thread) int { return len(t.Args()[5].String()) }))
	s.expect("print((pcall(faulty)))", "false")
	_ = s.fail("faulty()", "internal error")
}

func TestDeeplyNestedErrorsDoNotWalkTheWholeStack(t *testing.T) {
	s := newSandbox(t, vm.Limits{})
	var tracebacks []string // innermost first
	s.SetGlobal("guard", vm.NewFunc("guard", func(t *vm.Thread) int {
		_, err := t.PCall(t.Arg(1))
		tracebacks = append(tracebacks, err.Traceback)
		return 0
	}))
	s.expect("local n = 0 local function f() n += 1 if n < 500 then guard(f) end error('again') end guard(f)", "")
	if deepest := tracebacks[0]; deepest != strings.Repeat("s:1 function f\n", 10)+"...\n" {
		t.Errorf("500 deep, the traceback is\n%s", deepest)
	}
	if shallow := tracebacks[len(tracebacks)-30]; !strings.Contains(shallow, "(+11 frames)") {
		t.Errorf("30 deep, the traceback is\n%s", shallow)
	}
}
