package vm

import (
	"maps"
	"math/rand/v2"
	"testing"
)

func TestTableMatchesAMap(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		table, model := NewTable(random.IntN(3)*8, 0), map[Value]Value{}
		span, removals := 4<<random.IntN(8), random.IntN(6)
		for step := range 1500 {
			key, v := Int(random.IntN(span)-1), Int(step)
			switch random.IntN(8) {
			case 0, 4, 5:
				key = String(key.String())
			case 1, 2:
				key = Int(table.Len() + 1)
			case 3:
				if key, _, _ = table.Next(Nil); key.IsNil() {
					continue
				}
			}
			if _, isNumber := key.Number(); isNumber && seed%2 == 1 && key != Int(table.Len()+1) && model[key].IsNil() {
				key = String(key.String()) // which lets a small table do without a map
			}
			if model[key] = v; random.IntN(10) < removals {
				delete(model, key)
			}
			table.Set(key, model[key])
			if n := table.Len(); !table.At(n+1).IsNil() || n > 0 && table.At(n).IsNil() || table.Get(key) != model[key] {
				t.Fatalf("seed %d, step %d: length %d is no border, or %v was not stored", seed, step, n, key)
			}
			if step%97 == 0 {
				checkWalks(t, table, model, random)
			}
		}
	}
}

// checkWalks walks table with Next, removing some keys on the way, and then with All.
func checkWalks(t *testing.T, table *Table, model map[Value]Value, random *rand.Rand) {
	t.Helper()
	unseen := maps.Clone(model)
	var kept []Value
	for key, v, ok := table.Next(Nil); !v.IsNil() || !ok; key, v, ok = table.Next(key) {
		if !ok || unseen[key] != v {
			t.Fatalf("Next gave %v = %v, %v; want %v", key, v, ok, unseen[key])
		}
		delete(unseen, key)
		if random.IntN(4) > 0 {
			kept = append(kept, key)
			continue
		}
		table.Set(key, Nil)
		delete(model, key)
		table.Next(Nil) // as a script that asks whether the table is empty yet
	}
	rest := maps.Collect(table.Keyed())
	for i, v := range table.List() {
		if !v.IsNil() {
			rest[Int(i+1)] = v
		}
	}
	if !maps.Equal(rest, model) || !maps.Equal(maps.Collect(table.Clone().All()), model) {
		t.Fatalf("List and Keyed, or a clone, differ from %v", model)
	}
	for key, v := range table.All() {
		if len(kept) == 0 || key != kept[0] || v != model[key] {
			t.Fatalf("All gave %v = %v, where Next went on with %v", key, v, kept)
		}
		kept = kept[1:]
	}
	if len(unseen) > 0 || len(kept) > 0 {
		t.Fatalf("Next missed %v, and All missed %v", unseen, kept)
	}
}

func TestQueueTakesBoundedMemory(t *testing.T) {
	queue := new(Table)
	for tail := 1; tail < 100_000; tail++ {
		queue.SetAt(tail, Int(tail))
		queue.SetAt(tail-10, Nil)
	}
	if list, keyed := queue.List(), queue.KeyedLen(); cap(list)+keyed > 5000 || queue.At(99_995) != Int(99_995) {
		t.Errorf("a queue of 10 has %d slots and %d keys", cap(list), keyed)
	}
}

func TestShortWalksBetweenAdditionsSeldomListTheKeys(t *testing.T) {
	for _, removing := range []bool{false, true} {
		table, listed := new(Table), 0
		var latest *Value
		const steps = 5000
		for i := range steps {
			table.Set(String(Int(i).String()), Int(i))
			table.Append(Int(i))
			if removing && i%2 == 0 {
				table.Set(String(Int(i/2).String()), Nil)
			}
			table.Next(String(Int(i).String()))
			if o := table.order; o != nil && len(o.keys) > 0 && &o.keys[0] != latest {
				latest, listed = &o.keys[0], listed+len(o.keys)
			}
		}
		if listed > 20*steps {
			t.Errorf("removing = %v: %d steps listed %d keys", removing, steps, listed)
		}
	}
}
