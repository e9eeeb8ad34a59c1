package runtime

import (
	"fmt"
	"slices"

	"moudserver/internal/jsontext"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
)

// maxDropWarnings is how many values dropped from game.persist one reload names.
const maxDropWarnings = 20

// A tableCopy is a table of game.persist, its copy, and the parent and key by which it was first reached.
type tableCopy struct {
	from, to *vm.Table
	parent   *tableCopy
	key      vm.Value
}

// copyPersist copies game.persist for the next generation, with its shared
// references and cycles. What belongs to the old generation is left out and
// reported to warn. Metatables, which are code, are left out too.
func copyPersist(root *vm.Table, warn func(string)) *vm.Table {
	copies := map[*vm.Table]*vm.Table{root: vm.NewTable(0, 0)}
	queue := []*tableCopy{{from: root, to: copies[root]}}
	copyOf := func(v vm.Value, parent *tableCopy, key vm.Value) vm.Value {
		table, ok := v.Table()
		if !ok {
			return v
		}
		copied := copies[table]
		if copied == nil {
			copied = vm.NewTable(len(table.List()), table.KeyedLen())
			copies[table], queue = copied, append(queue, &tableCopy{table, copied, parent, key})
		}
		return copied.Value()
	}

	dropped := 0
	for ; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		for key, v := range codec.Entries(c.from) {
			if survives(key) && survives(v) {
				c.to.Set(copyOf(key, c, key), copyOf(v, c, key))
			} else if dropped++; dropped <= maxDropWarnings && survives(key) {
				warn(fmt.Sprintf("%s was dropped: a value of type %s cannot outlive a reload", c.path(key), v.TypeName()))
			} else if dropped <= maxDropWarnings {
				warn(fmt.Sprintf("%s was dropped: a key of type %s cannot outlive a reload", c.path(key), key.TypeName()))
			}
		}
	}
	if dropped > maxDropWarnings {
		warn(fmt.Sprintf("%d more values were dropped from game.persist", dropped-maxDropWarnings))
	}
	return copies[root]
}

// survives reports whether v means anything without the generation that made it.
func survives(v vm.Value) bool {
	switch v.Kind() {
	case vm.KindFunction, vm.KindThread:
		return false
	case vm.KindUserdata:
		return slices.Contains([]string{"vector", "buffer", "Vector3", "CFrame", "Quat", "Color", "UDim2"}, v.TypeName())
	}
	return true
}

// path names the entry of c with this key.
func (c *tableCopy) path(key vm.Value) string {
	var path jsontext.Path
	for ; c != nil; c, key = c.parent, c.key {
		step := jsontext.Step{Key: key.String()}
		if n, ok := key.Number(); ok && n == float64(int(n)) {
			step.Index = int(n)
		}
		path = append(path, step)
	}
	path = append(path, jsontext.Step{Key: "persist"}, jsontext.Step{Key: "game"})
	slices.Reverse(path)
	return path.String()
}
