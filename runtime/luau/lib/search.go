package lib

import (
	"strings"

	"moudserver/runtime/luau/lib/pattern"
	"moudserver/runtime/luau/vm"
)

// The cache holds at most this many patterns, each of at most this many bytes.
const (
	cachedPatterns = 512
	cachedLength   = 256
)

func (s *state) compile(t *vm.Thread, text string) *pattern.Pattern {
	if len(text) > cachedLength {
		t.Reserve(len(text) * pattern.StepSize)
		return pattern.Compile(text)
	}
	p := s.patterns[text]
	if p == nil {
		if len(s.patterns) == cachedPatterns {
			clear(s.patterns)
		}
		p = pattern.Compile(text)
		s.patterns[text] = p
	}
	return p
}

func capture(m *pattern.Matcher, i int) vm.Value {
	text, position := m.Capture(i)
	if position != 0 {
		return vm.Int(position)
	}
	return substring(text, m.Subject)
}

// appendCaptures appends the captures of the latest match or, if there are fewer than least, the whole match.
func appendCaptures(values []vm.Value, m *pattern.Matcher, least int) []vm.Value {
	for i := range max(m.Pattern.Captures(), least) {
		values = append(values, capture(m, i))
	}
	return values
}

// searchArgs reads the arguments of find and match. The offset from may lie past the subject.
func searchArgs(t *vm.Thread) (subject, text string, from int) {
	subject, text = t.CheckString(1), t.CheckString(2)
	return subject, text, max(position(optInt(t, 3, 1), len(subject)), 1) - 1
}

func (s *state) find(t *vm.Thread) int {
	subject, text, from := searchArgs(t)
	if from <= len(subject) && (t.Arg(4).Truthy() || pattern.IsPlain(text)) {
		before, _, found := strings.Cut(subject[from:], text)
		if scan(t, len(before)+len(text)); !found {
			return t.Return(vm.Nil)
		}
		return t.Return(vm.Int(from+len(before)+1), vm.Int(from+len(before)+len(text)))
	}
	m := pattern.Matcher{Host: t, Pattern: s.compile(t, text), Subject: subject}
	if !m.Find(from) {
		return t.Return(vm.Nil)
	}
	results := append(make([]vm.Value, 0, 8), vm.Int(m.Start+1), vm.Int(m.End))
	return t.Return(appendCaptures(results, &m, 0)...)
}

func (s *state) match(t *vm.Thread) int {
	subject, text, from := searchArgs(t)
	m := pattern.Matcher{Host: t, Pattern: s.compile(t, text), Subject: subject}
	if !m.Find(from) {
		return t.Return(vm.Nil)
	}
	return t.Return(appendCaptures(make([]vm.Value, 0, 8), &m, 1)...)
}

// resume returns where the search for the next match begins: an empty match is not found twice.
func resume(m *pattern.Matcher) int { return max(m.End, m.Start+1) }

func (s *state) gmatch(t *vm.Thread) int {
	subject, text := t.CheckString(1), t.CheckString(2)
	if strings.HasPrefix(text, "^") {
		text = "%" + text // gmatch has no anchor
	}
	m, from := pattern.Matcher{Pattern: s.compile(t, text), Subject: subject}, 0
	return t.Return(vm.NewFunc("", func(t *vm.Thread) int {
		if m.Host = t; !m.Find(from) {
			return 0
		}
		from = resume(&m)
		return t.Return(appendCaptures(make([]vm.Value, 0, 8), &m, 1)...)
	}))
}

func (s *state) gsub(t *vm.Thread) int {
	subject, text, with := t.CheckString(1), t.CheckString(2), t.Arg(3)
	limit := optInt(t, 4, len(subject)+1)
	_, isTable := with.Table()
	var template string
	switch {
	case with.Kind() == vm.KindString, with.Kind() == vm.KindNumber:
		template = t.CheckString(3)
	case !isTable && !with.IsFunction():
		t.TypeError(3, "string/function/table")
	}
	m := pattern.Matcher{Host: t, Pattern: s.compile(t, text), Subject: subject}
	if m.Pattern.Anchored() {
		limit = min(limit, 1)
	}
	var out []byte
	count, copied := 0, 0
	for from := 0; count < limit && m.Find(from); from = resume(&m) {
		if count++; count == 1 {
			out = grow(t, out, len(subject))
		}
		out, copied = add(t, out, subject[copied:m.Start]), m.End
		switch {
		case isTable:
			out = addReplacement(t, out, &m, t.Index(with, capture(&m, 0)))
		case with.IsFunction():
			out = addReplacement(t, out, &m, callback(t, with, appendCaptures(make([]vm.Value, 0, 8), &m, 1)...))
		default:
			out = addTemplate(t, out, &m, template)
		}
	}
	if count == 0 {
		return t.Return(vm.String(subject), vm.Int(0))
	}
	return t.Return(adopt(add(t, out, subject[copied:])), vm.Int(count))
}

// addReplacement appends what a table or function gave for the latest match.
func addReplacement(t *vm.Thread, out []byte, m *pattern.Matcher, v vm.Value) []byte {
	if !v.Truthy() {
		return add(t, out, m.Subject[m.Start:m.End])
	}
	out, ok := addText(t, out, v)
	if !ok {
		t.Errorf("invalid replacement value (a %s)", v.TypeName())
	}
	return out
}

// addTemplate appends template, with %0 to %9 taken from the latest match.
func addTemplate(t *vm.Thread, out []byte, m *pattern.Matcher, template string) []byte {
	t.Charge(len(template))
	for {
		plain, rest, found := strings.Cut(template, "%")
		if out = add(t, out, plain); !found {
			return out
		}
		switch {
		case rest == "" || rest[0] != '%' && rest[0]-'0' > 9:
			t.Errorf("invalid use of '%%' in replacement string")
		case rest[0] == '%':
			out = add(t, out, "%")
		case rest[0] == '0':
			out = add(t, out, m.Subject[m.Start:m.End])
		default:
			text, position := m.Capture(int(rest[0] - '1'))
			if out = add(t, out, text); position != 0 {
				out, _ = addText(t, out, vm.Int(position))
			}
		}
		template = rest[1:]
	}
}
