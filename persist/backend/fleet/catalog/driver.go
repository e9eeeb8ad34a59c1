package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"moudserver/persist/backend"
)

// A Driver is the database under a catalog, holding one game's rows. Each call
// is one attempt: retrying, batching and deadlines are the Backend's work. Its
// methods are safe for concurrent use.
type Driver interface {
	// Read returns a row for each ref, in order.
	Read(ctx context.Context, refs []backend.Ref) ([]backend.Row, error)

	// Scan, Count and Spaces are those of backend.Backend.
	Scan(ctx context.Context, space backend.Space, span backend.Span) ([]backend.Row, error)
	Count(ctx context.Context, space backend.Space) (int, error)
	Spaces(ctx context.Context, kind backend.Kind) ([]string, error)

	// Apply commits the batches in one durable transaction, leaving out those
	// that fail. No row that one batch changes appears in another.
	//
	// After ErrNoAnswer it is called with the same id and no batches, and then
	// either returns the answer to the first call, or returns an empty one and
	// makes sure that the first call never takes effect.
	Apply(ctx context.Context, id OperationID, batches [][]backend.Write) (Answer, error)

	// Scores reports the present row of every key of a scored space that has
	// changed since the cursor, and perhaps of others. With a nil cursor it
	// reports every score, once. A cursor is good for LogLifetime.
	Scores(ctx context.Context, space backend.Space, since *Cursor, report func(backend.Row)) (Cursor, error)

	// Bulk logs AllKeys for each scored space that it writes to.
	backend.Bulker

	// Dump visits the rows that are not volatile, as they are at one moment.
	Dump(ctx context.Context, visit backend.Visitor) error

	// Notify sends notices to every listener.
	Notify(ctx context.Context, notices []backend.Notice) error

	// Listen calls ready once no notice can be missed, then deliver with each
	// one, until it fails or ctx ends.
	Listen(ctx context.Context, ready func(), deliver func(backend.Notice)) error

	// Sweep deletes expired rows, and old entries of the driver's own logs.
	Sweep(ctx context.Context) error

	Close() error
}

var (
	// ErrUnavailable marks a Driver's error after which nothing was applied, and
	// another attempt may succeed.
	ErrUnavailable = errors.New("the catalog is unavailable")

	// ErrNoAnswer marks a Driver's error after which the work may have been done.
	ErrNoAnswer = errors.New("the catalog did not answer")

	// ErrEmpty is returned on opening, only to read, a catalog that was never set up.
	ErrEmpty = errors.New("no server has used this catalog yet")
)

// LogLifetime is how long a Driver remembers which scores have changed.
const LogLifetime = 10 * time.Minute

// MaxRef is the most bytes in a space's name and a key together, which
// PostgreSQL's limit on an index entry sets.
const MaxRef = 2400

// An OperationID names one call of Apply. A writer has one call under way at a
// time, and numbers its calls from 1.
type OperationID struct {
	Writer string
	Number int64
}

// An Answer is what became of a group of batches, which are numbered from 0.
type Answer struct {
	Rev       backend.Rev // of batch 0; each later batch has the next
	Conflicts []int       // the batches with a row that was not at its expected revision
	Overflows []int       // the batches with a score that would not be finite
	Scores    []float64   // one for each write of the group, if any is scored
}

// A Cursor is a position in the log of a scored space.
type Cursor struct {
	Last    int64     // the changes up to this one have been seen,
	Pending []int64   // but for these, which were still under way
	Time    time.Time // on the database's clock
}

// CheckFormat refuses a catalog that a newer server has created.
func CheckFormat(found, known int) error {
	if found > known {
		return fmt.Errorf("it has format %d, and this moudserver knows only up to %d; upgrade moudserver", found, known)
	}
	return nil
}
