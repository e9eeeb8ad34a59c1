package backend

import "strings"

// A Span selects the keys that Scan returns.
type Span struct {
	Prefix   string // literal
	After    string // if set, only keys beyond this one, in the direction of the scan
	Limit    int    // at least 1
	Reverse  bool
	KeysOnly bool // the caller reads only Row.Key
}

// Bounds returns the span as a range of keys: from low, inclusive, up to high,
// exclusive. An empty high leaves that side open.
func (s Span) Bounds() (low, high string) {
	low = s.Prefix
	end := len(s.Prefix)
	for end > 0 && s.Prefix[end-1] == 0xff {
		end--
	}
	if end > 0 {
		high = s.Prefix[:end-1] + string([]byte{s.Prefix[end-1] + 1})
	}
	switch {
	case s.After == "":
	case !s.Reverse:
		low = max(low, s.After+"\x00")
	case high == "" || s.After < high:
		high = s.After
	}
	return low, high
}

// Compare orders two keys in the direction of the scan.
func (s Span) Compare(a, b string) int {
	if s.Reverse {
		return strings.Compare(b, a)
	}
	return strings.Compare(a, b)
}

// A RankQuery selects consecutive rows of a scored space. Equal scores are in
// ascending key order in both directions.
type RankQuery struct {
	Ascending bool

	// If Key is set, the answer is that key's row with up to Around rows on
	// each side, or nothing if the key has no score.
	Key    string
	Around int

	// Otherwise it is the first Limit rows whose scores are from Min to Max.
	// Infinite bounds leave that side open.
	Limit    int
	Min, Max float64
}

// A Ranked is a score and its place in the whole space, from 1.
type Ranked struct {
	Rank  int
	Key   string
	Score float64
}
