// Package persist keeps a game's data above a backend. It has the DB and the plain
// stores; sessions, boards and the other kinds of store are its subpackages.
// Every call blocks, takes a context and is safe for concurrent use. Values cross
// the API as JSON text.
package persist

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"moudserver/persist/backend"
)

// Options configure a DB. The zero value suits a lone server.
type Options struct {
	Fleet  bool             // other servers write to the same backend
	Now    func() time.Time // safe for concurrent use; time.Now by default
	Log    *slog.Logger     // slog.Default by default
	Limits Limits
}

// Backend returns the options that a backend takes, with their defaults.
func (o Options) Backend() backend.Options {
	return backend.Options{Now: o.Now, Log: o.Log}.WithDefaults()
}

// WithDefaults returns the options with every unset field filled in.
func (o Options) WithDefaults() Options {
	filled := o.Backend()
	o.Now, o.Log, o.Limits = filled.Now, filled.Log, o.Limits.withDefaults(o.Fleet)
	return o
}

// A DB is one server's view of a game's data.
type DB struct {
	backend backend.Backend
	gate    backend.Gate
	monitor backend.Monitor
	bulker  backend.Bulker // or nil
	options Options
	locks   rowLocks
	budget  budget

	life       context.Context // ends when Close begins
	stop       context.CancelFunc
	background sync.WaitGroup

	mu      sync.Mutex
	closers []func()

	attachMu sync.Mutex
	attached []any // one value of each type; see Attached

	closeOnce sync.Once
	closeErr  error
}

// New returns a DB over b, which it closes when it is closed itself.
func New(b backend.Backend, options Options) *DB {
	db := &DB{backend: b, gate: openGate{}, options: options.WithDefaults()}
	db.locks.queues = map[backend.Ref]lockQueue{}
	db.life, db.stop = context.WithCancel(context.Background())
	db.bulker, _ = b.(backend.Bulker)
	if gate, ok := b.(backend.Gate); ok {
		db.gate = gate
	}
	if monitor, ok := b.(backend.Monitor); ok {
		db.monitor = monitor
	}
	if options.Fleet || db.monitor == nil {
		timed := &timedBackend{Backend: b, timeout: db.options.Limits.Timeout}
		db.backend, db.monitor = timed, timed
	}
	return db
}

// Backend returns the rows beneath the DB. Under a fleet, every call on it has
// the deadline of Limits.Timeout.
func (db *DB) Backend() backend.Backend { return db.backend }

// Gate tells when writes are on disk. Where Commit itself waits for that, the
// gate is always open.
func (db *DB) Gate() backend.Gate { return db.gate }

// Fleet reports whether other servers write to the same rows.
func (db *DB) Fleet() bool { return db.options.Fleet }

// Now returns the time on the DB's clock.
func (db *DB) Now() time.Time { return db.options.Now() }

// Log returns the logger for work that has no caller to report to.
func (db *DB) Log() *slog.Logger { return db.options.Log }

// Limits returns the limits in force, defaults included.
func (db *DB) Limits() Limits { return db.options.Limits }

// Go runs fn in the background. Close ends ctx and waits for fn to return.
// After that, Go does nothing.
func (db *DB) Go(fn func(ctx context.Context)) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.life.Err() == nil {
		db.background.Go(func() { fn(db.life) })
	}
}

// OnClose has Close call fn first, while the backend and background work still
// run. The last function registered is called first.
func (db *DB) OnClose(fn func()) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.closers = append(db.closers, fn)
}

// Close stops background work and makes every accepted write durable, or
// reports why it could not. Later calls return the same result.
func (db *DB) Close() error {
	db.closeOnce.Do(func() {
		db.mu.Lock()
		closers := db.closers
		db.mu.Unlock()
		for _, fn := range slices.Backward(closers) {
			fn()
		}
		unsaved := db.closeAttached()
		db.mu.Lock()
		db.stop()
		db.mu.Unlock()
		db.background.Wait()
		db.closeErr = errors.Join(db.backend.Close(), unsaved)
	})
	return db.closeErr
}

// Attached returns the DB's one value of type T, which create makes on first use.
// It holds what a subpackage keeps for each DB. If the value is an io.Closer,
// Close closes it after the OnClose functions and before the backend.
func Attached[T any](db *DB, create func(*DB) *T) *T {
	db.attachMu.Lock()
	defer db.attachMu.Unlock()
	for _, v := range db.attached {
		if found, ok := v.(*T); ok {
			return found
		}
	}
	created := create(db)
	db.attached = append(db.attached, created)
	return created
}

func (db *DB) closeAttached() (err error) {
	db.attachMu.Lock()
	attached := db.attached
	db.attachMu.Unlock()
	for _, v := range attached {
		if closer, ok := v.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	return err
}

// openGate is the gate of a backend whose commits are durable when they return.
type openGate struct{}

func (openGate) Mark() uint64                       { return 0 }
func (openGate) Durable(uint64) bool                { return true }
func (openGate) Wait(context.Context, uint64) error { return nil }

// Stats returns the present state of the DB's writes.
func (db *DB) Stats() backend.Stats { return db.monitor.Stats() }

// ObserveCommits has fn called with the duration of each durable commit, from
// any goroutine. fn must not block.
func (db *DB) ObserveCommits(fn func(time.Duration)) { db.monitor.ObserveCommits(fn) }
