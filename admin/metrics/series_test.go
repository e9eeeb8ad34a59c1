package metrics

import (
	"slices"
	"testing"
	"time"
)

func TestSeriesKeepsOnlyRecentWholeSeconds(t *testing.T) {
	var s Series
	at := func(second int64) time.Time { return time.Unix(1_000_000+second, 0) }
	s.Add(at(-Span-1), time.Hour) // in the slot that second 0 takes over
	s.Add(at(-Span-5), time.Hour)
	s.Add(at(0), time.Millisecond)
	s.Add(at(0), 3*time.Millisecond)
	s.Add(at(1), time.Hour)
	want := make([]Point, Span)
	want[Span-1] = Point{Count: 2, MeanMS: 2, MaxMS: 3}
	if got := s.Points(at(1)); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
