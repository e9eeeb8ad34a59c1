package pages

import (
	"fmt"
	"html"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
	"moudserver/persist/boards"
)

func TestBoards(t *testing.T) {
	options := persist.Options{Now: func() time.Time { return time.Date(2024, 1, 3, 12, 0, 0, 0, time.UTC) }}
	db := persist.New(journal.Memory(options.Backend()), options)
	defer db.Close()
	for b := range boardsPerPage + 1 {
		board, _ := boards.NewLeaderboard(db, fmt.Sprintf("a&b %02d", b), b == 0)
		for n := range rowsInBrief + 2 {
			if err := board.Set(t.Context(), fmt.Sprint("guild", n), float64(n)); err != nil {
				t.Fatal(err)
			}
		}
	}
	handler := New(db, func() string { return "world" })
	get := func(link string, boards, rows int, first string) string {
		t.Helper()
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest("GET", "/"+link, nil))
		page := w.Body.String()
		_, names, _ := strings.Cut(page, `class="name">`)
		if strings.Count(page, "<section>") != boards || strings.Count(page, "<li>") != rows || !strings.HasPrefix(names, first) {
			t.Fatalf("%s does not have %d boards and %d rows from %s:\n%s", link, boards, rows, first, page)
		}
		return page
	}
	link := func(page, text string) string {
		return html.UnescapeString(regexp.MustCompile(`href="([^"]*)">` + text).FindStringSubmatch(page)[1])
	}

	front := get("leaderboards", boardsPerPage, boardsPerPage*rowsInBrief, "guild0<")
	get(link(front, "More boards"), 1, rowsInBrief, "guild11<")
	full := get(link(front, "Show the top 100"), 1, rowsInBrief+2, "guild0<")
	get(link(full, "Today"), 1, rowsInBrief+2, "guild0<")
	get(link(full, "Yesterday"), 1, 0, "")
}

func TestFormatScore(t *testing.T) {
	for score, want := range map[float64]string{
		0: "0", 100: "100", 1000: "1,000", -1234567.25: "-1,234,567.25", 0.1 + 0.2: "0.3", 999.9999: "1,000", 1e-5: "1e-05", 1e30: "1e+30",
	} {
		if got := formatScore(score); got != want {
			t.Errorf("formatScore(%v) = %s; want %s", score, got, want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const name = `"><script>{{content}}`
	db := persist.New(journal.Memory(backend.Options{}), persist.Options{})
	defer db.Close()
	board, _ := boards.NewLeaderboard(db, name, false)
	if err := board.Set(t.Context(), name, 1); err != nil {
		t.Fatal(err)
	}
	for link, times := range map[string]int{"/": 2, "/leaderboards?from=%22%3E%3Cscript%3E": 4} {
		w := httptest.NewRecorder()
		New(db, func() string { return name }).ServeHTTP(w, httptest.NewRequest("GET", link, nil))
		if page := w.Body.String(); strings.Contains(page, "<script>") || strings.Count(page, html.EscapeString(name)) != times {
			t.Errorf("%s does not show the name %d times, as text:\n%s", link, times, page)
		}
	}
}
