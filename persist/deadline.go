package persist

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"moudserver/persist/backend"
)

// ErrTimeout is wrapped by the error of a catalog call that outlasted Limits.Timeout.
var ErrTimeout = errors.New("the catalog did not answer in time")

// timedBackend gives every call to a catalog a deadline, and watches its commits.
type timedBackend struct {
	backend.Backend
	backend.CommitMeter
	timeout time.Duration
	failure atomic.Pointer[error]
}

func within[T any](ctx context.Context, timeout time.Duration, call func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, ErrTimeout)
	defer cancel()
	result, err := call(ctx)
	if err != nil && context.Cause(ctx) == ErrTimeout && !errors.Is(err, ErrTimeout) {
		err = fmt.Errorf("%w (%v): %w", ErrTimeout, timeout, err)
	}
	return result, err
}

func (b *timedBackend) Read(ctx context.Context, ref backend.Ref) (backend.Row, error) {
	return within(ctx, b.timeout, func(ctx context.Context) (backend.Row, error) { return b.Backend.Read(ctx, ref) })
}

func (b *timedBackend) Scan(ctx context.Context, space backend.Space, span backend.Span) ([]backend.Row, error) {
	return within(ctx, b.timeout, func(ctx context.Context) ([]backend.Row, error) { return b.Backend.Scan(ctx, space, span) })
}

func (b *timedBackend) Spaces(ctx context.Context, kind backend.Kind) ([]string, error) {
	return within(ctx, b.timeout, func(ctx context.Context) ([]string, error) { return b.Backend.Spaces(ctx, kind) })
}

func (b *timedBackend) Count(ctx context.Context, space backend.Space) (int, error) {
	return within(ctx, b.timeout, func(ctx context.Context) (int, error) { return b.Backend.Count(ctx, space) })
}

func (b *timedBackend) Rank(ctx context.Context, space backend.Space, query backend.RankQuery) ([]backend.Ranked, error) {
	return within(ctx, b.timeout, func(ctx context.Context) ([]backend.Ranked, error) { return b.Backend.Rank(ctx, space, query) })
}

func (b *timedBackend) Notify(ctx context.Context, notice backend.Notice) error {
	_, err := within(ctx, b.timeout, func(ctx context.Context) (struct{}, error) { return struct{}{}, b.Backend.Notify(ctx, notice) })
	return err
}

func (b *timedBackend) Commit(ctx context.Context, writes []backend.Write) (backend.Rev, error) {
	start := time.Now()
	rev, err := within(ctx, b.timeout, func(ctx context.Context) (backend.Rev, error) { return b.Backend.Commit(ctx, writes) })
	switch {
	case err == nil:
		b.Committed(start)
		b.failure.Store(nil)
	case !errors.Is(err, backend.ErrConflict) && !errors.Is(err, backend.ErrNotFinite) && ctx.Err() == nil:
		b.failure.Store(&err)
	}
	return rev, err
}

func (b *timedBackend) Stats() backend.Stats {
	stats := backend.Stats{Commits: b.Commits()}
	if ranker, ok := b.Backend.(interface{ HeapBytes() int }); ok {
		stats.HeapBytes = ranker.HeapBytes()
	}
	if failure := b.failure.Load(); failure != nil {
		stats.Failure = *failure
	}
	return stats
}
