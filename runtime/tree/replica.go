package tree

import "errors"

// An ID names an instance to clients. An instance has one only while someone is
// sent it, and gets a new one whenever its audience changes. None is used twice.
type ID uint64

// WorldID is the id of every tree's world.
const WorldID ID = 1

// An Audience is those who are sent a part of the tree: everyone, or one player.
type Audience struct {
	gui     *Instance          // a player's root; nil for everyone
	pending dirtySet[*replica] // the changes that it has yet to be sent
	listed  bool               // in Tree.changed
}

// A replica is an instance as its audience knows it.
type replica struct {
	id        ID
	instance  *Instance // nil once its id is retired
	audience  *Audience
	sent      bool
	mentioned bool     // in Tree.mentions
	index     int32    // for Audience.pending
	parent    *replica // as last sent
	changes   changes  // since then
	from, to  int      // where the last Snapshot has its addition; to is 0 if that is out of date
}

func (r *replica) dirtyIndex() *int32 { return &r.index }

// changes has a bit for each thing about an instance that clients are sent.
type changes uint64

const (
	changedParent changes = 1 << iota
	changedName
	changedAttributes
	changedTags
	changedSlot // and the bits above it, one for each slot
)

// NewAudience returns a player's own audience, whose gui no one else is sent.
func (t *Tree) NewAudience() *Audience {
	a := &Audience{gui: t.Draft(PlayerGui, PlayerGui.Name)}
	a.gui.active, a.gui.depth, a.gui.order = true, 1, t.nextOrder()
	a.gui.setAudience(a)
	return a
}

// Gui returns the root of what only this player is sent.
func (a *Audience) Gui() *Instance { return a.gui }

// Close destroys the player's gui.
func (a *Audience) Close() { a.gui.destroy() }

// Private reports whether the audience is one player.
func (a *Audience) Private() bool { return a != nil && a.gui != nil }

// Audience returns those who are sent i, or nil if no one is.
func (i *Instance) Audience() *Audience {
	if i.replica == nil {
		return nil
	}
	return i.replica.audience
}

// VisibleTo reports whether a player is sent i. A nil viewer sees what everyone does.
func (i *Instance) VisibleTo(viewer *Audience) bool {
	return i.replica != nil && (i.replica.audience == viewer || !i.replica.audience.Private())
}

// ID returns the id that clients know i by, or 0.
func (i *Instance) ID() ID {
	if i.replica == nil {
		return 0
	}
	return i.replica.id
}

// Unsent reports whether i's audience will first be sent it in the next Flush.
func (i *Instance) Unsent() bool { return i.replica != nil && !i.replica.sent }

// LastID returns the highest id given out so far.
func (t *Tree) LastID() ID { return t.lastID }

// ErrForged is returned by Lookup for an id that the viewer was never sent.
var ErrForged = errors.New("an instance that was never sent to this player")

// Lookup returns the instance that a client means. It returns nil and no error
// for an id that is no longer in use, which an honest client may still send.
func (t *Tree) Lookup(id ID, viewer *Audience) (*Instance, error) {
	r := t.replicas.find(id)
	switch {
	case id == 0 || id > t.lastID:
		return nil, ErrForged
	case r == nil:
		return nil, nil
	case !r.sent || !r.instance.VisibleTo(viewer):
		return nil, ErrForged
	}
	return r.instance, nil
}

// Pending reports whether the next Flush has something for a player.
func (t *Tree) Pending(viewer *Audience) bool {
	return len(t.everyone.pending) > 0 || viewer != nil && len(viewer.pending) > 0
}

// mark notes a change that i's audience must be sent.
func (i *Instance) mark(what changes) {
	if r := i.replica; r != nil {
		if r.changes == 0 {
			i.tree.enqueue(r)
		}
		r.changes |= what
	}
}

func (t *Tree) enqueue(r *replica) {
	a := r.audience
	if !a.listed {
		a.listed = true
		t.changed = append(t.changed, a)
		t.notifyChange()
	}
	a.pending.put(r, true)
}

func (i *Instance) setAudience(audience *Audience) {
	if audience == i.Audience() {
		return
	}
	t := i.tree
	if old := i.replica; old != nil {
		t.replicas.retire(old)
		if old.sent {
			t.enqueue(old)
		} else {
			old.audience.pending.put(old, false)
		}
	}
	if audience != nil {
		t.lastID++
		i.replica = &replica{id: t.lastID, instance: i, audience: audience}
		t.replicas.add(i.replica)
		i.mark(changedParent)
	}
	for referrer := range i.referrers {
		referrer.mark(changedSlot << referrer.class.reference.slot)
	}
}
