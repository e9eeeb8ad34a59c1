package persist

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"moudserver/persist/backend"
)

// A Window is the stretch of time whose scores a leaderboard shows. Days and
// weeks are in UTC, and weeks begin on Monday.
type Window uint8

// The windows. A write lands in the first three.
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
func (db *DB) pruneOnce(day time.Time) {
	if db.boards.pruned.Swap(day.Unix()) == day.Unix() {
		return
	}
	db.Go(func(ctx context.Context) {
		db.boards.pruning.Lock()
		defer db.boards.pruning.Unlock()
		if err := db.prune(ctx, day); err != nil && ctx.Err() == nil {
			db.Log().Warn("old leaderboard windows were not deleted, and will be tried again tomorrow", "error", err)
		}
	})
}

func (db *DB) prune(ctx context.Context, day time.Time) error {
	names, err := db.backend.Spaces(ctx, backend.KindBoard)
	for _, name := range names {
		if err == nil && outdated(name, day) {
			err = db.empty(ctx, backend.KindBoard.Space(name))
		}
	}
	return err
}

// empty deletes the rows of a space, in batches too small to hold up other calls.
func (db *DB) empty(ctx context.Context, space backend.Space) error {
	for span := (backend.Span{Limit: 256, KeysOnly: true}); ctx.Err() == nil; {
		rows, err := db.backend.Scan(ctx, space, span)
		if err != nil || len(rows) == 0 {
			return err
		}
		writes := make([]backend.Write, len(rows))
		for i, row := range rows {
			writes[i] = scoreWrite(space.Ref(row.Key), backend.OpDelete, 0)
		}
		if _, err := db.backend.Commit(ctx, writes); err != nil {
			return err
		}
		span.After = rows[len(rows)-1].Key
	}
	return ctx.Err()
}

// AllTimeSpace returns where a leaderboard keeps its scores for all time.
func AllTimeSpace(board string) backend.Space { return backend.KindBoard.Space(board + allSuffix) }
