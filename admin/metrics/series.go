package metrics

import (
	"sync"
	"time"
)

// Span is how many seconds a Series remembers.
const Span = 120

// A Series sums up durations for each recent second. The zero value is ready, and
// it is safe for concurrent use.
type Series struct {
	mu      sync.Mutex
	seconds [Span + 1]second // the extra one is the present second
}

type second struct {
	unix     int64
	count    int
	sum, max time.Duration
}

// A Point is one second of a Series.
type Point struct {
	Count  int     `json:"count"`
	MeanMS float64 `json:"mean"`
	MaxMS  float64 `json:"max"`
}

// Add records a duration that ended now.
func (s *Series) Add(now time.Time, d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := s.slot(now.Unix())
	if at.unix != now.Unix() {
		*at = second{unix: now.Unix()}
	}
	at.count, at.sum, at.max = at.count+1, at.sum+d, max(at.max, d)
}

func (s *Series) slot(unix int64) *second { return &s.seconds[uint64(unix)%(Span+1)] }

// Points returns the Span whole seconds before now, oldest first.
func (s *Series) Points(now time.Time) []Point {
	s.mu.Lock()
	defer s.mu.Unlock()
	points := make([]Point, Span)
	for i := range points {
		unix := now.Unix() - Span + int64(i)
		if at := s.slot(unix); at.unix == unix {
			points[i] = Point{at.count, milliseconds(at.sum / time.Duration(at.count)), milliseconds(at.max)}
		}
	}
	return points
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
