// Package expiring keeps the short-lived data that scripts know as memory stores
// and messaging: hash maps, sorted maps, queues and messages that all of a game's
// servers see. Every row has a lifetime, and none is saved. Values cross the API
// as JSON text, and everything is safe for concurrent use.
package expiring

import (
	"context"
	"fmt"
	"math"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// The limits of memory stores and messages.
const (
	MaxValue    = 32 << 10 // bytes of JSON
	MaxName     = 128      // characters in a name, a key, a sort key or a topic
	MaxLifetime = 45 * 24 * time.Hour
	MaxList     = 1000 // keys from one List
	MaxRange    = 200  // entries from one Range
	MaxRead     = 100  // values from one Read
)

// space returns the rows that play one role in the structure with this name.
func space(role, name string) backend.Space {
	return backend.KindMemory.Space(role + "/" + name)
}

func checkName(name string) error { return persist.CheckLength("a name", name, MaxName) }
func checkKey(key string) error   { return persist.CheckLength("a key", key, MaxName) }

func checkValue(json []byte) error {
	if len(json) > MaxValue {
		return &persist.TooLargeError{Size: len(json), Limit: MaxValue}
	}
	return nil
}

func checkLifetime(what string, d time.Duration) error {
	if d <= 0 || d > MaxLifetime {
		return fmt.Errorf("%s must be more than 0 and at most %.0f seconds (45 days)", what, MaxLifetime.Seconds())
	}
	return nil
}

func checkExpiry(d time.Duration) error { return checkLifetime("the expiry", d) }

func checkCount(n, most int) error {
	if n < 1 || n > most {
		return fmt.Errorf("the count must be from 1 to %d, not %d", most, n)
	}
	return nil
}

func checkFinite(what string, f float64) error {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return fmt.Errorf("%s must be a finite number", what)
	}
	return nil
}

func put(ref backend.Ref, expect backend.Rev, stored []byte, lifetime time.Duration) backend.Write {
	return backend.Write{Ref: ref, Expect: expect, Value: stored, TTL: lifetime}
}

func remove(ref backend.Ref, expect backend.Rev) backend.Write {
	return backend.Write{Ref: ref, Op: backend.OpDelete, Expect: expect}
}

func commit(ctx context.Context, db *persist.DB, writes ...backend.Write) error {
	if len(writes) == 0 {
		return nil
	}
	_, err := db.Backend().Commit(ctx, writes)
	return err
}

// change commits the writes that plan makes, as this server's only writer of
// ref. It calls plan again if another server wrote first.
func change(ctx context.Context, db *persist.DB, ref backend.Ref, plan func(context.Context) ([]backend.Write, error)) error {
	hold, err := db.Lock(ctx, ref)
	if err != nil {
		return err
	}
	defer hold.Unlock()
	return backend.Retry(hold, func() error {
		writes, err := plan(hold)
		if err != nil {
			return err
		}
		return commit(hold, db, writes...)
	})
}

// pollEvery bounds the wait of a queue's reader that has missed another server's notice.
const pollEvery = time.Second

// peers holds all that depends on whether there are other servers.
type peers struct {
	// publish sends a notice that is meant only for them. It is nil if there are none.
	publish func(context.Context, backend.Notice) error
	// run makes a call to the backend, in the background if that is a round trip.
	run func(call func(context.Context))
	// poll is how often to look for their writes, or 0 for never.
	poll time.Duration
}

func peersOf(db *persist.DB) peers {
	if db.Fleet() {
		return peers{publish: db.Backend().Notify, run: db.Go, poll: pollEvery}
	}
	return peers{run: func(call func(context.Context)) { call(context.Background()) }}
}
