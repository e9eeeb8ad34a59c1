package boards

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// A Window is the stretch of time whose scores a leaderboard shows. Days and
// weeks are in UTC, and weeks begin on Monday.
type Window uint8

// The windows. A write goes to the first three.
const (
	AllTime Window = iota
	Today
	ThisWeek
	Yesterday
	LastWeek
)

// Windows lists every window.
var Windows = [...]Window{AllTime, Today, ThisWeek, Yesterday, LastWeek}

var windowNames = [...]string{"all", "day", "week", "yesterday", "lastWeek"}

// String returns the name by which scripts know the window.
func (w Window) String() string { return windowNames[w] }

// ParseWindow returns the window with this name.
func ParseWindow(name string) (Window, error) {
	i := slices.Index(windowNames[:], name)
	if i < 0 {
		return 0, fmt.Errorf("there is no window %q; the windows are %s", name, strings.Join(windowNames[:], ", "))
	}
	return Window(i), nil
}

// A window's rows are the space named board@all, board@day-2024-01-03 or
// board@week-2024-01-01. These suffixes sort by date.
const (
	allSuffix  = "@all"
	daySuffix  = "@day-"
	weekSuffix = "@week-"
)

const daySeconds = 24 * 60 * 60

// dayOf returns the midnight, in UTC, that began the day of t.
func dayOf(t time.Time) time.Time { return t.UTC().Truncate(daySeconds * time.Second) }

func (w Window) suffix(day time.Time) string {
	monday := day.AddDate(0, 0, -(int(day.Weekday())+6)%7)
	switch w {
	case Today:
		return daySuffix + day.Format(time.DateOnly)
	case Yesterday:
		return daySuffix + day.AddDate(0, 0, -1).Format(time.DateOnly)
	case ThisWeek:
		return weekSuffix + monday.Format(time.DateOnly)
	case LastWeek:
		return weekSuffix + monday.AddDate(0, 0, -7).Format(time.DateOnly)
	}
	return allSuffix
}

// outdated reports whether a space of KindBoard is older than every window of this day.
func outdated(name string, day time.Time) bool {
	suffix := name[max(strings.LastIndexByte(name, '@'), 0):]
	return strings.HasPrefix(suffix, daySuffix) && suffix < Yesterday.suffix(day) ||
		strings.HasPrefix(suffix, weekSuffix) && suffix < LastWeek.suffix(day)
}

// pruneOnce deletes outdated windows in the background, once for each day.
func (s *dbState) pruneOnce(db *persist.DB, day time.Time) {
	if s.pruned.Swap(day.Unix()) == day.Unix() {
		return
	}
	db.Go(func(ctx context.Context) {
		s.pruning.Lock()
		defer s.pruning.Unlock()
		if err := prune(ctx, db, day); err != nil && ctx.Err() == nil {
			db.Log().Warn("old leaderboard windows were not deleted, and will be tried again tomorrow", "error", err)
		}
	})
}

func prune(ctx context.Context, db *persist.DB, day time.Time) error {
	names, err := db.Backend().Spaces(ctx, backend.KindBoard)
	for _, name := range names {
		if err == nil && outdated(name, day) {
			err = deleteRows(ctx, db, backend.KindBoard.Space(name))
		}
	}
	return err
}

// deleteRows deletes the rows of a space, in batches too small to hold up other calls.
func deleteRows(ctx context.Context, db *persist.DB, space backend.Space) error {
	for span := (backend.Span{Limit: 256, KeysOnly: true}); ctx.Err() == nil; {
		rows, err := db.Backend().Scan(ctx, space, span)
		if err != nil || len(rows) == 0 {
			return err
		}
		writes := make([]backend.Write, len(rows))
		for i, row := range rows {
			writes[i] = scoreWrite(space.Ref(row.Key), backend.OpDelete, 0)
		}
		if _, err := db.Backend().Commit(ctx, writes); err != nil {
			return err
		}
		span.After = rows[len(rows)-1].Key
	}
	return ctx.Err()
}

// AllTimeSpace returns where a leaderboard keeps its scores for all time.
func AllTimeSpace(board string) backend.Space { return backend.KindBoard.Space(board + allSuffix) }

// SplitSpace divides the name of a space of backend.KindBoard into its board and its window.
func SplitSpace(name string) (board, window string, ok bool) {
	at := strings.LastIndexByte(name, '@')
	return name[:max(at, 0)], name[at+1:], at > 0
}

// CheckWindow refuses text that SplitSpace could not have returned as a window.
func CheckWindow(window string) error {
	suffix := "@" + window
	_, date, _ := strings.Cut(window, "-")
	day, err := time.Parse(time.DateOnly, date)
	if suffix == allSuffix || err == nil && (suffix == Today.suffix(day) || suffix == ThisWeek.suffix(day)) {
		return nil
	}
	return fmt.Errorf("a window is all, day-YYYY-MM-DD, or week-YYYY-MM-DD with the date of a Monday, not %q", window)
}
