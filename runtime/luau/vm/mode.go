package vm

// mode holds the flags that a read or a write of a table must check. Every write
// goes through this package. go-lua reads tables itself, so a lazy one shows it dispatch.
type mode uint8

const (
	frozen mode = 1 << iota
	lazy
	watched
)

// Freeze makes t read-only to scripts. It neither fills a lazy table nor ends a watch.
func (t *Table) Freeze() { t.mode |= frozen }

// Frozen reports whether t is read-only to scripts.
func (t *Table) Frozen() bool { return t.mode&frozen != 0 }

// A Source makes the contents of a lazy table.
type Source interface {
	// Fill is called at most once, with the empty table, which may be Frozen
	// already. It may Watch the table once it has filled it.
	Fill(*Table)
}

// NewLazyTable returns a table that src fills when it is first read or written.
func NewLazyTable(src Source) *Table {
	return &Table{tableHead: tableHead{metaTable: dispatch}, mode: lazy, hook: src}
}

// Pending returns the Source of a lazy table that is still untouched, or else nil.
func (t *Table) Pending() Source {
	if t.mode&lazy == 0 {
		return nil
	}
	return t.hook.(Source)
}

// A Watcher learns of the first write to a table.
type Watcher interface {
	// Changed is called just before the write, when the watch has ended.
	Changed()
}

// Watch has the next write to t, of any kind, reported to w in place of any
// earlier watcher. A nil w ends the watch. It fills a lazy table.
func (t *Table) Watch(w Watcher) {
	t.beforeRead()
	t.mode &^= watched
	if t.hook = w; w != nil {
		t.mode |= watched
	}
}

// Watcher returns what is watching t, or nil.
func (t *Table) Watcher() Watcher {
	if t.mode&watched == 0 {
		return nil
	}
	return t.hook.(Watcher)
}

// beforeRead fills a lazy table. It must precede every read of t's contents.
func (t *Table) beforeRead() {
	if t.mode&lazy != 0 {
		t.fill()
	}
}

// beforeWrite fills a lazy table and notifies its watcher. It must precede every change to t.
func (t *Table) beforeWrite() {
	if t.mode&(lazy|watched) != 0 {
		t.notify()
	}
}

func (t *Table) fill() {
	src := t.hook.(Source)
	t.mode, t.hook, t.metaTable = t.mode&^lazy, nil, nil
	src.Fill(t)
}

func (t *Table) notify() {
	t.beforeRead()
	if w := t.Watcher(); w != nil {
		t.Watch(nil)
		w.Changed()
	}
}
