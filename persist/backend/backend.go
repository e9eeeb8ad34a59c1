// Package backend says what a storage engine must do: read, scan and rank rows,
// and commit a batch of them atomically. The engines are in its subfolders. Those
// in single make one server's, and those in fleet make a fleet's.
package backend

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"
)

// A Backend keeps rows. Stores, sessions, boards and mail are written once,
// above it. Its methods are safe for concurrent use, and each sees every Commit
// that returned before it was called, on any server.
//
// Byte slices that cross the interface, in either direction, are never changed
// afterwards by either side.
type Backend interface {
	// Read returns one row. A missing or expired row has the revision Absent.
	Read(ctx context.Context, ref Ref) (Row, error)

	// Scan returns the rows of a space in the byte order of their keys.
	Scan(ctx context.Context, space Space, span Span) ([]Row, error)

	// Spaces returns the names of the spaces of one kind that hold a row, in
	// byte order.
	Spaces(ctx context.Context, kind Kind) ([]string, error)

	// Count returns the number of rows in a space of a volatile kind.
	Count(ctx context.Context, space Space) (int, error)

	// Commit applies all of the writes or none, and returns the revision that
	// every written row now has. A batch names each row at most once. Commit
	// stores each resulting score in its Write.
	//
	// It returns ErrConflict if a row is not at its expected revision. After any
	// error but ErrUncertain, nothing was applied.
	Commit(ctx context.Context, writes []Write) (Rev, error)

	// Rank returns rows of a scored space, with their places.
	Rank(ctx context.Context, space Space, query RankQuery) ([]Ranked, error)

	// Notify sends a notice to the followers on every server, this one included.
	// Delivery is not guaranteed.
	Notify(ctx context.Context, notice Notice) error

	// Follow calls fn with each notice, one at a time, until stop is called.
	// fn must not block.
	Follow(fn func(Notice)) (stop func())

	// Close makes every accepted write durable, or reports why it could not.
	Close() error
}

var (
	// ErrConflict is returned by Commit when a row has changed since it was read.
	ErrConflict = errors.New("the key was changed by another writer")

	// ErrUncertain is returned by Commit when its deadline passed before the
	// backend learned whether the batch was applied.
	ErrUncertain = errors.New("the catalog did not confirm the write, which may still have been applied")

	// ErrNotFinite is returned by Commit when a score would become infinite.
	ErrNotFinite = errors.New("the score would not be a finite number")
)

// MaxNotice is the most bytes in a notice's topic and payload together.
const MaxNotice = 4096

// A Notice tells servers that something is worth reading again. One with no
// topic says that anything may be: notices may have been lost, or rows imported.
type Notice struct {
	Topic   string
	Payload []byte
}

// A Gate tells when writes are on disk. A backend whose Commit returns before
// that implements it, and nothing may leave the process ahead of it.
type Gate interface {
	// Mark stands for every write accepted so far. Marks never decrease.
	Mark() uint64
	// Durable reports, without blocking, whether the writes up to mark are on disk.
	Durable(mark uint64) bool
	// Wait blocks until they are. It fails only when ctx ends, or when the
	// backend is closed without them.
	Wait(ctx context.Context, mark uint64) error
}

// A Warmer is a backend that must load a scored space before it can rank it.
type Warmer interface {
	// Warm starts the load, and does not wait for it.
	Warm(space Space)
}

// HoldsRows reports whether a backend has a row of any kind up to last.
func HoldsRows(ctx context.Context, b Backend, last Kind) (bool, error) {
	for kind := last; kind >= KindSave; kind-- {
		if names, err := b.Spaces(ctx, kind); err != nil || len(names) > 0 {
			return true, err
		}
	}
	return false, nil
}

// Options are what a backend takes from its server.
type Options struct {
	Now func() time.Time // safe for concurrent use; time.Now by default
	Log *slog.Logger     // slog.Default by default
}

// WithDefaults returns the options with every unset field filled in.
func (o Options) WithDefaults() Options {
	if o.Now == nil {
		o.Now = time.Now
	}
	o.Log = cmp.Or(o.Log, slog.Default())
	return o
}
