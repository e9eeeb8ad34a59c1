package tree

import (
	"cmp"
	"slices"
)

// An idIndex finds the replica that has an id. Ids only grow, so it is a sorted list.
type idIndex struct {
	replicas []*replica
	retired  int // how many of them have no instance
}

// add takes a replica whose id is the highest so far.
func (d *idIndex) add(r *replica) { d.replicas = append(grow(d.replicas, 1), r) }

// retire detaches a replica from its instance. Retired replicas are removed in batches.
func (d *idIndex) retire(r *replica) {
	r.instance.replica, r.instance = nil, nil
	if d.retired++; d.retired > len(d.replicas)/2 {
		d.replicas = slices.DeleteFunc(d.replicas, func(r *replica) bool { return r.instance == nil })
		d.retired = 0
	}
}

// find returns nil for an id that is not in use.
func (d *idIndex) find(id ID) *replica {
	at, found := slices.BinarySearchFunc(d.replicas, id, func(r *replica, id ID) int { return cmp.Compare(r.id, id) })
	if !found || d.replicas[at].instance == nil {
		return nil
	}
	return d.replicas[at]
}
