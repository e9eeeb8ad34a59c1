package codec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"moudserver/runtime/luau/vm"
)

func table(pairs ...any) *vm.Table {
	t := vm.NewTable(0, 0)
	for i := 0; i < len(pairs); i += 2 {
		t.Set(of(pairs[i]), of(pairs[i+1]))
	}
	return t
}

func of(x any) vm.Value {
	switch x := x.(type) {
	case int:
		return vm.Int(x)
	case float64:
		return vm.Number(x)
	case string:
		return vm.String(x)
	case bool:
		return vm.Bool(x)
	case *vm.Table:
		return x.Value()
	}
	return x.(vm.Value)
}

var function = vm.NewFunc("f", func(*vm.Thread) int { return 0 })

func nested(depth int, inner vm.Value) vm.Value {
	for range depth {
		inner = table("a", inner).Value()
	}
	return inner
}

func TestEncode(t *testing.T) {
	cycle := table()
	cycle.SetField("in", table(1, cycle).Value())
	doubling := table(1, strings.Repeat("x", 1000))
	for range 30 {
		doubling = table(1, doubling, 2, doubling)
	}
	deep, _ := Decode([]byte(`[[[1]]]`))
	rows, _ := Decode([]byte(`[{"a":[1]},{"a":2}]`))
	looked, _ := rows.Table()
	looked.Len()
	for _, c := range []struct {
		value any
		want  string
	}{
		{table(), `{}`},
		{table(1, "a", 2, false), `["a",false]`},
		{table("b", 1.5, "a", table(1, 1)), `{"a":[1],"b":1.5}`},
		{table(1, "a", 3, "c", -0.5, 0), `{"-0.5":0,"1":"a","3":"c"}`},
		{table(1, "a", "n", 1), `{"1":"a","n":1}`},
		{table(123456789012345678.0, 1), `{"123456789012345680":1}`},
		{table("inventory", table(1, 1, 2, table("onUse", function))), "inventory[2].onUse is a function"},
		{table("a b", math.NaN()), `["a b"] is NaN`},
		{math.Inf(1), "the value is infinite"},
		{table("x", table(1, 1, "1", 2)), `x has both 1 and "1" as keys`},
		{table(true, 1), "the value has a boolean as a key"},
		{cycle, "in[1] is a table that contains itself"},
		{nested(32, of(1)), strings.Repeat(`{"a":`, 32) + "1"},
		{nested(33, of(1)), strings.Repeat("a.", 31) + "a is nested more than 32"},
		{nested(30, deep), strings.Repeat("a.", 29) + "a[1][1] is nested more than 32"},
		{nested(29, rows), strings.Repeat(`{"a":`, 29) + `[{"a":[1]},{"a":2}]`},
		{nested(30, rows), strings.Repeat("a.", 29) + "a[1].a is nested more than 32"},
		{nested(31, table(1, table("a", 1)).Value()), strings.Repeat("a.", 30) + "a[1] is nested more than 32"},
		{table(1, table("b", 1, "a", 2), 2, table("a", 3, "b", 4), 3, table("c", 5, "a", 6), 4, 7), `[{"a":2,"b":1},{"a":3,"b":4},{"a":6,"c":5},7]`},
		{table(1, table("a", 1, "b", 2), 2, table("a", 1, "b", 2, "a", vm.Nil), 3, table("a", 1, "a", vm.Nil)), `[{"a":1,"b":2},{"b":2},{}]`},
		{table(1, table("a", 1), 2, table("a", 1, 1, 2)), `[{"a":1},{"1":2,"a":1}]`},
		{table(1, table("a", 1), 2, table("a", math.NaN())), "[2].a is NaN"},
		{table(1, 1, "a", 1, "a", vm.Nil), `[1]`},
		{table("big", doubling), "big[1][1]"},
	} {
		text, err := Encode(of(c.value))
		if err != nil {
			text = []byte(err.Error())
		}
		if !strings.HasPrefix(string(text), c.want) {
			t.Errorf("got %.200s, want %s", text, c.want)
		}
	}
}

func TestDecodeTakesKeysInAnyOrder(t *testing.T) {
	var many []string
	for i := range 2 * vm.MaxFields {
		many = append(many, fmt.Sprintf(`"k%02d":%d`, i, i))
	}
	wide := "{" + strings.Join(many, ",") + "}"
	for text, want := range map[string]string{
		`[{"a":1,"b":2},{"b":3,"a":4},{"a":5,"a":6},{"a":null,"b":7},{ "a" : 8 },{"ab":9}]`: `[{"a":1,"b":2},{"a":4,"b":3},{"a":6},{"b":7},{"a":8},{"ab":9}]`,
		`[{"a":1,"b":2,"c":3},{"c":1,"b":2,"c":4},{"\u0061":1,"a":2}]`:                      `[{"a":1,"b":2,"c":3},{"b":2,"c":4},{"a":2}]`,
		"[" + wide + "," + wide + "]":                                                       "[" + wide + "," + wide + "]",
		wide:                                                                                wide,
	} {
		v, _ := Decode([]byte(text))
		looked, _ := v.Table()
		looked.Len()
		if got, err := Encode(v); string(got) != want {
			t.Errorf("%s came back as %s: %v", text, got, err)
		}
	}
}

func TestForeignTextIsNeverCopied(t *testing.T) {
	v, err := DecodeForeign([]byte("\ufeff" + `{"b": {"y": 1, "x": 2, "y": null}, "a": [{"l": [1, null, 3.0, null]}]}`))
	if got, _ := Encode(v); string(got) != `{"a":[{"l":{"1":1,"3":3}}],"b":{"x":2}}` {
		t.Errorf("got %s: %v", got, err)
	}
}

func TestAListThatWasOnlyPassedOnKeepsItsNulls(t *testing.T) {
	const want = `{"a":[1,null,3],"b":2}`
	decoded, _ := DecodeForeign([]byte(`{"b": 2.0, "a": [1, null, 3]} `))
	plain, err := ToPlain(decoded)
	if plain.String() != want {
		t.Errorf("ToPlain gave %s: %v", plain, err)
	}
	for _, v := range []vm.Value{decoded, FromPlain(plain)} {
		if got, err := EncodeForeign(v); string(got) != want {
			t.Errorf("EncodeForeign gave %s: %v", got, err)
		}
	}
}

func randomValue(r *rand.Rand, depth int) vm.Value {
	text := func() string {
		b := make([]byte, r.IntN(6))
		for i := range b {
			b[i] = "ab\"\\{]\x00\n\xff\xc3\xa9\xed\xb2\x80"[r.IntN(14)]
		}
		return string(b)
	}
	switch kind := r.IntN(6); {
	case kind == 0:
		return vm.Bool(r.IntN(2) == 0)
	case kind == 1:
		return vm.String(text())
	case kind == 2 || depth == 0:
		return vm.Number(math.Float64frombits(r.Uint64() &^ (1 << 52)))
	default:
		t := table()
		for i := range r.IntN(2 + 20>>(4-depth)) {
			if kind == 3 {
				t.SetAt(i+1, randomValue(r, depth-1))
			} else {
				t.SetField(text(), randomValue(r, depth-1))
			}
		}
		return t.Value()
	}
}

func equal(a, b vm.Value) bool {
	ta, ok := a.Table()
	tb, _ := b.Table()
	if !ok || tb == nil {
		return a == b
	}
	for _, pair := range [][2]*vm.Table{{ta, tb}, {tb, ta}} {
		for k, v := range pair[0].All() {
			if !equal(v, pair[1].Get(k)) {
				return false
			}
		}
	}
	return true
}

func TestValuesComeBackEqual(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		v := randomValue(r, 4)
		text, err := Encode(v)
		if err != nil {
			t.Fatal(err)
		}
		plain, _ := ToPlain(v)
		if back, err := Decode(text); err != nil || !equal(v, back) || !equal(v, FromPlain(plain)) {
			t.Fatalf("%s came back different: %v", text, err)
		}
	}
}

// descend returns a table inside t, looking into as few others as it can.
func descend(r *rand.Rand, t *vm.Table) *vm.Table {
	for r.IntN(3) > 0 {
		inner, ok := t.Get(randomKey(r)).Table()
		if !ok {
			break
		}
		t = inner
	}
	return t
}

func randomKey(r *rand.Rand) vm.Value { return of([]any{"a", "b", 1, 2}[r.IntN(4)]) }

// The same random writes go to tracked tables and to plain twins. Tables are
// moved, shared between trackers, made into cycles and given bad values.
func TestSnapshotsMatchAFreshEncoding(t *testing.T) {
	const start = `{"a":[{"a":[1,2],"b":{}},{"b":{"a":3}}],"b":{"a":{"a":{}},"b":[[1],[2]]}}`
	for seed := range uint64(400) {
		var trackers [2]Tracker
		var tracked, twins [2]*vm.Table
		var last [2]string
		for i := range trackers {
			v, _ := trackers[i].Load([]byte(start))
			twin, _ := Decode([]byte(start))
			tracked[i], _ = v.Table()
			twins[i], _ = twin.Table()
			last[i] = start
		}
		for step := range uint64(40) {
			for _, roots := range [][2]*vm.Table{tracked, twins} {
				r := rand.New(rand.NewPCG(seed, step))
				target := descend(r, roots[r.IntN(2)])
				choices := []vm.Value{vm.Nil, vm.Int(r.IntN(9)), function, table("a", table()).Value(), descend(r, roots[r.IntN(2)]).Value()}
				target.Set(randomKey(r), choices[r.IntN(len(choices))])
			}
			i := int(seed+step*step/3) % 4
			if i >= len(trackers) {
				continue
			}
			got, err := trackers[i].Snapshot(tracked[i])
			want, _ := new(Tracker).Snapshot(twins[i])
			if err != nil || string(got.Text) != string(want.Text) || got.Changed != (last[i] != string(want.Text)) || fmt.Sprint(got.Dropped) != fmt.Sprint(want.Dropped) {
				t.Fatalf("seed %d step %d: got %s %v %v %v, want %s %v", seed, step, got.Text, got.Changed, got.Dropped, err, want.Text, want.Dropped)
			}
			last[i] = string(got.Text)
		}
	}
}

func TestSnapshotTouchesOnlyWhatChanged(t *testing.T) {
	var tr Tracker
	v, _ := tr.Load([]byte(`{"coins":1,"items":[{"id":1},{"id":2}],"log":[1]}`))
	data, _ := v.Table()
	items, _ := data.Field("items").Table()
	first, _ := items.At(1).Table()
	second, _ := items.At(2).Table()
	if first.Field("id"); tr.Dirty(data) {
		t.Fatal("reading made it dirty")
	}
	first.SetField("use", function)
	data.SetField("coins", vm.Int(2))
	s, _ := tr.Snapshot(data)
	if got, want := fmt.Sprintf("%s %v", s.Text, s.Dropped), `{"coins":2,"items":[{"id":1},{"id":2}],"log":[1]} [items[1].use is a function, which cannot be saved]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if second.Pending() == nil {
		t.Error("an untouched table was decoded")
	}

	first.SetField("use", vm.String(strings.Repeat("x", maxText)))
	if _, err := tr.Snapshot(data); err == nil || !strings.HasPrefix(err.Error(), "items[1].use makes the value too large") {
		t.Errorf("got %v, want the path of the large field", err)
	}
	first.SetField("use", vm.Nil)
	if s, err := tr.Snapshot(data); err != nil || s.Changed || tr.Dirty(data) {
		t.Errorf("after the repair: %s, changed %v, %v", s.Text, s.Changed, err)
	}
}

func TestFreezeReachesTablesThatAreNotDecodedYet(t *testing.T) {
	text := []byte(`{"a":{"a":{"a":{}}}}`)
	decoded, _ := Decode(text)
	loaded, _ := new(Tracker).Load(text)
	plain, _ := ToPlain(decoded)
	shallow := table("a", nested(2, table().Value()))
	shallow.Freeze()
	for i, v := range []vm.Value{decoded, loaded, FromPlain(plain), shallow.Value()} {
		depth := 0
		for inner, ok := Freeze(v).Table(); ok && inner.Frozen(); inner, ok = inner.Field("a").Table() {
			depth++
		}
		if depth != 4 {
			t.Errorf("value %d is frozen %d deep, want 4", i, depth)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{`{"a":[1,null,{"b":"\udcff"}],"a":null}`, ` [ [ ] , -0 , 1e308 ] `, `{"a":[}`, `"\ud83d"`, `null`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		v, err := Decode(text)
		if err != nil || v.IsNil() {
			return
		}
		copied, err := Encode(v)
		back, _ := Decode(copied)
		if err != nil || !equal(v, back) {
			t.Fatalf("%q came back as %q: %v", text, copied, err)
		}
	})
}

func profile(items int) *vm.Table {
	list := table()
	for i := range items {
		list.Append(table("id", fmt.Sprint("item", i), "count", i, "level", i%7).Value())
	}
	return table("coins", 1200, "name", "Ada", "level", 7, "settings", table("music", true, "volume", 0.5), "items", list)
}

func TestEncodingLeavesATrackersWatchAlone(t *testing.T) {
	var tr Tracker
	v, _ := tr.Load([]byte(`{"item":{"n":1}}`))
	for range 3 {
		_, _ = Encode(v)
	}
	data, _ := v.Table()
	item, _ := data.Field("item").Table()
	item.SetField("n", vm.Int(2))
	if snapshot, _ := tr.Snapshot(data); string(snapshot.Text) != `{"item":{"n":2}}` {
		t.Errorf("the tracker has %s", snapshot.Text)
	}
}

func BenchmarkEncode(b *testing.B) {
	data := profile(25).Value()
	for b.Loop() {
		_, _ = Encode(data)
	}
}

func BenchmarkDecode(b *testing.B) {
	text, _ := Encode(profile(25).Value())
	for _, field := range []string{"settings", "items"} {
		b.Run(field, func(b *testing.B) {
			for b.Loop() {
				v, _ := Decode(text)
				data, _ := v.Table()
				inner, _ := data.Field(field).Table()
				inner.Len()
			}
		})
	}
}

func BenchmarkSnapshotOfAMegabyte(b *testing.B) {
	var tr Tracker
	data := profile(26000)
	items, _ := data.Field("items").Table()
	_, _ = tr.Snapshot(data)
	for i := 0; b.Loop(); i++ {
		item, _ := items.At(i%26000 + 1).Table()
		item.SetField("count", vm.Int(-i))
		_, _ = tr.Snapshot(data)
	}
}
