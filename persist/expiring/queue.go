package expiring

import (
	"cmp"
	"context"
	"encoding/hex"
	"strconv"
	"time"

	"moudserver/internal/jsontext"
	"moudserver/persist"
	"moudserver/persist/backend"
)

// A Queue hands out values by priority, and then in the order they were added.
// A value that was read is hidden, and comes back unless its reader removes it in time.
type Queue struct {
	db        *persist.DB
	peers     peers
	invisible time.Duration

	ready  backend.Space // values by their position in the queue
	hidden backend.Space // values by the id of their read, then their position
	leases backend.Space // a row for each read, which expires when its values come back
}

// idSize is the length of a read's id: when its values come back, and a random
// part, both in hexadecimal. So hidden values are in the order they are due.
const idSize = 32

// OpenQueue returns the queue with this name, as seen by a reader who has
// invisible to remove what it reads.
func OpenQueue(db *persist.DB, name string, invisible time.Duration) (*Queue, error) {
	q := &Queue{db, peersOf(db), invisible, space("queue", name), space("queue.hidden", name), space("queue.leases", name)}
	return q, cmp.Or(checkName(name), checkLifetime("the time that a value stays hidden", invisible))
}

// Add puts a value in the queue. A higher priority is read first.
func (q *Queue) Add(ctx context.Context, json []byte, lifetime time.Duration, priority float64) error {
	if err := cmp.Or(checkValue(json), checkExpiry(lifetime), checkFinite("a priority", priority)); err != nil {
		return err
	}
	now := q.db.Now()
	position := appendUnique(appendSortable(nil, -priority), uniqueTime(now))
	// The row says when it expires, since its lifetime has to follow it when it is hidden.
	stored := strconv.AppendInt([]byte{'['}, now.Add(lifetime).UnixMicro(), 10)
	stored = append(append(append(stored, ','), json...), ']')
	if err := commit(ctx, q.db, put(q.ready.Ref(string(position)), backend.AnyRev, stored, lifetime)); err != nil {
		return err
	}
	q.peers.run(func(ctx context.Context) {
		_ = q.db.Backend().Notify(ctx, backend.Notice{Topic: q.ready.Name}) // a reader that misses it looks again anyway
	})
	return nil
}

// Topic identifies the queue. It is the same for every Queue of one name.
func (q *Queue) Topic() string { return q.ready.Name }

// Watch calls fn, which must not block, when a value may have been added.
func (q *Queue) Watch(fn func()) (stop func()) {
	return q.db.Backend().Follow(func(notice backend.Notice) {
		if notice.Topic == q.ready.Name || notice.Topic == "" {
			fn()
		}
	})
}

// unpack returns the value in a row, and how long it has left.
func (q *Queue) unpack(row backend.Row) (json []byte, left time.Duration, err error) {
	in := jsontext.NewScanner(row.Value)
	in.Enter()
	in.More()
	left = time.UnixMicro(int64(in.Number())).Sub(q.db.Now())
	in.More()
	json = in.Skip()
	return json, left, in.Err()
}

// A Batch is the result of a Read.
type Batch struct {
	Values [][]byte
	ID     string // for Remove, if there are Values

	Short bool // there are none, only because the queue holds too few

	// Retry, if there are none, is how soon a read could find some without
	// a call from Watch. It is 0 if none could.
	Retry time.Duration
}

// Read hides and returns up to count values, or if all is set, that many or none. It does not wait.
func (q *Queue) Read(ctx context.Context, count int, all bool) (batch Batch, err error) {
	if err := checkCount(count, MaxRead); err != nil {
		return batch, err
	}
	retry, err := q.requeueExpired(ctx)
	if err != nil {
		return batch, err
	}
	if poll := q.peers.poll; poll > 0 {
		retry = min(cmp.Or(retry, poll), poll)
	}
	err = q.change(ctx, func(ctx context.Context) ([]backend.Write, error) {
		batch = Batch{Retry: retry}
		rows, err := q.db.Backend().Scan(ctx, q.ready, backend.Span{Limit: count})
		batch.Short = all && 0 < len(rows) && len(rows) < count
		if err != nil || len(rows) == 0 || batch.Short {
			return nil, err
		}
		batch.ID = hex.EncodeToString(appendUnique(nil, uint64(q.db.Now().Add(q.invisible).UnixNano())))
		writes := []backend.Write{put(q.leases.Ref(batch.ID), backend.AnyRev, []byte("true"), q.invisible)}
		for _, row := range rows {
			json, left, err := q.unpack(row)
			if err != nil {
				return nil, err
			}
			batch.Values = append(batch.Values, json)
			writes = append(writes, remove(q.ready.Ref(row.Key), row.Rev),
				put(q.hidden.Ref(batch.ID+row.Key), backend.AnyRev, row.Value, max(left, time.Millisecond)))
		}
		return writes, nil
	})
	return batch, err
}

func (q *Queue) change(ctx context.Context, plan func(context.Context) ([]backend.Write, error)) error {
	return change(ctx, q.db, q.ready.Ref("head"), plan)
}

// requeueExpired puts the hidden values whose lease has expired back in their positions,
// one read at a time. It returns how soon the next are due, or 0 if none is hidden.
func (q *Queue) requeueExpired(ctx context.Context) (next time.Duration, err error) {
	for due := true; due && err == nil; {
		err = q.change(ctx, func(ctx context.Context) ([]backend.Write, error) {
			due, next = false, 0
			first, err := q.db.Backend().Scan(ctx, q.hidden, backend.Span{Limit: 1, KeysOnly: true})
			if err != nil || len(first) == 0 {
				return nil, err
			}
			id := first[0].Key[:idSize]
			at, _ := strconv.ParseInt(id[:idSize/2], 16, 64)
			if next = time.Unix(0, at).Sub(q.db.Now()); next > 0 {
				return nil, nil
			}
			// This server's clock may be ahead, so the lease, on the backend's, decides.
			next = pollEvery / 10
			lease, rows, err := q.readHidden(ctx, id)
			if due = !lease.Exists(); err != nil || !due {
				return nil, err
			}
			return q.requeue(rows)
		})
	}
	return next, err
}

// readHidden returns the lease and the hidden rows of a read.
func (q *Queue) readHidden(ctx context.Context, id string) (backend.Row, []backend.Row, error) {
	lease, err := q.db.Backend().Read(ctx, q.leases.Ref(id))
	if err != nil {
		return lease, nil, err
	}
	rows, err := q.db.Backend().Scan(ctx, q.hidden, backend.Span{Prefix: id, Limit: MaxRead})
	return lease, rows, err
}

func (q *Queue) requeue(rows []backend.Row) (writes []backend.Write, err error) {
	for _, row := range rows {
		_, left, err := q.unpack(row)
		if err != nil {
			return nil, err
		}
		writes = append(writes, remove(q.hidden.Ref(row.Key), row.Rev))
		if left > 0 {
			writes = append(writes, put(q.ready.Ref(row.Key[idSize:]), backend.AnyRev, row.Value, left))
		}
	}
	return writes, nil
}

// Remove removes the values of a read, and reports whether it was in time: once
// they have come back, it does nothing.
func (q *Queue) Remove(ctx context.Context, id string) (removed bool, err error) {
	if len(id) != idSize {
		return false, nil
	}
	ref := q.leases.Ref(id)
	err = change(ctx, q.db, ref, func(ctx context.Context) ([]backend.Write, error) {
		lease, rows, err := q.readHidden(ctx, id)
		if removed = lease.Exists(); err != nil || !removed {
			return nil, err
		}
		writes := []backend.Write{remove(ref, lease.Rev)}
		for _, row := range rows {
			writes = append(writes, remove(q.hidden.Ref(row.Key), row.Rev))
		}
		return writes, nil
	})
	return removed, err
}

// Size returns the number of values, with or without the hidden ones.
func (q *Queue) Size(ctx context.Context, visibleOnly bool) (int, error) {
	var hidden int
	var err error
	if visibleOnly {
		_, err = q.requeueExpired(ctx)
	} else {
		hidden, err = q.db.Backend().Count(ctx, q.hidden)
	}
	if err != nil {
		return 0, err
	}
	ready, err := q.db.Backend().Count(ctx, q.ready)
	return hidden + ready, err
}
