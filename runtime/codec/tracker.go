package codec

import (
	"bytes"

	"moudserver/runtime/luau/vm"
)

// A Tracker encodes one table again and again, at a cost that follows what has
// changed. It watches every table inside, and copies the previous text of those
// that nothing wrote to. The zero Tracker is ready to use.
type Tracker struct {
	top     node                // the parent of root's node; it has no table
	root    *vm.Table           // the table that was last loaded or encoded
	text    []byte              // its text at that time
	written map[*vm.Table]*node // tables that were written to since, and so are no longer watched
	current frame               // during a Snapshot, the table being encoded

	checkpoint Checkpoint // the one that is recording, if any
}

// A node remembers where one table lies in the Tracker's text.
type node struct {
	span    // while the table is lazy
	tracker *Tracker
	table   *vm.Table
	parent  *node

	// offset, from the start of the parent's text, and size are valid only while
	// parentVersion equals parent.version.
	offset, size  int32
	parentVersion uint32
	version       uint32 // counts the encodings of the table
	dirty         bool   // the table, or one inside it, may differ from its text
}

// A frame is a table that is being encoded.
type frame struct {
	node  *node
	old   []byte // its previous text
	start int    // of its new text
}

// Load resets the Tracker, and decodes stored text as Decode does. Until a script
// writes to the result, Snapshot reports no change.
func (tr *Tracker) Load(text []byte) (vm.Value, error) {
	tr.reset()
	v, err := decodeStored(text, tr.top.child)
	tr.root, _ = v.Table()
	tr.text = text
	return v, err
}

func (tr *Tracker) reset() {
	tr.top = node{tracker: tr, version: tr.top.version + 1}
	tr.root, tr.written = nil, nil
}

// Dirty reports, in constant time, whether a Snapshot of t could differ from the last.
func (tr *Tracker) Dirty(t *vm.Table) bool { return tr.top.dirty || t != tr.root }

// A Snapshot is the text of a table, without the values that cannot be saved.
type Snapshot struct {
	Text    []byte  // never changed afterwards
	Changed bool    // it differs from the previous Snapshot, or from what was loaded
	Dropped []error // the first few values left out, each a *jsontext.PathError
}

// Snapshot encodes t. It fails only if t is far too large to store.
func (tr *Tracker) Snapshot(t *vm.Table) (Snapshot, error) {
	if !tr.Dirty(t) {
		return Snapshot{Text: tr.text}, nil
	}
	e := encoders.Get().(*encoder)
	pooled := e.text
	defer func() {
		e.text, tr.current = pooled, frame{}
		e.recycle()
	}()
	e.text, e.cache = make([]byte, 0, len(tr.text)+len(tr.text)/64+32), tr
	tr.current = frame{node: &tr.top, old: tr.text}
	tr.top.tracker, tr.top.dirty = tr, false
	tr.top.version++
	if !e.table(t) {
		tr.reset()
		return Snapshot{}, e.errors[0]
	}
	clear(tr.written)

	s := Snapshot{Changed: !bytes.Equal(e.text, tr.text)}
	if s.Changed {
		tr.text = e.text
	}
	s.Text, tr.root = tr.text, t
	for _, err := range e.errors {
		s.Dropped = append(s.Dropped, err)
	}
	return s, nil
}

// appendTable implements tableCache.
func (tr *Tracker) appendTable(e *encoder, t *vm.Table) bool {
	outer := tr.current
	n, old := tr.nodeOf(t, outer)
	start := len(e.text)
	var ok bool
	if n.dirty {
		dropped := e.dropped
		t.Watch(n)
		n.dirty = false
		n.version++
		tr.current = frame{n, old, start}
		ok = e.contents(t)
		tr.current = outer
		if e.dropped > dropped {
			n.markDirty() // so that every Snapshot reports the bad values
		}
	} else {
		ok = e.copyText(old)
	}
	n.offset, n.size, n.parentVersion = int32(start-outer.start), int32(len(e.text)-start), outer.node.version
	return ok
}

// nodeOf returns the node of a table in parent, and its previous text if it had any there.
func (tr *Tracker) nodeOf(t *vm.Table, parent frame) (*node, []byte) {
	n, ok := t.Pending().(*node)
	if !ok {
		if n, ok = t.Watcher().(*node); !ok {
			n = tr.written[t]
		}
	}
	if n != nil && n.parent == parent.node && n.parentVersion == parent.node.version-1 {
		return n, parent.old[n.offset:][:n.size]
	}
	// The table is new in this parent. A table has one watcher, so if it is also
	// elsewhere, the node there misses later writes and must be encoded again.
	if n.markDirty(); n != nil && n.tracker != tr {
		n.tracker.checkpoint.record(t)
	}
	return &node{tracker: tr, table: t, parent: parent.node, dirty: true}, nil
}

// markDirty marks n and the tables around it as changed.
func (n *node) markDirty() {
	for ; n != nil && !n.dirty; n = n.parent {
		n.dirty = true
	}
}

// Changed implements vm.Watcher.
func (n *node) Changed() {
	n.tracker.checkpoint.record(n.table)
	n.markDirty()
	if n.tracker.written == nil {
		n.tracker.written = map[*vm.Table]*node{}
	}
	n.tracker.written[n.table] = n
}

// Fill implements vm.Source.
func (n *node) Fill(t *vm.Table) {
	n.fill(t, false, n.child) // each table needs a node of its own
	n.table, n.text = t, nil
	t.Watch(n)
}

// child is the sourceFunc for the tables inside n.
func (n *node) child(text []byte, offset, _ int) vm.Source {
	return &node{
		span:    span{text: text, frozen: n.frozen},
		tracker: n.tracker, parent: n,
		offset: int32(offset), size: int32(len(text)), parentVersion: n.version,
	}
}
