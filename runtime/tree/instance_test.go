package tree

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFindAmongManyChildrenThatChange(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	word := func() string { return fmt.Sprint(random.IntN(40)) }
	tr := New(0)
	folders := []*Instance{add(t, tr.world, "Folder"), add(t, tr.world, "Folder")}
	indexed := 0
	for range 20_000 {
		folder := folders[random.IntN(2)]
		children := slices.Collect(folder.Children())
		switch step := random.IntN(1000); {
		case step < 300 || len(children) == 0:
			add(t, folder, "Folder").Set(PropName, String(word()))
		case step < 450:
			children[random.IntN(len(children))].Set(PropName, String(word()))
		case step < 600:
			_ = children[random.IntN(len(children))].SetParent(folders[random.IntN(2)])
		case step < 750:
			_ = children[random.IntN(len(children))].Destroy()
		case step < 752:
			folder.ClearChildren()
		default:
			if checkIndexes(t, folder, word()); folder.byName != nil {
				indexed++
			}
		}
	}
	if indexed < 1000 {
		t.Fatalf("only %d searches used an index", indexed)
	}
}

func TestAttributesMatchAMap(t *testing.T) {
	for _, names := range []int{fewAttributes / 2, fewAttributes + 2, 10 * fewAttributes} {
		random := rand.New(rand.NewPCG(5, 6))
		i, want := add(t, New(0).world, "Folder"), map[string]Value{}
		for n := range 2000 {
			name := fmt.Sprint("a", random.IntN(names))
			if n%100 == 0 {
				original := i
				i, _ = original.Clone(i.parent)
				_ = original.SetAttribute(name, Bool(true))
			}
			if got := i.Attribute(name); got != want[name] {
				t.Fatalf("%s is %v, want %v", name, got, want[name])
			}
			if want[name] = Number(n); random.IntN(3) == 0 {
				delete(want, name)
			}
			_ = i.SetAttribute(name, want[name])
			if got, want := i.AttributeNames(), slices.Sorted(maps.Keys(want)); !slices.Equal(got, want) {
				t.Fatalf("the names are %v, want %v", got, want)
			}
		}
	}
}
