package tree

import (
	"cmp"
	"strconv"

	"moudserver/internal/jsontext"
)

// A Patch brings one audience up to date. Each of its runs holds JSON operations
// with commas between them, as docs/protocol.md describes.
type Patch struct {
	Audience *Audience
	Runs     [][]byte
}

// runSize is about how long a run gets, so that a large patch is not copied as it grows.
const runSize = 64 << 10

// Flush returns what has changed since the last Flush: first the runs that everyone
// is sent, if any, and then the patches of single players. However often an
// instance changed, it appears with its present values alone.
func (t *Tree) Flush() (everyone [][]byte, private []Patch) {
	for _, a := range t.changed {
		a.listed = false
		runs := a.flush()
		switch {
		case len(runs) == 0:
		case a.Private():
			private = append(private, Patch{a, runs})
		default:
			everyone = runs
		}
	}
	t.changed = nil
	t.forgetMentions()
	return everyone, private
}

// Skip keeps the changes to what everyone sees out of the next Flush, for when each
// player is yet to be sent a Snapshot. It reports whether there were any.
func (t *Tree) Skip() bool {
	changed := t.everyone.pending.drain()
	for _, r := range changed {
		r.markSent()
	}
	return len(changed) > 0
}

// flush writes additions and moves from the top down, so that no operation names
// a missing parent or makes a cycle, and removals last, when whatever survives
// has been moved out.
func (a *Audience) flush() (runs [][]byte) {
	pending := a.pending.drain()
	sortBy(pending, (*replica).flushOrder)
	var ops opList
	for _, r := range pending {
		if len(ops) >= runSize {
			runs, ops = append(runs, ops), make(opList, 0, runSize+runSize/8)
		}
		sent, changes := r.sent, r.changes
		r.markSent()
		switch i := r.instance; {
		case i == nil && r.parent.instance == nil: // it goes with its parent
		case i == nil:
			ops = append(ops.begin("del", r.id), ']')
		case !sent:
			ops = ops.add(i)
		default:
			ops = ops.update(i, changes)
		}
	}
	if len(ops) > 0 {
		runs = append(runs, ops)
	}
	return runs
}

// markSent notes that the audience knows the instance as it is now.
func (r *replica) markSent() {
	if i := r.instance; i != nil && r.changes&changedParent != 0 {
		r.parent = cmp.Or(i.parent, i.tree.world).replica
	}
	r.sent, r.changes, r.to = true, 0, 0
}

// flushOrder sorts by depth and then in sibling order, with the retired last, by id.
func (r *replica) flushOrder() uint64 {
	const depthShift = 56
	if i := r.instance; i != nil {
		return uint64(i.depth)<<depthShift | i.order
	}
	return (MaxDepth+1)<<depthShift | uint64(r.id)
}

// Snapshot returns the operations that build what everyone sees, from an empty
// world. Nothing may have changed since the last Flush, and the caller must not
// change the result.
func (t *Tree) Snapshot() []byte {
	ops := make(opList, 0, len(t.snapshot)+len(t.snapshot)/16)
	if set := t.world.notDefault(); set != 0 {
		ops = ops.begin("set", WorldID).properties(t.world, set)
	}
	t.snapshot = ops.addChildren(t.world)
	return t.snapshot
}

// An opList is encoded operations.
type opList []byte

func appendID(dst []byte, id ID) []byte { return strconv.AppendUint(dst, uint64(id), 10) }

// next makes room for another operation.
func (ops opList) next() opList {
	const usualOp = 256
	if len(ops) > 0 {
		return append(grow(ops, usualOp), ',')
	}
	return ops
}

func (ops opList) begin(op string, id ID) opList {
	return appendID(append(append(append(ops.next(), `["`...), op...), `",`...), id)
}

func (ops opList) addChildren(parent *Instance) opList {
	for child := parent.first; child != nil; child = child.next {
		r := child.replica
		if r == nil {
			continue
		}
		from := len(ops) + min(len(ops), 1) // after the comma
		if r.to > 0 {
			ops = append(ops.next(), child.tree.snapshot[r.from:r.to]...)
		} else {
			ops = ops.add(child)
		}
		r.from, r.to = from, len(ops)
		ops = ops.addChildren(child)
	}
	return ops
}

func (ops opList) add(i *Instance) opList {
	ops = appendID(append(ops.begin("add", i.replica.id), ','), i.replica.parent.id)
	ops = append(append(append(ops, `,"`...), i.class.Name...), '"')
	return ops.properties(i, i.notDefault())
}

func (ops opList) update(i *Instance, changed changes) opList {
	r := i.replica
	if changed&changedParent != 0 {
		ops = append(appendID(append(ops.begin("move", r.id), ','), r.parent.id), ']')
	}
	if changed != changedParent {
		ops = ops.begin("set", r.id).properties(i, changed)
	}
	return ops
}

// notDefault returns what a client that knows only i's class must be told.
func (i *Instance) notDefault() (set changes) {
	usual := i.class.Name
	if i == i.tree.world {
		usual = worldName
	}
	if i.name != usual {
		set |= changedName
	}
	if len(i.attributes.list) > 0 {
		set |= changedAttributes
	}
	if len(i.tags) > 0 {
		set |= changedTags
	}
	for slot, v := range i.slots {
		if v != nil {
			set |= changedSlot << slot
		}
	}
	return set
}

// properties ends an operation with an object that holds the chosen properties.
func (ops opList) properties(i *Instance, chosen changes) opList {
	ops = append(ops, ",{"...)
	if chosen&changedName != 0 {
		ops = jsontext.AppendString(ops.key("name"), i.name)
	}
	if chosen >= changedSlot {
		for _, p := range i.class.Properties {
			if p.slot != noSlot && chosen&(changedSlot<<p.slot) != 0 {
				ops = AppendJSON(ops.key(p.Name), i.Get(p), i.Audience())
			}
		}
	}
	if chosen&changedAttributes != 0 {
		ops = append(ops.key("attributes"), '{')
		for _, one := range i.attributes.sorted() {
			ops = AppendJSON(ops.key(one.name), one.value, nil)
		}
		ops = append(ops, '}')
	}
	if chosen&changedTags != 0 {
		ops = append(ops.key("tags"), '[')
		for n, tag := range i.tags {
			if n > 0 {
				ops = append(ops, ',')
			}
			ops = jsontext.AppendString(ops, tag)
		}
		ops = append(ops, ']')
	}
	return append(ops, "}]"...)
}

// key starts a member of an object. The name needs no escapes.
func (ops opList) key(name string) opList {
	if ops[len(ops)-1] != '{' {
		ops = append(ops, ',')
	}
	return append(append(append(ops, '"'), name...), `":`...)
}
