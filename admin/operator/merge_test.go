package operator

import (
	"errors"
	"strings"
	"testing"

	"moudserver/internal/jsontext"
)

func TestMerge(t *testing.T) {
	parse := func(text string) jsontext.Value {
		v, err := jsontext.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	for _, c := range []struct{ name, base, mine, present, want, conflict string }{
		{"other fields", `{"a":1,"b":1}`, `{"a":2,"b":1}`, `{"a":1,"b":5,"c":1}`, `{"a":2,"b":5,"c":1}`, ""},
		{"a removed field", `{"a":1,"b":1}`, `{"b":1}`, `{"a":1,"b":2}`, `{"b":2}`, ""},
		{"the game's removal stays", `{"a":1,"b":1}`, `{"a":1,"b":2}`, `{"b":1}`, `{"b":2}`, ""},
		{"both add items", `["a"]`, `["x","a"]`, `["a","b"]`, `["a","b","x"]`, ""},
		{"both fill an empty list", `{}`, `["x"]`, `["b"]`, `["b","x"]`, ""},
		{"one twin is removed", `["a","b"]`, `["b"]`, `["c","a","b","a"]`, `["c","b","a"]`, ""},
		{"a list is emptied", `["a"]`, `{}`, `["a","b"]`, `["b"]`, ""},
		{"the same number", `{"a":{"n":1},"b":1}`, `{"a":{"n":2},"b":1}`, `{"a":{"n":3},"b":2}`, `{"a":{"n":2},"b":2}`, "a.n was 1 and is now 3"},
		{"a place that moved", `["a","b"]`, `["a","x"]`, `["b"]`, `["a","x"]`, `the value was ["a","b"] and is now ["b"]`},
		{"an item that is gone", `["a","b"]`, `["b"]`, `["b","c"]`, `["b"]`, "is now"},
		{"a removed key", `{"a":1}`, `{"a":2}`, `null`, `{"a":2}`, "is now null"},
	} {
		base, mine, present := parse(c.base), parse(c.mine), parse(c.present)
		_, err := merge(base, mine, present, false)
		if c.conflict == "" && err != nil || c.conflict != "" && (!errors.Is(err, ErrStale) || !strings.Contains(err.Error(), c.conflict)) {
			t.Errorf("%s: got the error %v, want %q", c.name, err, c.conflict)
		}
		if got, err := merge(base, mine, present, true); err != nil || got.String() != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.name, got, err, c.want)
		}
	}
}

func TestOnlyRoundedWholeNumbersAreRefused(t *testing.T) {
	for text, refused := range map[Text]bool{
		`9007199254740992`: false, `[-9007199254740993]`: true, `"9007199254740993"`: false,
		`9223372036854775808`: false, `9223372036854776000`: false, `0.12345678901234567890`: false,
	} {
		if _, err := parseInput(text); (err != nil) != refused {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
