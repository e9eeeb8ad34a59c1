package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// An Error is an error in a script's source.
type Error struct {
	File    string
	Line    int // from 1
	Column  int // in bytes, from 1; 0 if unknown
	Message string
	Source  string // the text of the line; empty if unknown
}

// Error returns "file:line: message", as Luau words it.
func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// excerptRunes is how much of a long line Detail shows on each side of the caret.
const excerptRunes = 80

// Detail returns "file:line:column: message", and then the source line with a caret under the error.
// The column counts characters, as editors do. What is unknown is left out.
func (e *Error) Detail() string {
	if e.Column < 1 {
		return e.Error()
	}
	split := min(e.Column-1, len(e.Source))
	heading := fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, 1+utf8.RuneCountInString(e.Source[:split]), e.Message)
	if strings.TrimSpace(e.Source) == "" {
		return heading
	}
	before, after := printable(e.Source[:split]), printable(e.Source[split:])
	if len(before) > excerptRunes {
		before = append([]rune("..."), before[len(before)-excerptRunes:]...)
	}
	if len(after) > excerptRunes {
		after = append(after[:excerptRunes], []rune("...")...)
	}
	indent := 0
	for _, r := range before {
		indent += cells(r)
	}
	gutter := fmt.Sprintf("%4d", e.Line)
	return fmt.Sprintf("%s\n%s | %s%s\n%*s | %*s^", heading, gutter, string(before), string(after), len(gutter), "", indent, "")
}

// printable expands tabs and replaces what a terminal would act on rather than show.
func printable(s string) []rune {
	var out []rune
	for _, r := range s {
		switch {
		case r == '\t':
			out = append(out, ' ', ' ', ' ', ' ')
		case unicode.IsControl(r):
			out = append(out, unicode.ReplacementChar)
		default:
			out = append(out, r)
		}
	}
	return out
}

// cells returns how many terminal columns r takes.
func cells(r rune) int {
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if k := width.LookupRune(r).Kind(); k == width.EastAsianWide || k == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
