package jsontext

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Whatever is written, values that were read earlier stay as they were, a write
// that fails changes nothing, and Diff names exactly what changed.
func TestDraftNeverChangesWhatWasRead(t *testing.T) {
	paths := rapid.SliceOfN(rapid.SampledFrom([]Step{{Key: "a"}, {Key: "b"}, {Key: "1"}, {Index: 1}, {Index: 2}}), 1, 3)
	rapid.Check(t, func(t *rapid.T) {
		d := NewDraft(Map(nil))
		seen := map[Value]string{}
		t.Repeat(map[string]func(*rapid.T){
			"write": func(t *rapid.T) {
				path, v := paths.Draw(t, "path"), Number(float64(rapid.IntRange(1, 9).Draw(t, "n")))
				before := d.root.String()
				if err := d.Set(path, v); err != nil && d.root.String() != before || err == nil && d.root.At(path) != v {
					t.Fatalf("%s became %s, %v", before, d.root, err)
				}
			},
			"remove": func(t *rapid.T) { _ = d.Set(paths.Draw(t, "path"), Value{}) },
			"append": func(t *rapid.T) { _ = d.Insert(paths.Draw(t, "path"), 0, Bool(true)) },
			"copy":   func(t *rapid.T) { _ = d.Set(paths.Draw(t, "to"), d.At(paths.Draw(t, "from"))) },
			"read": func(t *rapid.T) {
				v := d.At(paths.Draw(t, "path")[1:])
				seen[v] = v.String()
			},
		})
		now := d.At(nil)
		for v, text := range seen {
			if v.String() != text {
				t.Fatalf("%s became %s", text, v)
			}
			changes := Diff(v, now)
			if (len(changes) == 0) != (text == now.String()) {
				t.Fatalf("from %s to %s: %v", v, now, changes)
			}
			for _, c := range changes {
				if !Equal(v.At(c.Path), c.Old) || !Equal(now.At(c.Path), c.New) || Equal(c.Old, c.New) {
					t.Fatalf("from %s to %s: %v", v, now, c)
				}
			}
		}
	})
}

func TestDiffFindsTheSmallestParts(t *testing.T) {
	before, _ := Parse([]byte(`{"bag":{},"bank":1,"deep":{"same":[1],"x":1}}`))
	after, _ := Parse([]byte(`{"bag":["a"],"deep":{"same":[1],"x":2},"new":{"y":1}}`))
	want := `[{bag[1] null "a"} {bank 1 null} {deep.x 1 2} {new null {"y":1}}]`
	if got := fmt.Sprint(Diff(before, after)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAWideTableIsEncodedAgainOnceChanged(t *testing.T) {
	d, list := NewDraft(Map(nil)), Path{{Key: "list"}}
	for n := 1; n < wide+3; n++ {
		if err := d.Insert(list, 0, Number(7)); err != nil {
			t.Fatal(err)
		}
		v, want := d.At(nil), `{"list":[`+strings.Repeat("7,", n-1)+"7]}"
		if first, again := v.String(), v.String(); first != want || again != want {
			t.Fatalf("with %d items: %s, then %s", n, first, again)
		}
	}
}
