package tree

import (
	"cmp"
	"maps"
	"slices"
)

// A set of instances. The zero set is empty.
type set map[*Instance]struct{}

// put adds or removes an instance.
func (s *set) put(i *Instance, member bool) {
	if !member {
		delete(*s, i)
		return
	}
	if *s == nil {
		*s = set{}
	}
	(*s)[i] = struct{}{}
}

func (s set) has(i *Instance) bool {
	_, ok := s[i]
	return ok
}

// sorted returns the members, oldest first.
func (s set) sorted() []*Instance {
	if len(s) == 0 {
		return nil
	}
	members := slices.AppendSeq(make([]*Instance, 0, len(s)), maps.Keys(s))
	sortBy(members, (*Instance).creationOrder)
	return members
}

// A dirtySet holds what has changed since the last tick. Each member stores its
// own index, so none is hashed, and none can be in two such sets.
type dirtySet[T dirtyMember] []T

type dirtyMember interface {
	// dirtyIndex points to the member's index plus 1, or to 0.
	dirtyIndex() *int32
}

// put adds or removes a member.
func (b *dirtySet[T]) put(item T, member bool) {
	switch index := item.dirtyIndex(); {
	case member && *index == 0:
		*b = append(grow(*b, 1), item)
		*index = int32(len(*b))
	case !member && *index != 0:
		last := len(*b) - 1
		(*b)[*index-1] = (*b)[last]
		*(*b)[last].dirtyIndex() = *index
		*b, *index = slices.Delete(*b, last, last+1), 0
	}
}

// drain empties the set, and returns its members.
func (b *dirtySet[T]) drain() []T {
	members := *b
	*b = nil
	for _, item := range members {
		*item.dirtyIndex() = 0
	}
	return members
}

// sortBy orders items by ascending rank. It calls rank once for each, since
// in a long list each call is a cache miss.
func sortBy[T any](items []T, rank func(T) uint64) {
	if len(items) < 2 {
		return
	}
	type ranked struct {
		rank uint64
		from int
	}
	order, inOrder := make([]ranked, len(items)), true
	for at, item := range items {
		order[at] = ranked{rank(item), at}
		inOrder = inOrder && (at == 0 || order[at-1].rank <= order[at].rank)
	}
	if inOrder {
		return
	}
	slices.SortFunc(order, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	unsorted := slices.Clone(items)
	for at, item := range order {
		items[at] = unsorted[item.from]
	}
}

// grow returns list with room for n more. It doubles, where append would grow
// a long list by a quarter, and so copy all of it five times over.
func grow[S ~[]T, T any](list S, n int) S {
	if cap(list)-len(list) >= n {
		return list
	}
	return slices.Grow(list, max(n, len(list)))
}
