// Package expiring keeps short-lived data that all of a game's servers see: hash
// maps, sorted maps and queues, and messages between servers. Every row has a
// lifetime, and none is saved. Values cross the API as JSON text, and everything
// is safe for concurrent use.
package expiring

import (
	"context"
	"encoding/binary"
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
	return backend.Space{Kind: backend.KindMemory, Name: role + "/" + name}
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

// appendSortable appends eight bytes that sort as the numbers do.
func appendSortable(dst []byte, f float64) []byte {
	bits := math.Float64bits(f + 0)
	if f < 0 {
		return binary.BigEndian.AppendUint64(dst, ^bits)
	}
	return binary.BigEndian.AppendUint64(dst, bits|1<<63)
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
// ref. It asks plan again if another server wrote first.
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
