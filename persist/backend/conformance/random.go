package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"moudserver/persist/backend"
)

var (
	randomKeys   = []string{"a", "a\x00", "aa", "ab", "a\xff", "a\xff\xff", "B", "b", "b%", "b_", "c", "é", "\xff", "\xff\xff"}
	randomScores = []float64{-2, -1, 0, 0, 1, 1, 2, 0.1, 1 << 53, -1e300, 5e-324}
	randomSpaces = []backend.Space{
		saves, scores, leases,
		{Kind: backend.KindSave, Name: "saves2"},
		{Kind: backend.KindShared, Name: "saves"},
		{Kind: backend.KindBoard, Name: "scores"},
	}
)

// A Walk makes random calls on a backend, and fails the test when an answer
// differs from its Model's.
type Walk struct {
	Model Model
	t     failer
	rng   *rand.Rand
}

// NewWalk returns a walk over empty rows. One seed always gives the same calls.
func NewWalk(t failer, seed uint64) *Walk {
	return &Walk{Model: Model{}, t: t, rng: rand.New(rand.NewPCG(seed, 0))}
}

func pick[T any](w *Walk, from ...T) T { return from[w.rng.IntN(len(from))] }

func (w *Walk) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

// Write commits one random batch, which may conflict.
func (w *Walk) Write(b backend.Backend) {
	var writes []backend.Write
	for range pick(w, 1, 1, 2, 6) {
		write := w.randomWrite()
		if !slices.ContainsFunc(writes, func(other backend.Write) bool { return other.Ref == write.Ref }) {
			writes = append(writes, write)
		}
	}
	sent := slices.Clone(writes)
	rev, err := b.Commit(context.Background(), sent)
	if !w.Model.Accepts(writes) {
		equal(w.t, fmt.Sprintf("%+v conflicts (%v)", writes, err), errors.Is(err, backend.ErrConflict), true)
		return
	}
	w.check(err)
	w.Model.Apply(writes, rev)
	for _, write := range sent {
		if write.Op >= backend.OpAdd {
			equal(w.t, "resulting score", write.Score, w.Model[write.Ref].Score)
		}
	}
}

func (w *Walk) randomWrite() backend.Write {
	write := backend.Write{Ref: pick(w, randomSpaces...).Ref(pick(w, randomKeys...)), Expect: backend.AnyRev}
	if write.Kind.Scored() {
		write.Op = pick(w, backend.OpPut, backend.OpDelete, backend.OpAdd, backend.OpMax, backend.OpMin)
		write.Score = pick(w, randomScores...)
		return write
	}
	rev := w.Model[write.Ref].Rev
	write.Expect = pick(w, backend.AnyRev, backend.AnyRev, backend.AnyRev, backend.AnyRev, rev, rev, rev, rev, backend.Absent, rev+1)
	write.Op = pick(w, backend.OpPut, backend.OpPut, backend.OpPut, backend.OpDelete, backend.OpDelete, backend.OpCheck)
	if write.Op == backend.OpPut {
		write.Value = fmt.Appendf(nil, `{"n":%d}`, w.rng.IntN(1000))
		write.Schema = pick(w, backend.KeepSchema, backend.KeepSchema, 0, 1, 2)
	}
	return write
}

// Read makes one random call that changes nothing.
func (w *Walk) Read(b backend.Backend) {
	ctx, space, key := context.Background(), pick(w, randomSpaces...), pick(w, randomKeys...)
	switch call := w.rng.IntN(10); {
	case call < 3:
		got, err := b.Read(ctx, space.Ref(key))
		w.check(err)
		want := w.Model[space.Ref(key)]
		got.Key, want.Key = "", ""
		equal(w.t, fmt.Sprintf("Read %v %q", space, key), got, want)
	case call < 4:
		got, err := b.Spaces(ctx, space.Kind)
		w.check(err)
		equalLists(w.t, "Spaces", got, w.Model.Spaces(space.Kind))
	case call < 6 || !space.Kind.Scored():
		w.scan(b, space, backend.Span{
			Prefix: pick(w, "", "", "a", "b", key), After: pick(w, "", pick(w, randomKeys...)),
			Limit: pick(w, 1, 2, 3, 100), Reverse: pick(w, false, true), KeysOnly: pick(w, false, false, true),
		})
	default:
		query := backend.RankQuery{Ascending: pick(w, false, true), Key: key, Around: pick(w, 0, 1, 3)}
		if pick(w, false, true) {
			query = backend.RankQuery{
				Ascending: query.Ascending, Limit: pick(w, 1, 3, 100),
				Min: pick(w, math.Inf(-1), pick(w, randomScores...)), Max: pick(w, math.Inf(1), pick(w, randomScores...)),
			}
		}
		got, err := b.Rank(ctx, space, query)
		w.check(err)
		equalLists(w.t, fmt.Sprintf("Rank %+v", query), got, w.Model.Rank(space, query))
	}
}

func (w *Walk) scan(b backend.Backend, space backend.Space, span backend.Span) {
	got, err := b.Scan(context.Background(), space, span)
	w.check(err)
	what, want := fmt.Sprintf("Scan %v %#v", space, span), w.Model.Scan(space, span)
	if span.KeysOnly {
		equalLists(w.t, what, keysOf(got), keysOf(want))
	} else {
		equalLists(w.t, what, got, want)
	}
}

// ReadAll compares every row.
func (w *Walk) ReadAll(b backend.Backend) {
	for _, space := range randomSpaces {
		w.scan(b, space, backend.Span{Limit: 100})
	}
}

// DropVolatile removes from the model the rows that a lone server loses when it stops.
func (w *Walk) DropVolatile() {
	maps.DeleteFunc(w.Model, func(ref backend.Ref, _ backend.Row) bool { return ref.Kind.Volatile() })
}

func matchesModel(f *fixture) {
	walk, steps := NewWalk(f, 1), 200
	if testing.Short() {
		steps = 40 // under a fleet each waits for an fsync
	}
	for range 4 {
		for range steps {
			walk.Write(pick(walk, f.first, f.peer()))
			walk.Read(f.first)
			walk.Read(f.peer())
		}
		if f.restart() && !f.Shared {
			walk.DropVolatile()
		}
		walk.ReadAll(f.first)
	}
}
