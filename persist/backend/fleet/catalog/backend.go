// Package catalog is the backend.Backend of a fleet: many servers over one
// database. It shares round trips among callers, retries through outages,
// settles commits whose answer was lost, and ranks scores. The SQL is a Driver's.
package catalog

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"moudserver/persist/backend"
)

const (
	// An attempt that takes longer is given up, and made again on a new connection.
	// Heartbeats cannot wait as long, since leases rest on them.
	bulkPatience   = 5 * time.Second
	urgentPatience = time.Second
	loadPatience   = 2 * time.Minute // for all the scores of a space

	sweepEvery = time.Minute

	// How many scans, rank updates and sweeps each track runs at once.
	bulkQueries, urgentQueries = 3, 2

	// Connections is the most calls, beside Listen, that a Backend has under way
	// in its Driver: the queries, two tracks of two lanes, and the notices.
	Connections = bulkQueries + urgentQueries + 2*2 + 1
)

// A Backend implements backend.Backend over a Driver.
type Backend struct {
	backend.Followers

	driver Driver
	log    *slog.Logger
	life   life

	bulk    track
	urgent  track // rows of backend.KindServer, which never queue behind the rest
	notices lane[backend.Notice, struct{}]

	mu     sync.Mutex
	boards map[backend.Space]*board
}

type track struct {
	reader *lane[backend.Ref, backend.Row]
	writer *writer
	slots  chan struct{} // one for each running query
}

// Quiet returns a Backend that takes over the driver, and does nothing unasked:
// it hears no notices and sweeps no rows.
func Quiet(driver Driver) *Backend {
	b := &Backend{driver: driver, boards: map[backend.Space]*board{}}
	b.life.ctx, b.life.cancel = context.WithCancel(context.Background())
	b.bulk, b.urgent = b.newTrack(bulkPatience, bulkQueries), b.newTrack(urgentPatience, urgentQueries)
	b.notices.life, b.notices.serve = &b.life, b.sendNotices
	return b
}

// New takes over the driver, and returns once it hears other servers' notices.
func New(ctx context.Context, driver Driver, log *slog.Logger) (*Backend, error) {
	b := Quiet(driver)
	b.log = log
	listening := make(chan error, 1)
	b.life.start(func() { b.listen(listening) })
	b.life.start(b.sweep)
	var err error
	select {
	case err = <-listening:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Backend) newTrack(patience time.Duration, queries int) track {
	read := func(group []*call[backend.Ref, backend.Row]) error {
		ctx, cancel := context.WithTimeout(b.life.ctx, patience)
		defer cancel()
		rows, err := b.driver.Read(ctx, asks(group))
		for i, row := range rows {
			group[i].answer = row
		}
		return err
	}
	return track{
		reader: &lane[backend.Ref, backend.Row]{life: &b.life, serve: read},
		writer: newWriter(&b.life, b.driver, patience),
		slots:  make(chan struct{}, queries),
	}
}

func (b *Backend) trackOf(kind backend.Kind) *track {
	if kind == backend.KindServer {
		return &b.urgent
	}
	return &b.bulk
}

// Read implements backend.Backend.
func (b *Backend) Read(ctx context.Context, ref backend.Ref) (backend.Row, error) {
	return b.trackOf(ref.Kind).reader.do(ctx, ref)
}

// Scan implements backend.Backend.
func (b *Backend) Scan(ctx context.Context, space backend.Space, span backend.Span) ([]backend.Row, error) {
	return retry(ctx, b, space.Kind, func(ctx context.Context) ([]backend.Row, error) { return b.driver.Scan(ctx, space, span) })
}

// Count implements backend.Backend.
func (b *Backend) Count(ctx context.Context, space backend.Space) (int, error) {
	return retry(ctx, b, space.Kind, func(ctx context.Context) (int, error) { return b.driver.Count(ctx, space) })
}

// Spaces implements backend.Backend.
func (b *Backend) Spaces(ctx context.Context, kind backend.Kind) ([]string, error) {
	return retry(ctx, b, kind, func(ctx context.Context) ([]string, error) { return b.driver.Spaces(ctx, kind) })
}

// retry runs a query until it has an answer or ctx ends.
func retry[T any](ctx context.Context, b *Backend, kind backend.Kind, query func(context.Context) (T, error)) (result T, err error) {
	ctx, cancel := withDeadline(ctx)
	defer cancel()
	for delay := backoff(0); b.life.ctx.Err() == nil; {
		err = b.trackOf(kind).query(ctx, bulkPatience, func(ctx context.Context) (err error) {
			result, err = query(ctx)
			return err
		})
		if !transient(err) {
			return result, err
		}
		if !delay.wait(ctx) {
			return result, gaveUp(ctx.Err(), err)
		}
	}
	return result, errClosed
}

// query makes one attempt, when a slot is free.
func (t *track) query(ctx context.Context, patience time.Duration, fn func(context.Context) error) error {
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-ctx.Done():
		return ErrNoAnswer
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return fn(ctx)
}

func (b *Backend) sweep() {
	for sleep(b.life.ctx, sweepEvery) {
		b.dropIdleBoards()
		if err := b.bulk.query(b.life.ctx, sweepEvery, b.driver.Sweep); err != nil && !transient(err) && b.life.ctx.Err() == nil {
			b.log.Warn("expired rows could not be deleted from the catalog", "error", err)
		}
	}
}

// Close implements backend.Backend. No write is pending, since Commit returns
// only when its batch is durable.
func (b *Backend) Close() error {
	b.life.end()
	return b.driver.Close()
}
