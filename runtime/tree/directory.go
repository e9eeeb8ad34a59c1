package tree

import (
	"cmp"
	"slices"
)

// A directory finds the replica that has an id. Ids only grow, so it is a sorted list.
type directory struct {
	replicas []*replica
	lost     int // how many of them have no instance
}

// add takes a replica whose id is the highest so far.
func (d *directory) add(r *replica) { d.replicas = append(roomy(d.replicas, 1), r) }

// lose parts a replica from its instance.
func (d *directory) lose(r *replica) {
	r.instance.replica, r.instance = nil, nil
	if d.lost++; d.lost > len(d.replicas)/2 {
		d.replicas = slices.DeleteFunc(d.replicas, func(r *replica) bool { return r.instance == nil })
		d.lost = 0
	}
}

// find returns nil for an id that is not in use.
func (d *directory) find(id ID) *replica {
	at, found := slices.BinarySearchFunc(d.replicas, id, func(r *replica, id ID) int { return cmp.Compare(r.id, id) })
	if !found || d.replicas[at].instance == nil {
		return nil
	}
	return d.replicas[at]
}
