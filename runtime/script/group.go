package script

import "slices"

// A Group is a set of tasks, such as the handlers of one player's events. It
// lets their owner hold the next event back until they have got far enough.
type Group struct {
	// OnProgress, if set, is called from an event of its own after a task of the group
	// that had waited waits again or ends.
	OnProgress func()

	storeCalls int
	parked     []*Task // started directly by InGroup
}

// InGroup calls fn, and puts the tasks that it starts in group.
func (s *Scheduler) InGroup(group *Group, fn func()) {
	outer, outerDepth := s.group, s.groupDepth
	s.group, s.groupDepth = group, s.depth
	fn()
	s.group, s.groupDepth = outer, outerDepth
}

// InStoreCall reports whether one of the group's tasks, or a task that they started,
// waits in Call. On a lone server only a slow call does.
func (g *Group) InStoreCall() bool { return g.storeCalls > 0 }

// Unfinished returns how many of the tasks that InGroup started directly have yet to end.
func (g *Group) Unfinished() int {
	g.parked = slices.DeleteFunc(g.parked, (*Task).Done)
	return len(g.parked)
}

func (g *Group) add(task *Task) {
	if len(g.parked) == cap(g.parked) {
		g.parked = slices.Grow(g.parked, g.Unfinished())
	}
	g.parked = append(g.parked, task)
}

func (k *Task) progressed() {
	if k.group != nil && k.group.OnProgress != nil {
		k.scheduler.Loop.soon(k.group.OnProgress)
	}
}
