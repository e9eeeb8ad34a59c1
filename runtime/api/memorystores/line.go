package memorystores

import (
	linked "container/list"

	"moudserver/persist/expiring"
	"moudserver/runtime/script"
)

// A line holds the tasks that are reading one queue, oldest first. News of a value
// wakes only the first, and goes on down the line while there may be something
// to take. So a job costs the same however many readers wait.
type line struct {
	env     *script.Env
	topic   string
	readers linked.List
	stop    func()
}

// A reader is one task's place in a line.
type reader struct {
	line   *line
	place  *linked.Element
	turn   *script.Signal
	hinted bool // it was woken since its last read began
}

var lines = script.NewLocal(func(*script.Env) *map[string]*line { return &map[string]*line{} })

func joinLine(env *script.Env, q *expiring.Queue) *reader {
	open := *lines.Of(env)
	l := open[q.Topic()]
	if l == nil {
		l = &line{env: env, topic: q.Topic()}
		l.stop, open[l.topic] = q.Watch(l.wakeFirst), l
	}
	r := &reader{line: l, turn: env.NewSignal("turn")}
	r.place = l.readers.PushBack(r)
	return r
}

// wakeFirst may be called by any goroutine.
func (l *line) wakeFirst() { l.env.Post(func() { wake(l.readers.Front()) }) }

func wake(place *linked.Element) {
	if place != nil {
		r := place.Value.(*reader)
		r.hinted = true
		r.turn.Fire()
	}
}

// pass hands the news to the next reader, who may want fewer values.
func (r *reader) pass() { r.line.env.Post(func() { wake(r.place.Next()) }) }

// leave has the line start over, since values may be left, or be due to come back.
func (r *reader) leave() {
	l := r.line
	if l.readers.Remove(r.place); l.readers.Len() > 0 {
		l.wakeFirst()
		return
	}
	l.stop()
	delete(*lines.Of(l.env), l.topic)
}
