// Package catalog is the backend of a fleet: many servers over one database. It
// holds the logic, and its neighbours postgres and file are the two Drivers that
// can lie beneath it, each with the SQL of one database.
//
// It batches calls into round trips, retries through outages, resolves commits
// whose answer was lost, and ranks scores.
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
	normalTimeout = 5 * time.Second
	urgentTimeout = time.Second
	loadTimeout   = 2 * time.Minute // for all the scores of a space

	sweepEvery = time.Minute

	// How many scans, rank updates and sweeps each tier runs at once.
	normalQueries, urgentQueries = 3, 2

	// Connections is the most calls, beside Listen, that a Backend has under way
	// in its Driver: the queries, a reader and a writer in each of two tiers, and the notices.
	Connections = normalQueries + urgentQueries + 2*2 + 1
)

// A Backend implements backend.Backend over a Driver.
type Backend struct {
	backend.Followers

	driver  Driver
	log     *slog.Logger
	workers workers

	normal  tier
	urgent  tier // rows of backend.KindServer, which never queue behind the rest
	notices batcher[backend.Notice, struct{}]

	mu       sync.Mutex
	rankings map[backend.Space]*ranking
}

// A tier is the connections of one priority of work.
type tier struct {
	reader *batcher[backend.Ref, backend.Row]
	writer *writer
	slots  chan struct{} // one for each running query
}

// NewPassive returns a Backend that takes over the driver, and does no background
// work: it listens for no notices and sweeps no rows.
func NewPassive(driver Driver) *Backend {
	b := &Backend{driver: driver, rankings: map[backend.Space]*ranking{}}
	b.workers.ctx, b.workers.cancel = context.WithCancel(context.Background())
	b.normal, b.urgent = b.newTier(normalTimeout, normalQueries), b.newTier(urgentTimeout, urgentQueries)
	b.notices.workers, b.notices.serve = &b.workers, b.sendNotices
	return b
}

// New takes over the driver, and returns once it is listening for other servers' notices.
func New(ctx context.Context, driver Driver, log *slog.Logger) (*Backend, error) {
	b := NewPassive(driver)
	b.log = log
	listening := make(chan error, 1)
	b.workers.start(func() { b.listen(listening) })
	b.workers.start(b.sweep)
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

func (b *Backend) newTier(timeout time.Duration, queries int) tier {
	read := func(refs []backend.Ref) ([]backend.Row, error) {
		ctx, cancel := context.WithTimeout(b.workers.ctx, timeout)
		defer cancel()
		return b.driver.Read(ctx, refs)
	}
	return tier{
		reader: &batcher[backend.Ref, backend.Row]{workers: &b.workers, serve: read},
		writer: newWriter(&b.workers, b.driver, timeout),
		slots:  make(chan struct{}, queries),
	}
}

func (b *Backend) tierOf(kind backend.Kind) *tier {
	if kind == backend.KindServer {
		return &b.urgent
	}
	return &b.normal
}

// Read implements backend.Backend.
func (b *Backend) Read(ctx context.Context, ref backend.Ref) (backend.Row, error) {
	return b.tierOf(ref.Kind).reader.do(ctx, ref)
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

// query makes one attempt, when a slot is free.
func (t *tier) query(ctx context.Context, timeout time.Duration, fn func(context.Context) error) error {
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-ctx.Done():
		return ErrNoAnswer
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return fn(ctx)
}

func (b *Backend) sweep() {
	for sleep(b.workers.ctx, sweepEvery) {
		b.evictIdleRankings()
		if err := b.normal.query(b.workers.ctx, sweepEvery, b.driver.Sweep); err != nil && !transient(err) && b.workers.ctx.Err() == nil {
			b.log.Warn("expired rows could not be deleted from the catalog", "error", err)
		}
	}
}

// Close implements backend.Backend. No write is pending, since Commit returns
// only when its batch is durable.
func (b *Backend) Close() error {
	b.workers.stop()
	return b.driver.Close()
}
