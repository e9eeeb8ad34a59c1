package memorystores

import (
	linked "container/list"

	"moudserver/persist/expiring"
	"moudserver/runtime/script"
)

// A waitList holds the tasks that are reading one queue, oldest first. A new value
// wakes only the first, which wakes the next while there may be something to take.
// So a value costs the same however many readers wait.
type waitList struct {
	env     *script.Env
	topic   string
	readers linked.List
	stop    func()
}

// A reader is one task in a waitList.
type reader struct {
	list    *waitList
	element *linked.Element
	signal  *script.Signal
	woken   bool // it was woken since its last read began
}

var waitLists = script.NewLocal(func(*script.Env) *map[string]*waitList { return &map[string]*waitList{} })

func joinWaitList(env *script.Env, q *expiring.Queue) *reader {
	open := *waitLists.Of(env)
	l := open[q.Topic()]
	if l == nil {
		l = &waitList{env: env, topic: q.Topic()}
		l.stop, open[l.topic] = q.Watch(l.wakeFirst), l
	}
	r := &reader{list: l, signal: env.NewSignal("turn")}
	r.element = l.readers.PushBack(r)
	return r
}

// wakeFirst may be called by any goroutine.
func (l *waitList) wakeFirst() { l.env.Post(func() { wake(l.readers.Front()) }) }

func wake(element *linked.Element) {
	if element != nil {
		r := element.Value.(*reader)
		r.woken = true
		r.signal.Fire()
	}
}

// wakeNext wakes the next reader, which may want fewer values.
func (r *reader) wakeNext() { r.list.env.Post(func() { wake(r.element.Next()) }) }

// leave removes the reader and wakes the first, since values may be left, or be due to come back.
func (r *reader) leave() {
	l := r.list
	if l.readers.Remove(r.element); l.readers.Len() > 0 {
		l.wakeFirst()
		return
	}
	l.stop()
	delete(*waitLists.Of(l.env), l.topic)
}
