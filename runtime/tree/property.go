package tree

import (
	"cmp"
	"slices"
)

// Get returns a property of i's class.
func (i *Instance) Get(p *Property) Value {
	switch {
	case p == PropName:
		return String(i.name)
	case p == PropWorldCFrame:
		return i.WorldCFrame()
	case p == PropPosition:
		return i.WorldCFrame().Position
	case i.slots != nil && i.slots[p.slot] != nil:
		return i.slots[p.slot]
	}
	return p.Default
}

// Set changes a property of i's class to a value that p.Accept allows.
func (i *Instance) Set(p *Property, v Value) {
	if i.Destroyed() || v == i.Get(p) {
		return
	}
	switch p {
	case PropName:
		i.rename(string(v.(String)))
	case PropWorldCFrame:
		i.Set(PropCFrame, i.parent.WorldCFrame().Inverse().Mul(v.(CFrame)))
	case PropPosition:
		i.Set(PropCFrame, CFrame{i.parent.WorldCFrame().Inverse().Apply(v.(Vec3)), i.cframe().Rotation})
	case PropCFrame:
		i.setCFrame(v.(CFrame))
	default:
		i.store(p, v)
		if p == PropSize || p == propCanTouch {
			i.tree.space.invalidate(i)
		}
		i.notify(Event{Kind: Changed, Name: p.Name})
	}
}

func (i *Instance) store(p *Property, v Value) {
	if p == i.class.reference {
		if old := i.referent(); old != nil {
			old.referrers.put(i, false)
		}
		if target, ok := v.(*Instance); ok && target.Destroyed() {
			v = nil
		} else if ok {
			target.referrers.put(i, true)
		}
	}
	if i.slots == nil {
		i.slots = make([]Value, i.class.slots)
	}
	if v == p.Default {
		v = nil
	}
	i.slots[p.slot] = unshared(v)
	i.mark(changedSlot << p.slot)
}

// referent returns the instance that i's reference property holds, or nil.
func (i *Instance) referent() *Instance {
	if i.class.reference == nil {
		return nil
	}
	target, _ := i.Get(i.class.reference).(*Instance)
	return target
}

// Flag returns a boolean property.
func (i *Instance) Flag(p *Property) bool { return i.Get(p) == Bool(true) }

// Number returns a number property.
func (i *Instance) Number(p *Property) float64 { return float64(i.Get(p).(Number)) }

func (i *Instance) cframe() CFrame { return i.Get(PropCFrame).(CFrame) }

// WorldCFrame composes the cframes of i and its Spatial ancestors. That of nil is Identity.
func (i *Instance) WorldCFrame() CFrame {
	at := Identity
	for ; i != nil; i = i.parent {
		if i.slots != nil && i.IsA(Spatial) {
			at = i.cframe().Mul(at)
		}
	}
	return at
}

func (i *Instance) setCFrame(at CFrame) {
	shifted := at.Position != i.cframe().Position
	i.store(PropCFrame, at)
	for moved := range i.subtree() {
		i.tree.space.invalidate(moved)
	}
	i.notify(Event{Kind: Changed, Name: PropCFrame.Name})
	if shifted {
		i.notify(Event{Kind: Changed, Name: PropPosition.Name})
	}
}

// Tags returns the tags in the order they were added. The caller must not change them.
func (i *Instance) Tags() []string { return i.tags }

// HasTag reports whether i has a tag.
func (i *Instance) HasTag(tag string) bool { return i.tree.tagged[tag].has(i) }

// AddTag gives i a tag that CheckTag allows, unless i is being destroyed.
func (i *Instance) AddTag(tag string) {
	if i.life == alive && !i.HasTag(tag) {
		i.tags = append(i.tags, tag)
		i.indexTag(tag, true)
		i.notifyTag(tag, true)
	}
}

// RemoveTag takes a tag away, if i has it.
func (i *Instance) RemoveTag(tag string) {
	if at := slices.Index(i.tags, tag); at >= 0 {
		i.tags = slices.Delete(i.tags, at, at+1)
		i.indexTag(tag, false)
		i.notifyTag(tag, false)
	}
}

func (i *Instance) indexTag(tag string, has bool) {
	members := i.tree.tagged[tag]
	members.put(i, has)
	i.tree.tagged[tag] = members
	if len(members) == 0 {
		delete(i.tree.tagged, tag)
	}
	i.mark(changedTags)
}

func (i *Instance) notifyTag(tag string, added bool) {
	if i.tree.OnTag != nil {
		i.tree.OnTag(i, tag, added)
	}
}

// Shown reports whether a widget is drawn for those who are sent it: it is in an
// active container, inside a ScreenGui or a SurfaceGui on a part that they see,
// and nothing from there up is invisible or disabled.
func (i *Instance) Shown() (shown bool) {
	for at := i; at != nil; at = at.parent {
		if !at.active || at.IsA(guiObject) && !at.Flag(propVisible) || at.IsA(guiLayer) && !at.Flag(propEnabled) {
			return false
		}
		if at.class == SurfaceGui {
			part := cmp.Or(at.referent(), at.parent)
			if !part.IsA(Part) || !part.active || !part.VisibleTo(at.Audience()) {
				return false
			}
		}
		shown = shown || at.IsA(guiLayer)
	}
	return shown
}
