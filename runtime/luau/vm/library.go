package vm

import (
	"maps"
	"slices"
	"strings"
)

// NewReadOnly returns a frozen table of the given members, as for a standard library.
func NewReadOnly(members map[string]Value) *Table {
	table := NewTable(0, len(members))
	for name, v := range members {
		table.SetField(name, v)
	}
	table.keys() // so that a loop over a table shared by VMs writes nothing
	table.Freeze()
	return table
}

// NewLibrary is NewReadOnly for the host's own API: reading a member that does
// not exist is an error, which suggests the name that was meant.
func NewLibrary(name string, members map[string]Value) Value {
	table, names := NewReadOnly(members), slices.Collect(maps.Keys(members))
	table.SetMetatable(NewReadOnly(map[string]Value{
		"__metatable": String("The metatable is locked"),
		"__index": NewFunc("__index", func(t *Thread) int {
			t.NoMember(name, t.Arg(2), names)
			return 0
		}),
	}))
	return table.Value()
}

// NoMember raises the error for a key that is not among owner's members.
func (t *Thread) NoMember(owner string, key Value, members []string) {
	t.Errorf("'%s' is not a valid member of %s%s", key, owner, DidYouMean(key.String(), members))
}

// DidYouMean returns "; did you mean 'x'?" for the candidate nearest to name, or "" if none is near.
func DidYouMean(name string, candidates []string) string {
	if len(name) > 64 {
		return ""
	}
	best, least := "", len(name)/3+1
	for _, c := range candidates {
		if d := editDistance(strings.ToLower(name), strings.ToLower(c)); d < least || d == least && c < best {
			best, least = c, d
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean '" + best + "'?"
}

// editDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func editDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-2][j-2])
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
