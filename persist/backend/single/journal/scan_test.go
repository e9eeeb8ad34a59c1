package journal

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"moudserver/persist/backend"
	"moudserver/persist/backend/conformance"
)

// A scanFixture is a backend over numbered rows, which folds only when it is told to.
type scanFixture struct {
	*testing.T
	b     *Backend
	disk  *fakeDisk
	model conformance.Model
}

func numbered(i int) string { return fmt.Sprintf("%04d", i) }

func newScanFixture(t *testing.T, rows int) *scanFixture {
	roomy := lazy
	roomy.dirty, roomy.journal, roomy.step = 1<<30, 1<<30, 20_000
	s := &scanFixture{T: t, disk: newDisk(), model: conformance.Model{}}
	s.b = start(t, s.disk, quiet, roomy)
	s.write(backend.OpPut, 0, rows, 1)
	s.fold()
	return s
}

func (s *scanFixture) write(op backend.Op, from, to, stride int) {
	var writes []backend.Write
	for i := from; i < to; i += stride {
		writes = append(writes, backend.Write{Ref: saves.Ref(numbered(i)), Op: op, Expect: backend.AnyRev, Value: []byte("1")})
	}
	if len(writes) > 0 {
		s.model.Apply(writes, commit(s, s.b, writes))
	}
}

func (s *scanFixture) beginFold() {
	check(s, s.b.Wait(s.Context(), s.b.Mark()))
	s.b.mu.Lock()
	defer s.b.mu.Unlock()
	s.b.writer.foldSoon()
}

func (s *scanFixture) fold() {
	s.beginFold()
	until(s, s.b, folded)
}

// scan compares a scan with the model's, and returns how many rows it read from the disk.
func (s *scanFixture) scan(span backend.Span) int {
	s.Helper()
	before := s.disk.scanned
	got, err := s.b.Scan(s.Context(), saves, span)
	check(s, err)
	if want := s.model.Scan(saves, span); fmt.Sprint(got) != fmt.Sprint(want) {
		s.Fatalf("%+v:\n got %v\nwant %v", span, got, want)
	}
	return s.disk.scanned - before
}

func TestScansAmongRunsOfRemovalsMatchTheModel(t *testing.T) {
	const rows = 700
	rng, s := rand.New(rand.NewPCG(1, 1)), newScanFixture(t, rows)
	for range 600 {
		switch from, call := rng.IntN(rows), rng.IntN(40); {
		case call == 0:
			s.beginFold()
		case call < 3:
			s.write(backend.OpPut, from, min(from+300, rows), 1+rng.IntN(3))
		case call < 10:
			s.write(backend.OpDelete, from, min(from+rng.IntN(300), rows), 1)
		case call < 18:
			s.write(backend.OpPut, from, from+1, 1)
		default:
			span := backend.Span{Limit: []int{1, 5, 100, math.MaxInt}[rng.IntN(4)], Reverse: rng.IntN(2) == 0}
			if rng.IntN(2) == 0 {
				span.After = numbered(from)
			}
			if rng.IntN(4) == 0 {
				span.Prefix = numbered(rng.IntN(rows))[:2]
			}
			s.scan(span)
		}
	}
}

func TestAScanStepsOverRemovalsOnce(t *testing.T) {
	for _, reverse := range []bool{false, true} {
		s, span := newScanFixture(t, 1000), backend.Span{Limit: 10, Reverse: reverse}
		s.write(backend.OpDelete, 5, 995, 1)
		s.scan(span)
		s.write(backend.OpPut, 500, 501, 1)
		if read := s.scan(span); read > 100 {
			t.Errorf("a scan for 10 rows read %d", read)
		}
	}
}

func TestAScanLooksNoFurtherThanItsLastRow(t *testing.T) {
	s := newScanFixture(t, 3000)
	s.write(backend.OpDelete, 0, 3000, 2)
	if read := s.scan(backend.Span{Limit: 10}); read > 100 {
		t.Errorf("a scan for 10 rows read %d", read)
	}
}

func TestARowWrittenBehindAScanIsInTheNext(t *testing.T) {
	s, pages := newScanFixture(t, 500), 0
	s.write(backend.OpDelete, 0, 490, 1)
	s.disk.intercept(func(call string) error {
		if call == "scan done" {
			if pages++; pages == 3 {
				s.write(backend.OpPut, 7, 8, 1)
			}
		}
		return nil
	})
	_, err := s.b.Scan(t.Context(), saves, backend.Span{Limit: 1})
	check(t, err)
	s.scan(backend.Span{Limit: 2})
}

func TestALongScanHeedsItsContext(t *testing.T) {
	s := newScanFixture(t, 3*manyRemovals)
	s.write(backend.OpDelete, 1, 3*manyRemovals, 1)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.b.Scan(ended, saves, backend.Span{Limit: 1})
	check(t, err)
	if _, err := s.b.Scan(ended, saves, backend.Span{Limit: 2}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}
