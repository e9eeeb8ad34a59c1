// Package conformance is the test suite that every backend.Backend passes, with a
// model and a clock that other tests use too.
package conformance

import (
	"reflect"
	"testing"
	"time"

	"moudserver/persist/backend"
)

// A Subject is a new, empty set of rows to test.
type Subject struct {
	// Open returns a backend on the rows. The suite closes it.
	Open func(t testing.TB) backend.Backend

	// Durable says that a backend opened after another was closed sees its rows.
	Durable bool
	// Shared says that several backends may be open at once, as in a fleet.
	Shared bool

	// Advance moves the backend's clock. If it is nil, the clock is real, and
	// the suite waits for a short lifetime to pass.
	Advance func(time.Duration)
}

// Run tests a backend. Each case calls newSubject for rows of its own.
func Run(t *testing.T, newSubject func(t testing.TB) Subject) {
	for _, c := range []struct {
		name string
		run  func(*fixture)
	}{
		{"any bytes", anyBytes},
		{"large value", largeValue},
		{"large batch", largeBatch},
		{"revisions", revisions},
		{"atomic batch", atomicBatch},
		{"infinite sum", infiniteSum},
		{"lifetimes", lifetimes},
		{"notices", notices},
		{"racing updates", racingUpdates},
		{"racing sums", racingSums},
		{"racing checks", racingChecks},
		{"model", matchesModel},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := &fixture{T: t, Subject: newSubject(t)}
			f.first = f.Open(t)
			defer f.close()
			c.run(f)
		})
	}
}

var (
	saves  = backend.Space{Kind: backend.KindSave, Name: "saves"}
	scores = backend.Space{Kind: backend.KindOrdered, Name: "scores"}
	leases = backend.Space{Kind: backend.KindLease, Name: "saves"}
)

type fixture struct {
	*testing.T
	Subject
	first  backend.Backend
	second backend.Backend
}

func (f *fixture) close() {
	if f.second != nil {
		f.check(f.second.Close())
		f.second = nil
	}
	f.check(f.first.Close())
}

// peer returns another server's backend where there can be one.
func (f *fixture) peer() backend.Backend {
	if !f.Shared {
		return f.first
	}
	if f.second == nil {
		f.second = f.Open(f)
	}
	return f.second
}

// restart reopens the backend if its rows last, and reports whether it did.
func (f *fixture) restart() bool {
	if f.Durable {
		f.close()
		f.first = f.Open(f)
	}
	return f.Durable
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) commit(writes ...backend.Write) backend.Rev {
	f.Helper()
	rev, err := f.first.Commit(f.Context(), writes)
	f.check(err)
	return rev
}

func (f *fixture) read(ref backend.Ref) backend.Row {
	f.Helper()
	row, err := f.peer().Read(f.Context(), ref)
	f.check(err)
	return row
}

func put(ref backend.Ref, expect backend.Rev, value string) backend.Write {
	return backend.Write{Ref: ref, Expect: expect, Value: []byte(value)}
}

func op(ref backend.Ref, op backend.Op, expect backend.Rev, score float64) backend.Write {
	return backend.Write{Ref: ref, Op: op, Expect: expect, Score: score}
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// equalLists is equal, but takes nil for an empty list.
func equalLists[T any](t failer, what string, got, want []T) {
	t.Helper()
	if len(got)+len(want) > 0 {
		equal(t, what, got, want)
	}
}
