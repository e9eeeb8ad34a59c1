package console

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"moudserver/internal/logging"
)

const (
	feedLines   = 1000
	longestLine = 4096
)

// A Feed keeps the latest prints and log records, for the page. The zero value is
// ready, and it is safe for concurrent use.
type Feed struct {
	mu    sync.Mutex
	ring  []line
	count int
}

type line struct {
	Number int    `json:"n"`  // from 1
	At     int64  `json:"at"` // Unix milliseconds
	Level  string `json:"level"`
	Text   string `json:"text"`
}

// Write takes what a script has printed.
func (f *Feed) Write(text []byte) (int, error) {
	f.add("print", string(text[:min(len(text), longestLine+1)]))
	return len(text), nil
}

func (f *Feed) add(level, text string) {
	if len(text) > longestLine {
		text = text[:longestLine] + "..."
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.ring) < feedLines {
		f.ring = append(f.ring, line{})
	}
	f.ring[f.count%feedLines] = line{f.count + 1, time.Now().UnixMilli(), level, text}
	f.count++
}

// after returns the lines after a number, with unprintable characters escaped.
func (f *Feed) after(number int) []line {
	lines := []line{}
	f.mu.Lock()
	for i := max(number, f.count-len(f.ring)); i < f.count; i++ {
		lines = append(lines, f.ring[i%feedLines])
	}
	f.mu.Unlock()
	for i := range lines {
		parts := strings.Split(strings.TrimRight(lines[i].Text, "\n"), "\n")
		for j := range parts {
			parts[j] = logging.Printable(parts[j])
		}
		lines[i].Text = strings.Join(parts, "\n")
	}
	return lines
}

// Handler returns a handler that adds log records to the feed.
func (f *Feed) Handler() slog.Handler { return feedHandler{feed: f} }

type feedHandler struct {
	feed  *Feed
	attrs []slog.Attr
}

func (h feedHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}
func (h feedHandler) WithGroup(string) slog.Handler { return h }

func (h feedHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return feedHandler{h.feed, slices.Concat(h.attrs, attrs)}
}

func (h feedHandler) Handle(_ context.Context, r slog.Record) error {
	r = r.Clone()
	r.AddAttrs(h.attrs...)
	text := r.Message
	r.Attrs(func(a slog.Attr) bool {
		text += "  " + a.String()
		return true
	})
	h.feed.add(strings.ToLower(r.Level.String()), text)
	return nil
}
