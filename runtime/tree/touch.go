package tree

import (
	"cmp"
	"slices"
)

// skin is how near a body must come to touch something, so that it touches the
// floor it stands on and the wall that stopped it.
const skin = 0.02

// MaxContacts is how many pairs of parts may be touching at once. In a pile of parts
// that all listen, pairs grow quadratically, where no script limit applies.
const MaxContacts = 250_000

// A space knows where the parts are. It looks only at those that have moved, and
// only at pairs in which someone listens, so a crowd on one spot costs nothing.
type space struct {
	moved     dirtySet[*Instance] // the parts whose entry in the grids is out of date
	scenery   grid                // the active parts outside bodies
	bodies    grid                // and inside them
	listeners grid                // those of both whose touches are wanted
	listened  bool                // whether any ever were
	touches   []touch
	contacts  int    // the pairs that are touching
	pass      uint64 // counts the calls of updateContacts
}

// A shape is a part as the space last saw it.
type shape struct {
	box           box
	body          *Instance // the Character that it belongs to
	listens       bool
	touching      []contact
	seen          uint64    // the latest pass that found this part already in contact
	entry         gridEntry // in the scenery or the bodies
	listenerEntry gridEntry // in the listeners
}

// A contact is one side of an overlap.
type contact struct {
	other *Instance
	back  int // where the other's shape has this part
}

// drop takes out one side of an overlap.
func (sh *shape) drop(at int) {
	last := len(sh.touching) - 1
	if moved := sh.touching[last]; at != last {
		sh.touching[at], moved.other.shape.touching[moved.back].back = moved, at
	}
	sh.touching = slices.Delete(sh.touching, last, last+1)
}

// A touch is the start or end of an overlap.
type touch struct {
	kind        EventKind
	part, other *Instance
}

// invalidate notes that i, if it is a part, may have moved, changed size, come or gone.
func (s *space) invalidate(i *Instance) {
	if i.IsA(Part) {
		s.moved.put(i, i.active || i.shape != nil)
		if s.listened {
			i.tree.notifyChange()
		}
	}
}

// ListenForTouches has a part's Watcher notified of Touched and TouchEnded.
func (i *Instance) ListenForTouches() {
	if i.shape == nil {
		i.shape = &shape{}
	}
	i.shape.listens, i.tree.space.listened = true, true
	i.tree.space.invalidate(i)
}

// TouchesPending reports whether FireTouches has work to do.
func (t *Tree) TouchesPending() bool {
	return t.space.listened && len(t.space.moved) > 0 || len(t.space.touches) > 0
}

// AtContactLimit reports whether MaxContacts has been reached, so that no more touches begin.
func (t *Tree) AtContactLimit() bool { return t.space.contacts >= MaxContacts }

// FireTouches tells watchers which overlaps have started and ended since the last call.
func (t *Tree) FireTouches() {
	if !t.TouchesPending() {
		return
	}
	t.space.update()
	touches := t.space.touches
	t.space.touches = nil
	for _, c := range touches {
		c.part.notifyTouch(c.kind, c.other)
		c.other.notifyTouch(c.kind, c.part)
	}
}

func (i *Instance) notifyTouch(kind EventKind, other *Instance) {
	if !i.Destroyed() && !other.Destroyed() {
		i.notify(Event{Kind: kind, Subject: other})
	}
}

// update brings the grids up to date, and records the touches that result.
func (s *space) update() {
	if len(s.moved) == 0 {
		return
	}
	moved := s.moved.drain()
	sortBy(moved, (*Instance).creationOrder)
	for _, part := range moved {
		s.reindex(part)
	}
	for _, part := range moved {
		s.updateContacts(part)
	}
}

func (s *space) reindex(part *Instance) {
	if part.shape == nil {
		part.shape = &shape{}
	}
	sh := part.shape
	size := part.Get(PropSize).(Vec3)
	if sh.body = part.Nearest(Character); sh.body != nil {
		size = size.Add(Vec3{2 * skin, 2 * skin, 2 * skin})
	}
	sh.box = newBox(part.WorldCFrame(), size)
	if !part.active {
		sh.entry.remove()
		sh.listenerEntry.remove()
		return
	}
	if sh.body != nil {
		s.bodies.put(part, &sh.entry)
	} else {
		s.scenery.put(part, &sh.entry)
	}
	if sh.listens {
		s.listeners.put(part, &sh.listenerEntry)
	}
}

// updateContacts ends the contacts that a moved part has lost, and begins its new ones.
func (s *space) updateContacts(part *Instance) {
	sh := part.shape
	start := len(s.touches)
	s.pass++
	for at, c := range slices.Backward(sh.touching) {
		if part.mayTouch(c.other) && sh.box.overlaps(&c.other.shape.box) {
			c.other.shape.seen = s.pass
		} else {
			s.endTouch(part, at)
		}
	}
	s.sortTouches(start)
	if !part.active || !part.Flag(propCanTouch) {
		return
	}
	defer s.sortTouches(len(s.touches))
	grids := []*grid{&s.listeners}
	if sh.listens {
		grids = []*grid{&s.scenery, &s.bodies}
	}
	for _, g := range grids {
		for other := range g.overlapping(&sh.box) {
			if s.contacts >= MaxContacts {
				return
			}
			if other.shape.seen != s.pass && part.mayTouch(other) {
				s.beginTouch(part, other)
			}
		}
	}
}

// mayTouch reports whether two parts that the space knows touch when they overlap.
func (i *Instance) mayTouch(other *Instance) bool {
	return i != other && i.active && other.active && i.Flag(propCanTouch) && other.Flag(propCanTouch) &&
		(i.shape.body == nil || i.shape.body != other.shape.body)
}

func (s *space) beginTouch(part, other *Instance) {
	mine, theirs := &part.shape.touching, &other.shape.touching
	*mine = append(*mine, contact{other, len(*theirs)})
	*theirs = append(*theirs, contact{part, len(*mine) - 1})
	s.touches = append(grow(s.touches, 1), touch{Touched, part, other})
	s.contacts++
}

// endTouch ends the overlap that is at an index of part's contacts.
func (s *space) endTouch(part *Instance, at int) {
	c := part.shape.touching[at]
	part.shape.drop(at)
	c.other.shape.drop(c.back)
	s.touches = append(grow(s.touches, 1), touch{TouchEnded, part, c.other})
	s.contacts--
}

// sortTouches gives the touches from start on, which are one part's, a deterministic order.
func (s *space) sortTouches(start int) {
	slices.SortFunc(s.touches[start:], func(a, b touch) int { return cmp.Compare(a.other.created, b.other.created) })
}
