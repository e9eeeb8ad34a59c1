//go:build unix

package fleet

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
)

// startingCoins is the template's, in testdata/ledger.
const startingCoins = 100

type request struct{ op, key, other, id string }

type answer struct {
	OK              bool
	Reason, Message string
	Load            int     // the session's loadCount
	Log             []entry // as the server had it
	Coins, Count    int
	Value           string
}

// An entry is one change in a save's log.
type entry struct {
	ID          string
	Coins, Load int // Load is 0 for an edit
}

// A call is a request and what came of it. One that is not OK may or may not have taken effect.
type call struct {
	request
	answer
	server         string
	sent, answered int64
}

// A ledger is what the clients have been told.
type ledger struct {
	began time.Time
	mu    sync.Mutex
	calls []call
}

func (l *ledger) now() int64 { return int64(time.Since(l.began)) }

func (l *ledger) record(c call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.Reason != "not held" {
		l.calls = append(l.calls, c)
	}
}

// succeeded reports whether any request of a kind has. Callers may be recording meanwhile.
func (l *ledger) succeeded(op string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.calls, func(c call) bool { return c.op == op && c.OK })
}

func (l *ledger) of(ops ...string) []call {
	return slices.DeleteFunc(slices.Clone(l.calls), func(c call) bool { return !slices.Contains(ops, c.op) })
}

func (l *ledger) keys(ops ...string) []string {
	keys := map[string]bool{}
	for _, c := range l.of(ops...) {
		keys[c.key] = true
	}
	return slices.Sorted(maps.Keys(keys))
}

type findings []string

func (f *findings) require(ok bool, format string, args ...any) {
	if !ok && len(*f) < 20 {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

// violations lists each promise that the stored saves, or the answers themselves, break.
func (l *ledger) violations(stored map[string]answer) findings {
	var f findings
	booked := map[[2]string]bool{} // by key and id
	minted, total := 0, 0
	for key, save := range stored {
		lastLoad := 0
		for _, e := range save.Log {
			f.require(!booked[[2]string{key, e.ID}], "applied twice: %s in %s", e.ID, key)
			f.require(e.Load == 0 || e.Load >= lastLoad, "two writers: load %d of %s wrote after load %d", e.Load, key, lastLoad)
			booked[[2]string{key, e.ID}], lastLoad = true, max(lastLoad, e.Load)
			if !strings.HasPrefix(e.ID, "trade") {
				minted++
			}
		}
		total += save.Coins - startingCoins
	}
	f.require(total == minted, "coins not conserved: %d were minted, and the saves gained %d", minted, total)

	holders := map[string]string{}
	for _, c := range l.calls {
		final, here := stored[c.key].Log, booked[[2]string{c.key, c.id}]
		f.require(len(c.Log) <= len(final) && slices.Equal(c.Log, final[:len(c.Log)]),
			"history rewritten: %s on %s saw a log of %s that is no prefix of the last", c.id, c.server, c.key)
		switch c.op {
		case "load", "rush", "session":
			turn := fmt.Sprintf("load %d of %s", c.Load, c.key)
			if c.OK {
				f.require(holders[turn] == "", "two writers: %s and %s both had %s", holders[turn], c.id, turn)
				holders[turn] = c.id
			}
		case "trade":
			f.require(here == booked[[2]string{c.other, c.id}], "half a trade: %s between %s and %s", c.id, c.key, c.other)
			fallthrough
		case "save", "release", "grant", "edit", "mail":
			f.require(here || !c.OK, "acknowledged and lost: %s of %s on %s", c.id, c.key, c.server)
		}
	}
	l.checkCounters(&f)
	l.checkRegisters(&f)
	return f
}

func (l *ledger) checkCounters(f *findings) {
	for _, key := range l.keys("increment") {
		seen, tried := map[int]bool{}, 0
		for _, c := range l.of("increment") {
			if c.key != key {
				continue
			}
			if tried++; c.OK {
				f.require(!seen[c.Count], "acknowledged and lost: %s reached %d twice", key, c.Count)
				seen[c.Count] = true
			}
		}
		for count := range seen {
			f.require(count <= tried, "applied twice: %s reached %d in %d increments", key, count, tried)
		}
	}
}

// register is a value that `update` swaps and `get` reads.
var register = porcupine.Model{
	Init: func() any { return "" },
	Step: func(state, input, _ any) (bool, any) {
		c := input.(call)
		if c.op == "read" {
			return c.Value == state, state
		}
		return !c.OK || c.Value == state, c.id
	},
}

func (l *ledger) checkRegisters(f *findings) {
	calls, seen := l.of("swap", "read"), map[string]bool{}
	for _, c := range calls {
		seen[c.Value] = true
	}
	histories := map[string][]porcupine.Operation{}
	for _, c := range calls {
		operation := porcupine.Operation{Input: c, Call: c.sent, Return: c.answered}
		if !c.OK {
			operation.Return = math.MaxInt64
		}
		// A failed swap whose value nobody saw explains nothing.
		if c.OK || c.op == "swap" && seen[c.id] {
			histories[c.key] = append(histories[c.key], operation)
		}
	}
	for key, history := range histories {
		verdict := porcupine.CheckOperationsTimeout(register, history, time.Minute)
		f.require(verdict == porcupine.Ok, "not linearizable: the %d calls on %s are %s", len(history), key, verdict)
	}
}

func TestTheLedgerFindsEachViolation(t *testing.T) {
	ok := func(op, id string, a answer) call {
		a.OK = true
		return call{request: request{op, "k", "other", id}, answer: a, sent: 1, answered: 2}
	}
	save := func(coins int, log ...entry) map[string]answer {
		return map[string]answer{"k": {Coins: startingCoins + coins, Log: log}}
	}
	for _, c := range []struct {
		want   string
		stored map[string]answer
		calls  []call
	}{
		{"applied twice", save(2, entry{"a", 1, 1}, entry{"a", 1, 1}), nil},
		{"two writers", save(2, entry{"a", 1, 2}, entry{"b", 1, 1}), nil},
		{"two writers", save(0), []call{ok("load", "a", answer{Load: 1}), ok("load", "b", answer{Load: 1})}},
		{"coins not conserved", save(2, entry{"a", 1, 1}), nil},
		{"history rewritten", save(1, entry{"a", 1, 1}), []call{ok("load", "b", answer{Log: []entry{{"c", 1, 1}}})}},
		{"half a trade", save(0, entry{"trade1", 0, 1}), []call{ok("trade", "trade1", answer{})}},
		{"acknowledged and lost", save(0), []call{ok("mail", "a", answer{})}},
		{"acknowledged and lost", nil, []call{ok("increment", "a", answer{Count: 1}), ok("increment", "b", answer{Count: 1})}},
		{"applied twice", nil, []call{ok("increment", "a", answer{Count: 2})}},
		{"not linearizable", nil, []call{ok("swap", "a", answer{}), ok("swap", "b", answer{})}},
	} {
		if got := (&ledger{calls: c.calls}).violations(c.stored); len(got) != 1 || !strings.HasPrefix(got[0], c.want) {
			t.Errorf("found %q, want %q", got, c.want)
		}
	}
}
