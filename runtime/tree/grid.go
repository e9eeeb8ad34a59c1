package tree

import (
	"iter"
	"math"
)

// A grid finds the parts near a box. Each part is in one cell: the one that holds
// its center, on the finest level whose cells are at least as wide as the part.
// So a part of any size costs the same to move.
type grid struct {
	levels []*level
}

// A level holds the parts of about one size.
type level struct {
	width float64             // of its cells
	reach Vec3                // on each axis, at least that of any part in it
	cells map[cell]*gridEntry // the first in each
}

type cell struct{ x, y, z int64 }

// A gridEntry is a part's position in one grid, and a link in the list of its cell.
type gridEntry struct {
	part       *Instance
	level      *level // nil while the part is in no cell
	cell       cell
	prev, next *gridEntry
}

func (l *level) cellAt(p Vec3) cell {
	return cell{int64(math.Floor(p.X / l.width)), int64(math.Floor(p.Y / l.width)), int64(math.Floor(p.Z / l.width))}
}

func (g *grid) levelFor(b *box) *level {
	for n, width := 0, 4.0; ; n, width = n+1, 4*width {
		if n == len(g.levels) {
			g.levels = append(g.levels, &level{width: width, cells: map[cell]*gridEntry{}})
		}
		if !(width < 2*b.reach.largest()) {
			return g.levels[n]
		}
	}
}

// put indexes a part by its present box, and takes f out of wherever it was.
func (g *grid) put(part *Instance, f *gridEntry) {
	b := &part.shape.box
	l := g.levelFor(b)
	if at := l.cellAt(b.center); f.level != l || f.cell != at {
		f.remove()
		*f = gridEntry{part: part, level: l, cell: at, next: l.cells[at]}
		if f.next != nil {
			f.next.prev = f
		}
		l.cells[at] = f
	}
	l.reach = Vec3{max(l.reach.X, b.reach.X), max(l.reach.Y, b.reach.Y), max(l.reach.Z, b.reach.Z)}
}

// remove takes a part out of its cell, if it is in one.
func (f *gridEntry) remove() {
	switch {
	case f.level == nil:
		return
	case f.prev != nil:
		f.prev.next = f.next
	case f.next != nil:
		f.level.cells[f.cell] = f.next
	default:
		delete(f.level.cells, f.cell)
	}
	if f.next != nil {
		f.next.prev = f.prev
	}
	*f = gridEntry{}
}

// overlapping visits the parts that overlap b. The grid must not change meanwhile.
func (g *grid) overlapping(b *box) iter.Seq[*Instance] {
	return func(yield func(*Instance) bool) {
		visit := func(f *gridEntry) bool {
			for ; f != nil; f = f.next {
				if f.part.shape.box.overlaps(b) && !yield(f.part) {
					return false
				}
			}
			return true
		}
		for _, l := range g.levels {
			if len(l.cells) > 0 && !l.visitNear(b, visit) {
				return
			}
		}
	}
}

// visitNear visits every cell that may hold a part overlapping b, by looking
// them up or by going through the level, whichever is less work.
func (l *level) visitNear(b *box, visit func(first *gridEntry) bool) bool {
	reach := b.reach.Add(l.reach)
	low, high := l.cellAt(b.center.Sub(reach)), l.cellAt(b.center.Add(reach))
	if float64(high.x-low.x+1)*float64(high.y-low.y+1)*float64(high.z-low.z+1) > float64(len(l.cells)) {
		for at, first := range l.cells {
			near := low.x <= at.x && at.x <= high.x && low.y <= at.y && at.y <= high.y && low.z <= at.z && at.z <= high.z
			if near && !visit(first) {
				return false
			}
		}
		return true
	}
	for x := low.x; x <= high.x; x++ {
		for y := low.y; y <= high.y; y++ {
			for z := low.z; z <= high.z; z++ {
				if !visit(l.cells[cell{x, y, z}]) {
					return false
				}
			}
		}
	}
	return true
}
