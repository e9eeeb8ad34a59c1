package catalog

import (
	"cmp"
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

// An outcome is what became of one batch of a group.
type outcome struct {
	rev    backend.Rev
	scores []float64
	err    error
}

// A writer commits groups of batches, one group at a time.
type writer struct {
	batcher[[]backend.Write, outcome]
	driver  Driver
	timeout time.Duration
	last    OperationID
}

func newWriter(workers *workers, driver Driver, timeout time.Duration) *writer {
	w := &writer{driver: driver, timeout: timeout, last: OperationID{Writer: rand.Text()}}
	w.workers, w.serve, w.admit, w.writes = workers, w.commit, independent, true
	return w
}

// Commit implements backend.Backend.
func (b *Backend) Commit(ctx context.Context, writes []backend.Write) (backend.Rev, error) {
	if len(writes) == 0 {
		return backend.Absent, nil
	}
	tier := &b.urgent
	for _, w := range writes {
		if size := len(w.Name) + len(w.Key); size > MaxRef {
			return 0, fmt.Errorf("a name and its key take %d bytes, and the catalog allows %d", size, MaxRef)
		}
		if _, err := w.NewScore(backend.Row{}); err != nil {
			return 0, err
		}
		if w.Kind != backend.KindServer {
			tier = &b.normal
		}
	}
	// The batcher may outlast this call, and so has its own copy.
	result, err := tier.writer.do(ctx, slices.Clone(writes))
	if err := cmp.Or(err, result.err); err != nil {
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
// so that a driver can check them all at once.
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

func (w *writer) commit(batches [][]backend.Write) ([]outcome, error) {
	w.last.Number++
	answer, err := w.attempt(batches)
	if errors.Is(err, ErrNoAnswer) {
		answer, err = w.resolve(err)
	}
	if err != nil {
		return nil, err
	}
	outcomes := make([]outcome, len(batches))
	for i, batch := range batches {
		outcomes[i].rev = answer.Rev + backend.Rev(i)
		if len(answer.Scores) > 0 {
			outcomes[i].scores, answer.Scores = answer.Scores[:len(batch)], answer.Scores[len(batch):]
		}
	}
	for _, i := range answer.Overflows {
		outcomes[i].err = backend.ErrNotFinite
	}
	for _, i := range answer.Conflicts {
		outcomes[i].err = backend.ErrConflict
	}
	return outcomes, nil
}

func (w *writer) attempt(batches [][]backend.Write) (Answer, error) {
	sending := time.Duration(valueBytes(batches...)) * time.Second / slowestLink
	ctx, cancel := context.WithTimeout(w.workers.ctx, w.timeout+sending)
	defer cancel()
	return w.driver.Apply(ctx, w.last, batches)
}

// resolve learns what became of the group whose answer was lost. It blocks the
// writer for as long as that takes, so that no later batch can overtake the group.
func (w *writer) resolve(lost error) (Answer, error) {
	for delay := backoff(0); delay.wait(w.workers.ctx); {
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

// Bulk implements backend.Bulker. It makes one attempt, with no deadline of its own.
func (b *Backend) Bulk(ctx context.Context, chunks backend.Chunks, verify func() error) error {
	return b.driver.Bulk(ctx, chunks, verify)
}
