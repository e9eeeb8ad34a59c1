package syntax

import (
	"strings"
	"unicode/utf8"
)

// A lexer cuts source into tokens. It never fails: malformed text becomes a token that the parser will not expect.
type lexer struct {
	src       string
	offset    int
	line      int
	lineStart int
	// braces has an entry for each open brace inside an interpolated string: true if it closes a hole.
	braces []bool
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|' ')-'a' < 26 || c == '_' }
func isSpace(c byte) bool  { return c == ' ' || c-'\t' < 5 }

// peek returns the byte n ahead, or 0 past the end.
func (l *lexer) peek(n int) byte {
	if i := l.offset + n; i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *lexer) position() position { return position{l.line, l.offset - l.lineStart} }

// step moves past one byte, which may end a line.
func (l *lexer) step() {
	if l.src[l.offset] == '\n' {
		l.line++
		l.lineStart = l.offset + 1
	}
	l.offset++
}

func (l *lexer) skipSpace() {
	for isSpace(l.peek(0)) {
		l.step()
	}
}

func (l *lexer) skipLine() {
	for l.offset < len(l.src) && l.src[l.offset] != '\n' && l.src[l.offset] != '\r' {
		l.offset++
	}
}

func (l *lexer) word() string {
	start := l.offset
	for c := l.peek(0); isLetter(c) || isDigit(c); c = l.peek(0) {
		l.offset++
	}
	return l.src[start:l.offset]
}

func (l *lexer) scan() token {
	for {
		l.skipSpace()
		t := token{position: l.position()}
		if l.peek(0) != '-' || l.peek(1) != '-' {
			t.kind, t.text = l.scanToken()
			return t
		}
		l.offset += 2
		if level, ok := l.longOpening(); !ok {
			l.skipLine()
		} else if _, ok := l.longBody(level); !ok {
			t.kind = tBadComment
			return t
		}
	}
}

func (l *lexer) scanToken() (kind, string) {
	if l.offset == len(l.src) {
		return tEOF, ""
	}
	c := l.src[l.offset]
	switch {
	case isLetter(c):
		text := l.word()
		for _, k := range spelled[c] {
			if spellings[k] == text {
				return k, text
			}
		}
		return tName, text
	case isDigit(c), c == '.' && isDigit(l.peek(1)):
		return tNumber, l.number()
	case c >= utf8.RuneSelf:
		_, size := utf8.DecodeRuneInString(l.src[l.offset:])
		l.offset += size
		return tBadUnicode, l.src[l.offset-size : l.offset]
	}
	for _, k := range spelled[c] {
		if strings.HasPrefix(l.src[l.offset:], spellings[k]) {
			l.offset += len(spellings[k])
			return k, ""
		}
	}
	if level, ok := l.longOpening(); ok {
		if text, ok := l.longBody(level); ok {
			return tLongString, text
		}
		return tBadString, ""
	} else if level > 0 {
		l.offset += 1 + level
		return tBadString, ""
	}
	l.offset++
	switch c {
	case '"', '\'':
		return l.quoted(c, tString, 0)
	case '`':
		return l.quoted(c, tInterpWhole, tInterpBegin)
	case '@':
		return tAttribute, l.word()
	case '{':
		if len(l.braces) > 0 {
			l.braces = append(l.braces, false)
		}
	case '}':
		if n := len(l.braces) - 1; n >= 0 {
			hole := l.braces[n]
			if l.braces = l.braces[:n]; hole {
				return l.quoted('`', tInterpEnd, tInterpMid)
			}
		}
	}
	return kind(c), ""
}

// number takes everything that looks like part of a number, so that "1x" is one malformed token.
func (l *lexer) number() string {
	start := l.offset
	for c := l.peek(0); isDigit(c) || c == '.' || c == '_'; c = l.peek(0) {
		l.offset++
	}
	if l.peek(0)|' ' == 'e' && (l.peek(1) == '+' || l.peek(1) == '-') {
		l.offset += 2
	}
	l.word()
	return l.src[start:l.offset]
}

// longOpening reports whether "[==[" comes next, and counts the equals signs after a bracket.
func (l *lexer) longOpening() (level int, ok bool) {
	if l.peek(0) != '[' {
		return 0, false
	}
	for l.peek(1+level) == '=' {
		level++
	}
	return level, l.peek(1+level) == '['
}

// longBody moves past a long string or comment, and returns what is between its brackets.
func (l *lexer) longBody(level int) (string, bool) {
	l.offset += level + 2
	start := l.offset
	size := strings.Index(l.src[start:], "]"+strings.Repeat("=", level)+"]")
	end := start + size + level + 2
	if size < 0 {
		end = len(l.src)
	}
	for l.offset < end {
		l.step()
	}
	return l.src[start : start+max(size, 0)], size >= 0
}

// quoted reads up to the quote and returns closed or, in an interpolated string, up to a brace and returns open.
func (l *lexer) quoted(quote byte, closed, open kind) (kind, string) {
	start := l.offset
	for l.offset < len(l.src) {
		switch c := l.src[l.offset]; {
		case c == quote:
			l.offset++
			return closed, l.src[start : l.offset-1]
		case c == '\n', c == '\r':
			return tBadString, ""
		case c == '\\':
			l.escape()
		case c == '{' && quote == '`':
			l.braces = append(l.braces, true)
			if l.offset++; l.peek(0) == '{' {
				l.offset++
				return tBadBraces, ""
			}
			return open, l.src[start : l.offset-1]
		default:
			l.offset++
		}
	}
	return tBadString, ""
}

// escape moves past as much of an escape as could be mistaken for the string's end or for a hole.
func (l *lexer) escape() {
	l.offset++
	if l.offset == len(l.src) {
		return
	}
	c := l.src[l.offset]
	l.step()
	switch {
	case c == 'z':
		l.skipSpace()
	case c == '\r' && l.peek(0) == '\n', c == 'u' && l.peek(0) == '{':
		l.step()
	}
}
