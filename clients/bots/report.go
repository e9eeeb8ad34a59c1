package bots

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"sync/atomic"
	"time"
)

// A Report is what the bots saw once all had joined.
type Report struct {
	Connections int     `json:"connections"`
	JoinSeconds float64 `json:"joinSeconds"`
	Seconds     float64 `json:"seconds"`

	Sent         int64  `json:"sent"`
	Answered     int64  `json:"answered"` // calls that succeeded, and pings
	Failed       int64  `json:"failed"`   // calls that were answered with an error
	FirstFailure string `json:"firstFailure,omitempty"`
	Frames       int64  `json:"frames"` // received
	Bytes        int64  `json:"bytes"`

	// The round trips of those answered, in milliseconds, rounded up by at most 1%.
	P50 float64 `json:"p50"`
	P90 float64 `json:"p90"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
}

// Print writes the report as a table, or as one line of JSON.
func (r *Report) Print(w io.Writer, asJSON bool) {
	if asJSON {
		line, _ := json.Marshal(r) // its numbers are finite
		fmt.Fprintf(w, "%s\n", line)
		return
	}
	count := func(what string, n int64, more string) {
		fmt.Fprintf(w, "%-9s %d (%.0f a second)%s\n", what, n, float64(n)/r.Seconds, more)
	}
	fmt.Fprintf(w, "players   %d, who joined in %.2f s and played for %.2f s\n", r.Connections, r.JoinSeconds, r.Seconds)
	count("sent", r.Sent, "")
	count("answered", r.Answered, "")
	if r.Failed > 0 {
		count("failed", r.Failed, fmt.Sprintf(", the first with %q", r.FirstFailure))
	}
	count("received", r.Frames, fmt.Sprintf(", %.2f MB in all", float64(r.Bytes)/1e6))
	if r.Answered > 0 {
		fmt.Fprintf(w, "latency   p50 %.2f ms, p90 %.2f ms, p99 %.2f ms, max %.2f ms\n", r.P50, r.P90, r.P99, r.Max)
	}
}

// counters are safe for concurrent use.
type counters struct {
	sent, failed, frames, bytes atomic.Int64
	firstFailure                atomic.Pointer[string]
	latency                     histogram
}

func (c *counters) fail(reason string) {
	c.firstFailure.CompareAndSwap(nil, &reason)
	c.failed.Add(1)
}

func (c *counters) report(connections int, joining, playing time.Duration) *Report {
	r := &Report{
		Connections: connections,
		JoinSeconds: joining.Seconds(),
		Seconds:     playing.Seconds(),
		Answered:    c.latency.count(),
		Failed:      c.failed.Load(),
		Sent:        c.sent.Load(),
		Frames:      c.frames.Load(),
		Bytes:       c.bytes.Load(),
	}
	if reason := c.firstFailure.Load(); reason != nil {
		r.FirstFailure = *reason
	}
	quantile := func(share float64) float64 { return c.latency.nth(int64(math.Ceil(share * float64(r.Answered)))) }
	if r.Answered > 0 {
		r.P50, r.P90, r.P99, r.Max = quantile(0.5), quantile(0.9), quantile(0.99), quantile(1)
	}
	return r
}

// A histogram counts durations from a microsecond to hours, in buckets 1% apart.
type histogram [2400]atomic.Int64

var bucketWidth = math.Log(1.01)

func (h *histogram) add(d time.Duration) {
	micros := max(float64(d)/float64(time.Microsecond), 1)
	h[min(int(math.Ceil(math.Log(micros)/bucketWidth)), len(h)-1)].Add(1)
}

func (h *histogram) count() (n int64) {
	for i := range h {
		n += h[i].Load()
	}
	return n
}

// nth returns the nth shortest duration, from 1, in milliseconds.
func (h *histogram) nth(n int64) float64 {
	bucket := 0
	for ; bucket < len(h)-1; bucket++ {
		if n -= h[bucket].Load(); n <= 0 {
			break
		}
	}
	return math.Exp(float64(bucket)*bucketWidth) / 1000
}
