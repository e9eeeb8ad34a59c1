package catalog

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"moudserver/persist/backend"
)

const (
	// GroupRows and groupBytes bound a group, unless its one batch is larger.
	GroupRows  = 256
	groupBytes = 4 << 20

	slowestLink = 1 << 20 // bytes a second that an attempt allows for
)

type commitCall = call[[]backend.Write, outcome]

type outcome struct {
	rev    backend.Rev
	scores []float64
}

// A writer commits groups of batches, one group at a time.
type writer struct {
	lane[[]backend.Write, outcome]
	driver   Driver
	patience time.Duration
	last     OperationID
}

func newWriter(life *life, driver Driver, patience time.Duration) *writer {
	w := &writer{driver: driver, patience: patience, last: OperationID{Writer: rand.Text()}}
	w.life, w.serve, w.admit, w.writes = life, w.commit, independent, true
	return w
}

// Commit implements backend.Backend.
func (b *Backend) Commit(ctx context.Context, writes []backend.Write) (backend.Rev, error) {
	if len(writes) == 0 {
		return backend.Absent, nil
	}
	track := &b.urgent
	for _, w := range writes {
		if size := len(w.Name) + len(w.Key); size > MaxRef {
			return 0, fmt.Errorf("a name and its key take %d bytes, and the catalog allows %d", size, MaxRef)
		}
		if _, err := w.NewScore(backend.Row{}); err != nil {
			return 0, err
		}
		if w.Kind != backend.KindServer {
			track = &b.bulk
		}
	}
	// The lane may outlast this call, and so has its own copy.
	result, err := track.writer.do(ctx, slices.Clone(writes))
	if err != nil {
		return 0, err
	}
	for i, score := range result.scores {
		if writes[i].Kind.Scored() {
			writes[i].Score = score
		}
	}
	return result.rev, nil
}

// independent admits batches of which none changes a row that another names,
// so that a driver can judge them all at once.
func independent() func([]backend.Write) bool {
	changed := map[backend.Ref]bool{} // false for a row that is only checked
	rows, bytes := 0, 0
	return func(batch []backend.Write) bool {
		size := valueBytes(batch)
		if rows > 0 && (rows+len(batch) > GroupRows || bytes+size > groupBytes) {
			return false
		}
		for _, w := range batch {
			if written, named := changed[w.Ref]; written || named && w.Op != backend.OpCheck {
				return false
			}
		}
		for _, w := range batch {
			changed[w.Ref] = w.Op != backend.OpCheck
		}
		rows, bytes = rows+len(batch), bytes+size
		return true
	}
}

func valueBytes(batches ...[]backend.Write) (total int) {
	for _, batch := range batches {
		for i := range batch {
			total += len(batch[i].Value)
		}
	}
	return total
}

func (w *writer) commit(group []*commitCall) error {
	w.last.Number++
	answer, err := w.attempt(asks(group))
	if errors.Is(err, ErrNoAnswer) {
		answer, err = w.settle(err)
	}
	if err != nil {
		return err
	}
	for i, c := range group {
		c.answer.rev = answer.Rev + backend.Rev(i)
		if len(answer.Scores) > 0 {
			c.answer.scores, answer.Scores = answer.Scores[:len(c.ask)], answer.Scores[len(c.ask):]
		}
	}
	for _, i := range answer.Overflows {
		group[i].err = backend.ErrNotFinite
	}
	for _, i := range answer.Conflicts {
		group[i].err = backend.ErrConflict
	}
	return nil
}

func (w *writer) attempt(batches [][]backend.Write) (Answer, error) {
	sending := time.Duration(valueBytes(batches...)) * time.Second / slowestLink
	ctx, cancel := context.WithTimeout(w.life.ctx, w.patience+sending)
	defer cancel()
	return w.driver.Apply(ctx, w.last, batches)
}

// settle learns what became of the group whose answer was lost. It holds up the
// lane for as long as that takes, so that no later batch can overtake the group.
func (w *writer) settle(lost error) (Answer, error) {
	for delay := backoff(0); delay.wait(w.life.ctx); {
		switch answer, err := w.attempt(nil); {
		case err != nil:
		case answer.Rev != backend.Absent:
			return answer, nil
		default:
			return answer, lost
		}
	}
	return Answer{}, backend.ErrUncertain
}
