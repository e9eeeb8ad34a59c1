package worldtest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"moudserver/internal/jsontext"
	"moudserver/runtime/luau/vm"
)

const (
	mostDifferences = 20 // that one failure lists
	longestShown    = 200
	deepestCompared = 200
)

// equal is t:equal(got, want, note?).
func equal(t *vm.Thread, _ *run) int {
	c := comparison{t: t, visited: map[[2]*vm.Table]bool{}}
	got, want, note := t.CheckAny(2), t.Arg(3), t.OptString(4, "")
	if c.compare(nil, got, want); len(c.differences) == 0 {
		return 0
	}
	if note != "" {
		note += ": "
	}
	if len(c.visited) == 0 {
		t.Errorf("%s%s", note, c.differences[0])
	}
	if extra := len(c.differences) - mostDifferences; extra > 0 {
		c.differences = append(c.differences[:mostDifferences], fmt.Sprintf("and %d more", extra))
	}
	t.Errorf("%sthe tables differ\n  %s", note, strings.Join(c.differences, "\n  "))
	return 0
}

// A comparison finds where two values differ. Tables are compared by their contents.
type comparison struct {
	t           *vm.Thread
	visited     map[[2]*vm.Table]bool
	differences []string
}

func (c *comparison) compare(path jsontext.Path, got, want vm.Value) {
	c.t.Poll()
	a, gotTable := got.Table()
	b, wantTable := want.Table()
	switch {
	case c.t.Equal(got, want):
	case gotTable && wantTable:
		if len(path) > deepestCompared {
			c.t.Errorf("the tables are more than %d deep", deepestCompared)
		}
		if pair := [2]*vm.Table{a, b}; !c.visited[pair] {
			c.visited[pair] = true
			for _, key := range sortedKeys(a, b) {
				c.compare(below(path, key), a.Get(key), b.Get(key))
			}
		}
	default:
		text := "got " + c.show(got, 2) + ", want " + c.show(want, 2)
		if len(path) > 0 {
			text = path.String() + ": " + text
		}
		c.differences = append(c.differences, text)
	}
}

func below(path jsontext.Path, key vm.Value) jsontext.Path {
	if n, ok := key.Number(); ok && n >= 1 && n == float64(int(n)) {
		return path.Item(int(n))
	}
	return path.Field(key.String())
}

// sortedKeys lists the keys that are in either table: numbers first, then the rest by their text.
func sortedKeys(a, b *vm.Table) (keys []vm.Value) {
	for key := range a.All() {
		keys = append(keys, key)
	}
	for key := range b.All() {
		if a.Get(key).IsNil() {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(x, y vm.Value) int {
		m, _ := x.Number()
		n, _ := y.Number()
		if x.Kind() == vm.KindNumber && y.Kind() == vm.KindNumber {
			return cmp.Compare(m, n)
		}
		return cmp.Or(cmp.Compare(x.Kind(), y.Kind()), strings.Compare(x.String(), y.String()))
	})
	return keys
}

// show writes a value much as a script would, and tables up to depth levels deep.
func (c *comparison) show(v vm.Value, depth int) string {
	table, isTable := v.Table()
	switch text, isString := v.Str(); {
	case isString && len(text) > longestShown:
		return fmt.Sprintf("%q... (%d bytes)", text[:longestShown], len(text))
	case isString:
		return strconv.Quote(text)
	case v.Kind() == vm.KindUserdata:
		return v.TypeName() + "(" + c.t.ToString(v) + ")"
	case !isTable:
		return v.String()
	case depth == 0:
		return "{...}"
	}
	var items []string
	length := 0
	for at, key := range sortedKeys(table, table) {
		if length > longestShown {
			items = append(items, "...")
			break
		}
		item := c.show(table.Get(key), depth-1)
		if key != vm.Int(at+1) {
			item = below(nil, key).String() + " = " + item
		}
		items, length = append(items, item), length+len(item)
	}
	return "{" + strings.Join(items, ", ") + "}"
}
