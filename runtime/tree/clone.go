package tree

import (
	"fmt"
	"slices"
)

// Clone copies i and its descendants into parent. References within the subtree
// point to the copies.
func (i *Instance) Clone(parent *Instance) (*Instance, error) {
	if i.isRoot() {
		return nil, fmt.Errorf("%s cannot be cloned", i.name)
	}
	if err := parent.canHold(i); err != nil {
		return nil, err
	}
	c := cloner{targets: map[*Instance]*Instance{}}
	root := c.copy(i, nil)
	for _, referrer := range c.referrers {
		target := referrer.referent()
		if copied := c.targets[target]; copied != nil {
			target = copied
		}
		referrer.slots[referrer.class.reference.slot] = target
		target.referrers.put(referrer, true)
	}
	root.insert(parent)
	for _, tagged := range c.tagged {
		for _, tag := range slices.Clone(tagged.tags) {
			tagged.notifyTag(tag, true)
		}
	}
	return root, nil
}

// A cloner copies a subtree, and notes the copies that need more work once it is whole.
type cloner struct {
	targets   map[*Instance]*Instance // the copy of each original that something refers to
	referrers []*Instance
	tagged    []*Instance
}

// copy returns a draft of original's subtree, under parent unless that is nil.
func (c *cloner) copy(original, parent *Instance) *Instance {
	i := original.tree.Draft(original.class, original.name)
	i.slots, i.attributes, i.tags = slices.Clone(original.slots), original.attributes.clone(), slices.Clone(original.tags)
	for slot, v := range i.slots {
		if v != nil {
			i.slots[slot] = unshared(v)
		}
	}
	if len(original.referrers) > 0 {
		c.targets[original] = i
	}
	if i.referent() != nil {
		c.referrers = append(c.referrers, i)
	}
	if len(i.tags) > 0 {
		c.tagged = append(c.tagged, i)
	}
	for _, tag := range i.tags {
		i.indexTag(tag, true)
	}
	if parent != nil {
		i.link(parent)
	}
	for child := original.first; child != nil; child = child.next {
		c.copy(child, i)
	}
	return i
}
