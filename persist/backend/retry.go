package backend

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// MaxTries is how many times Retry runs an attempt that keeps conflicting.
const MaxTries = 8

// Retry runs attempt until it returns anything but ErrConflict, with a random,
// growing pause between tries. After MaxTries it returns an error that wraps
// ErrConflict.
func Retry(ctx context.Context, attempt func() error) error {
	for try := 1; ; try++ {
		err := attempt()
		if err == nil || !errors.Is(err, ErrConflict) {
			return err
		}
		if try == MaxTries {
			return fmt.Errorf("gave up after %d tries: %w", MaxTries, err)
		}
		if !Pause(ctx, rand.N(4*time.Millisecond<<try)) {
			return context.Cause(ctx)
		}
	}
}

// Pause waits for d, and reports whether ctx has yet to end.
func Pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
