package pages

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"moudserver/gateway/identity"
	"moudserver/persist/boards"
)

const (
	boardsPerPage = 12
	rowsInBrief   = 10
	rowsInFull    = 100
)

var windowTitles = map[boards.Window]string{
	boards.AllTime: "All time", boards.Today: "Today", boards.ThisWeek: "This week",
	boards.Yesterday: "Yesterday", boards.LastWeek: "Last week",
}

// A boardsQuery is what the address of the leaderboards page asks for.
type boardsQuery struct {
	window boards.Window
	only   string // one board, in full
	from   string // the first board on this page
}

func (q boardsQuery) link() string {
	values := url.Values{"window": {q.window.String()}}
	if q.only != "" {
		values.Set("board", q.only)
	}
	if q.from != "" {
		values.Set("from", q.from)
	}
	return "leaderboards?" + values.Encode()
}

type (
	boardsPage struct {
		World  string
		Tabs   []tab
		Boards []board
		All    string // the link back to every board, if only one is shown
		Next   string // the link to more boards, if there are any
	}
	tab struct {
		Title, Link string
		Current     bool
	}
	board struct {
		Name      string
		Ascending bool
		Rows      []row
		More      string // the link to more rows, if there are any
	}
	row struct {
		Rank                int
		Name, Avatar, Score string
	}
)

func (s *site) serveBoards(w http.ResponseWriter, r *http.Request) {
	values := r.URL.Query()
	window, err := boards.ParseWindow(cmp.Or(values.Get("window"), boards.AllTime.String()))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	page, err := s.readBoards(r.Context(), boardsQuery{window, values.Get("board"), values.Get("from")})
	if gate := s.db.Gate(); err == nil {
		err = gate.Wait(r.Context(), gate.Mark())
	}
	if err != nil {
		http.Error(w, "the leaderboards cannot be read just now", http.StatusServiceUnavailable)
		return
	}
	render(w, "boards.html", page)
}

func (s *site) readBoards(ctx context.Context, query boardsQuery) (boardsPage, error) {
	select {
	case s.reading <- struct{}{}:
		defer func() { <-s.reading }()
	case <-ctx.Done():
		return boardsPage{}, ctx.Err()
	}
	page := boardsPage{World: s.name()}
	for _, window := range boards.Windows {
		page.Tabs = append(page.Tabs, tab{windowTitles[window], boardsQuery{window, query.only, query.from}.link(), window == query.window})
	}
	if query.only != "" {
		page.All = boardsQuery{window: query.window}.link()
	}
	sources, err := boards.List(ctx, s.db)
	if err != nil {
		return page, err
	}
	sources = slices.DeleteFunc(sources, func(b *boards.Leaderboard) bool {
		return b.Name() < query.from || query.only != "" && b.Name() != query.only
	})
	if len(sources) > boardsPerPage {
		page.Next = boardsQuery{window: query.window, from: sources[boardsPerPage].Name()}.link()
		sources = sources[:boardsPerPage]
	}
	for _, source := range sources {
		b, err := s.readBoard(ctx, source, query)
		if err != nil {
			return page, err
		}
		page.Boards = append(page.Boards, b)
	}
	return page, nil
}

func (s *site) readBoard(ctx context.Context, source *boards.Leaderboard, query boardsQuery) (board, error) {
	b, count := board{Name: source.Name(), Ascending: source.Ascending()}, rowsInFull
	if query.only == "" {
		count = rowsInBrief + 1
	}
	top, err := source.Top(ctx, count, query.window)
	if err != nil {
		return b, err
	}
	if query.only == "" && len(top) > rowsInBrief {
		top, b.More = top[:rowsInBrief], boardsQuery{window: query.window, only: b.Name}.link()
	}
	for _, ranked := range top {
		name := ranked.Key // a board may also rank guilds, or anything else
		if uuid.Validate(ranked.Key) == nil {
			if name, err = identity.Name(ctx, s.db.Backend(), ranked.Key); err != nil {
				return b, err
			}
		}
		b.Rows = append(b.Rows, row{ranked.Rank, name, "avatars/" + url.PathEscape(ranked.Key), formatScore(ranked.Score)})
	}
	return b, nil
}

// formatScore groups the thousands, and keeps three decimal places.
func formatScore(score float64) string {
	size := math.Abs(score)
	if size >= 1e18 || size < 0.001 && size > 0 {
		return strconv.FormatFloat(score, 'g', 4, 64)
	}
	text := strconv.FormatFloat(size, 'f', 3, 64)
	for at := len(text) - len("000.000"); at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	if score < 0 {
		text = "-" + text
	}
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}
