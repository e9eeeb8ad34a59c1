package conformance

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"moudserver/persist/backend"

	"golang.org/x/sync/errgroup"
)

const racers, rounds = 6, 15

// race runs round many times in each of several goroutines, on two servers where there can be.
func (f *fixture) race(round func(b backend.Backend, racer int) error) {
	f.Helper()
	backends := []backend.Backend{f.first, f.peer()}
	var group errgroup.Group
	for racer := range racers {
		group.Go(func() error {
			for done := 0; done < rounds; {
				err := round(backends[racer%2], racer)
				if err == nil {
					done++
				} else if !errors.Is(err, backend.ErrConflict) {
					return err
				}
			}
			return nil
		})
	}
	f.check(group.Wait())
}

func counter(row backend.Row) int {
	n, _ := strconv.Atoi(string(row.Value)) // a missing row counts 0
	return n
}

func racingUpdates(f *fixture) {
	ref := saves.Ref("count")
	f.race(func(b backend.Backend, _ int) error {
		row, err := b.Read(f.Context(), ref)
		if err == nil {
			_, err = b.Commit(f.Context(), []backend.Write{put(ref, row.Rev, strconv.Itoa(counter(row)+1))})
		}
		return err
	})
	equal(f, "count", counter(f.read(ref)), racers*rounds)
}

// racingSums also names its rows in both orders, which must not deadlock.
func racingSums(f *fixture) {
	var sums [racers][]float64
	f.race(func(b backend.Backend, racer int) error {
		writes := []backend.Write{op(scores.Ref("a"), backend.OpAdd, backend.AnyRev, 1), op(scores.Ref("b"), backend.OpAdd, backend.AnyRev, 1)}
		if racer >= racers/2 {
			slices.Reverse(writes)
		}
		if _, err := b.Commit(f.Context(), writes); err != nil {
			return fmt.Errorf("a sum failed: %s", err.Error()) // a conflict too
		}
		if writes[0].Score != writes[1].Score {
			return fmt.Errorf("one batch gave the sums %v and %v", writes[0].Score, writes[1].Score)
		}
		sums[racer] = append(sums[racer], writes[0].Score)
		return nil
	})
	all := slices.Concat(sums[:]...)
	slices.Sort(all)
	for i, sum := range all {
		equal(f, "sum", sum, float64(i+1))
	}
}

// racingChecks has each racer write one row from what it read in the other, which
// loses a step unless a checked row is held until the batch is applied.
func racingChecks(f *fixture) {
	refs := []backend.Ref{saves.Ref("left"), saves.Ref("right")}
	f.race(func(b backend.Backend, racer int) error {
		own, other := refs[racer%2], refs[1-racer%2]
		ownRow, ownErr := b.Read(f.Context(), own)
		otherRow, otherErr := b.Read(f.Context(), other)
		if err := errors.Join(ownErr, otherErr); err != nil {
			return err
		}
		next := strconv.Itoa(max(counter(ownRow), counter(otherRow)) + 1)
		_, err := b.Commit(f.Context(), []backend.Write{put(own, ownRow.Rev, next), op(other, backend.OpCheck, otherRow.Rev, 0)})
		return err
	})
	equal(f, "count", max(counter(f.read(refs[0])), counter(f.read(refs[1]))), racers*rounds)
}
