package luau_test

import (
	"testing"

	"moudserver/runtime/luau/vm"
)

type profile struct{ fills, changes int }

func (p *profile) Changed() { p.changes++ }

func (p *profile) Fill(t *vm.Table) {
	p.fills++
	t.AdoptList([]vm.Value{vm.Int(3), vm.Int(1)})
	t.AdoptFields([]vm.Field{{Name: vm.NewName("coins"), Value: vm.Int(5)}, {Name: vm.NewName("__index"), Value: t.Value()}})
	t.Watch(p)
}

func TestLazyAndWatchedTablesActAsPlainOnes(t *testing.T) {
	s := newSandbox(t, vm.Limits{})
	for _, c := range []struct {
		source, want   string
		fills, changes int
	}{
		{"print(type(t), t == t, t == {}, getmetatable(t), table.isfrozen(t))", "table\ttrue\tfalse\tnil\tfalse", 0, 0},
		{"print(t.coins, t.none)", "5\tnil", 1, 0},
		{"print(#t)", "2", 1, 0},
		{"print(rawget(t, 1))", "3", 1, 0},
		{"print(next(t))", "1\t3", 1, 0},
		{"local n = 0 for _ in t do n += 1 end print(n)", "4", 1, 0},
		{"for i, v in ipairs(t) do print(v) end", "3\n1", 1, 0},
		{"print(setmetatable({}, t).coins)", "5", 1, 0},
		{"print(setmetatable({}, {__index = t}).coins)", "5", 1, 0},
		{"local c = table.clone(t) c.coins = 6 print(c.coins, t.coins)", "6\t5", 1, 0},
		{"print(pcall(function() return t + 1 end))", "false\ts:1: attempt to perform arithmetic (add) on table and number", 0, 0},
		{"t.coins = 6 t.gems = 1 print(t.coins, t[1])", "6\t3", 1, 1},
		{"t[3] = 6 print(#t)", "3", 1, 1},
		{"for k in t do t[k] = nil end print(next(t))", "nil", 1, 1},
		{"rawset(t, 'coins', nil) print(t.coins)", "nil", 1, 1},
		{"table.insert(t, 9) print(t[3])", "9", 1, 1},
		{"print(table.remove(t, 1))", "3", 1, 1},
		{"table.sort(t) print(t[1])", "1", 1, 1},
		{"table.move({7}, 1, 1, 1, t) print(t[1])", "7", 1, 1},
		{"table.clear(t) print(#t)", "0", 1, 1},
		{"setmetatable(t, {}) print(t.coins)", "5", 1, 1},
		{"setmetatable({}, {__newindex = t}).coins = 1 print(t.coins)", "1", 1, 1},
		{"table.freeze(t) print(pcall(function() t.coins = 1 end)) print(t.coins)", "false\ts:1: attempt to modify a readonly table\n5", 1, 0},
	} {
		var p profile
		table := vm.NewLazyTable(&p)
		s.expect("local t = ... "+c.source, c.want, table.Value())
		if p.fills != c.fills || p.changes != c.changes {
			t.Errorf("%s: %d fills and %d changes, want %d and %d", c.source, p.fills, p.changes, c.fills, c.changes)
		}
		if (table.Pending() != nil) != (p.fills == 0) || (table.Watcher() != nil) != (p.fills > p.changes) {
			t.Errorf("%s: pending %v, watcher %v", c.source, table.Pending(), table.Watcher())
		}
	}
}

// Luau leaves next undefined once a key has been added, so testdata cannot hold this.
func TestNextTakesAKeyThatWasRemovedBeforeATableGrew(t *testing.T) {
	newSandbox(t, vm.Limits{}).expect(`local function drop(t) t.a = nil end
		local t = {a = 1}
		drop({a = 1})
		drop(t)
		t[true] = 2
		print(next(t, "a"))`, "true\t2")
}

func TestClassesAndLibraries(t *testing.T) {
	type purse struct{ coins int }
	class := vm.NewClass[*purse]("Purse").
		Method("deposit", func(t *vm.Thread, p *purse) int { p.coins += t.CheckInt(2); return 0 }).
		Field("coins", func(_ *vm.Thread, p *purse) vm.Value { return vm.Int(p.coins) })
	s := newSandbox(t, vm.Limits{})
	s.SetGlobal("purse", class.New(new(purse)))
	s.SetGlobal("bank", vm.NewLibrary("bank", map[string]vm.Value{"rate": vm.Int(2)}))
	s.expect("purse:deposit(bank.rate) print(purse.coins, type(purse), typeof(purse))", "2\tuserdata\tPurse")
	for source, want := range map[string]string{
		"purse:depoist(1)":  "s:1: 'depoist' is not a valid member of Purse; did you mean 'deposit'?",
		"purse.Coins = 1":   "s:1: 'Coins' is not a valid member of Purse; did you mean 'coins'?",
		"purse.coins = 1":   "s:1: Purse.coins is read-only",
		"purse.deposit(1)":  "s:1: expected ':' not '.' calling member function deposit of Purse",
		"purse:deposit({})": "s:1: invalid argument #2 to 'deposit' (number expected, got table)",
		"print(purse + 1)":  "s:1: attempt to perform arithmetic (add) on Purse and number",
		"print(bank.rat)":   "s:1: 'rat' is not a valid member of bank; did you mean 'rate'?",
		"bank.rate = 3":     "s:1: attempt to modify a readonly table",
	} {
		_ = s.fail(source, want)
	}
}

func TestAssignedGlobalsBelongToOneScript(t *testing.T) {
	s := newSandbox(t, vm.Limits{})
	s.expect("print(math.floor(1.5)) math = {floor = function() return 'mine' end} score = 1 _G.shared = 2 print(math.floor(), score)", "1\nmine\t1")
	s.expect("print(math.floor(1.5), score, _G.shared)", "1\tnil\t2")
}
