package codec

import (
	"bytes"

	"moudserver/runtime/luau/vm"
)

// A Tracker encodes one table again and again, at a cost that follows what has
// changed. It watches every table inside, and copies the previous text of those
// that nothing wrote to. The zero Tracker is ready to use.
type Tracker struct {
	top     node                // stands in as the parent of the outermost table
	root    *vm.Table           // that text is of
	text    []byte              // the latest encoding
	written map[*vm.Table]*node // tables whose watch has ended since then

	checkpoint Checkpoint // that is growing, if any
}

// A node remembers where one table lies in the Tracker's text.
type node struct {
	span    // while the table is lazy
	tracker *Tracker
	table   *vm.Table
	parent  *node

	// offset, from the start of the parent's text, and size hold only as long as
	// placed equals parent.encodings.
	offset, size int32
	placed       uint32
	encodings    uint32
	dirty        bool // the table, or one inside it, may differ from its text
}

// A place is a table that is being encoded.
type place struct {
	node  *node
	old   []byte // its previous text
	start int    // of its new text
}

// Load forgets the past, and decodes stored text as Decode does. Until a script
// writes to the result, Snapshot reports no change.
func (tr *Tracker) Load(text []byte) (vm.Value, error) {
	tr.forget()
	v, err := decodeStored(text, tr.top.nest)
	tr.root, _ = v.Table()
	tr.text = text
	return v, err
}

func (tr *Tracker) forget() {
	tr.top = node{tracker: tr, encodings: tr.top.encodings + 1}
	tr.root, tr.written = nil, nil
}

// Dirty reports, at no cost, whether a Snapshot of t could differ from the last.
func (tr *Tracker) Dirty(t *vm.Table) bool { return tr.top.dirty || t != tr.root }

// A Snapshot is the text of a table, without the values that cannot be saved.
type Snapshot struct {
	Text    []byte  // never changed afterwards
	Changed bool    // it differs from the previous Snapshot, or from what was loaded
	Dropped []error // the first few values left out, each a *value.PathError
}

// Snapshot encodes t. It fails only if t is far too large to store.
func (tr *Tracker) Snapshot(t *vm.Table) (Snapshot, error) {
	if !tr.Dirty(t) {
		return Snapshot{Text: tr.text}, nil
	}
	e := encoders.Get().(*encoder)
	pooled := e.text
	defer func() {
		e.text, e.parent = pooled, place{}
		e.recycle()
	}()
	e.text, e.tracker, e.parent = make([]byte, 0, len(tr.text)+len(tr.text)/64+32), tr, place{node: &tr.top, old: tr.text}
	tr.top.tracker, tr.top.dirty = tr, false
	tr.top.encodings++
	if !e.table(t) {
		tr.forget()
		return Snapshot{}, e.faults[0]
	}
	clear(tr.written)

	s := Snapshot{Changed: !bytes.Equal(e.text, tr.text)}
	if s.Changed {
		tr.text = e.text
	}
	s.Text, tr.root = tr.text, t
	for _, fault := range e.faults {
		s.Dropped = append(s.Dropped, fault)
	}
	return s, nil
}

// tracked appends a table for a Tracker.
func (e *encoder) tracked(t *vm.Table) bool {
	outer := e.parent
	n, old := e.tracker.nodeOf(t, outer)
	start := len(e.text)
	var ok bool
	if n.dirty {
		dropped := e.dropped
		t.Watch(n)
		n.dirty = false
		n.encodings++
		e.parent = place{n, old, start}
		ok = e.contents(t)
		e.parent = outer
		if e.dropped > dropped {
			n.soil() // so that every Snapshot reports them
		}
	} else {
		ok = e.copyText(old)
	}
	n.offset, n.size, n.placed = int32(start-outer.start), int32(len(e.text)-start), outer.node.encodings
	return ok
}

// nodeOf returns the node of a table in parent, and its previous text if it had any there.
func (tr *Tracker) nodeOf(t *vm.Table, parent place) (*node, []byte) {
	n, ok := t.Pending().(*node)
	if !ok {
		if n, ok = t.Watcher().(*node); !ok {
			n = tr.written[t]
		}
	}
	if n != nil && n.parent == parent.node && n.placed == parent.node.encodings-1 {
		return n, parent.old[n.offset:][:n.size]
	}
	// The table is new here. If it is also somewhere else, that place loses its
	// watch, and so has to look at the table again every time.
	if n.soil(); n != nil && n.tracker != tr {
		n.tracker.checkpoint.note(t)
	}
	return &node{tracker: tr, table: t, parent: parent.node, dirty: true}, nil
}

// soil marks n and the tables around it as changed.
func (n *node) soil() {
	for ; n != nil && !n.dirty; n = n.parent {
		n.dirty = true
	}
}

// Changed implements vm.Watcher.
func (n *node) Changed() {
	n.tracker.checkpoint.note(n.table)
	n.soil()
	if n.tracker.written == nil {
		n.tracker.written = map[*vm.Table]*node{}
	}
	n.tracker.written[n.table] = n
}

// Fill implements vm.Source.
func (n *node) Fill(t *vm.Table) {
	n.fill(t, false, n.nest) // each table needs a node of its own
	n.table, n.text = t, nil
	t.Watch(n)
}

func (n *node) nest(text []byte, offset, _ int) vm.Source {
	return &node{
		span:    span{text: text, frozen: n.frozen},
		tracker: n.tracker, parent: n,
		offset: int32(offset), size: int32(len(text)), placed: n.encodings,
	}
}
