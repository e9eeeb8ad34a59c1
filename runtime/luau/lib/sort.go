package lib

import "moudserver/runtime/luau/vm"

// A sorter is quicksort on the median of three, which turns to heapsort when it goes badly.
// It compares the pairs that Luau compares, in the same order, so equal items end up as they do there.
type sorter struct {
	t     *vm.Thread
	items []vm.Value
	by    vm.Value // the script's comparison, or nil for "<"
	cost  int      // of one comparison
}

// tableSort sorts a copy, so that nothing a comparison does to the table can upset it.
func tableSort(t *vm.Thread) int {
	table := t.CheckTable(1)
	t.CheckWritable(table)
	count := table.Len()
	s := sorter{t: t, by: t.OptFunction(2), items: copyRange(t, nil, table, 1, count)}
	for _, v := range s.items {
		s.cost = max(s.cost, comparisonCost(v))
	}
	t.NoYield("a sort's comparison", func() { s.quick(0, count-1, count) })
	if table.Len() != count {
		t.Errorf("table modified during sorting")
	}
	t.CheckWritable(table)
	copy(table.Edit(), s.items)
	return 0
}

func (s *sorter) less(i, j int) bool {
	s.t.Charge(s.cost)
	if s.by.IsNil() {
		return s.t.Less(s.items[i], s.items[j])
	}
	return s.t.Call1(s.by, s.items[i], s.items[j]).Truthy()
}

func (s *sorter) swap(i, j int) { s.items[i], s.items[j] = s.items[j], s.items[i] }

// order swaps two items if the later belongs before the earlier, and reports whether it did.
func (s *sorter) order(earlier, later int) bool {
	wrong := s.less(later, earlier)
	if wrong {
		s.swap(earlier, later)
	}
	return wrong
}

// quick sorts from first to last inclusive. The budget shrinks by a quarter with each partition.
func (s *sorter) quick(first, last, budget int) {
	for first < last {
		if budget == 0 {
			s.heap(first, last-first+1)
			return
		}
		s.order(first, last)
		middle := (first + last) / 2
		if middle > first && !s.order(first, middle) {
			s.order(middle, last)
		}
		if last-first < 3 {
			return
		}
		s.swap(middle, last-1)
		split := s.partition(first, last)
		budget = budget/2 + budget/4
		if split-first < last-split {
			s.quick(first, split-1, budget)
			first = split + 1
		} else {
			s.quick(split+1, last, budget)
			last = split - 1
		}
	}
}

// partition moves the item before last to its final place, and returns that.
// The items at first and last stop the scans of any consistent order.
func (s *sorter) partition(first, last int) int {
	const inconsistent = "invalid order function for sorting"
	pivot := last - 1
	for up, down := first+1, pivot-1; ; up, down = up+1, down-1 {
		for ; s.less(up, pivot); up++ {
			if up >= last {
				s.t.Errorf(inconsistent)
			}
		}
		for ; s.less(pivot, down); down-- {
			if down <= first {
				s.t.Errorf(inconsistent)
			}
		}
		if down < up {
			s.swap(pivot, up)
			return up
		}
		s.swap(up, down)
	}
}

func (s *sorter) heap(first, count int) {
	for node := count/2 - 1; node >= 0; node-- {
		s.siftDown(first, count, node)
	}
	for count--; count > 0; count-- {
		s.swap(first, first+count)
		s.siftDown(first, count, 0)
	}
}

// siftDown moves a node down the heap of count items at first, until no child is greater.
func (s *sorter) siftDown(first, count, node int) {
	for {
		greatest := node
		for child := 2*node + 1; child < min(2*node+3, count); child++ {
			if s.less(first+greatest, first+child) {
				greatest = child
			}
		}
		if greatest == node {
			return
		}
		s.swap(first+node, first+greatest)
		node = greatest
	}
}
