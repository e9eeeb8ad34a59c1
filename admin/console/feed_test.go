package console

import (
	"fmt"
	"strings"
	"testing"
)

func TestFeedIsBounded(t *testing.T) {
	var feed Feed
	for i := 1; i <= 2500; i++ {
		fmt.Fprintln(&feed, i)
	}
	if lines := feed.after(0); len(lines) != feedLines || lines[0].Text != "1501" || lines[0].Number != 1501 {
		t.Errorf("got %d lines, from %v", len(lines), lines[0])
	}
	fmt.Fprint(&feed, "\xff\x1b\n", strings.Repeat("x", 1<<20))
	if lines := feed.after(2500); len(lines) != 1 || len(lines[0].Text) > 2*longestLine || !strings.HasPrefix(lines[0].Text, "\\xff\\x1b\nx") {
		t.Errorf("got %.100v", lines)
	}
}
