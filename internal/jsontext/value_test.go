package jsontext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func values(depth int) *rapid.Generator[Value] {
	text := rapid.OneOf(
		rapid.String(),
		rapid.StringOf(rapid.RuneFrom([]rune(`"\[]{}a`))),
		rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	choices := []*rapid.Generator[Value]{
		rapid.Map(rapid.Bool(), Bool),
		rapid.Map(rapid.Float64(), Number),
		rapid.Map(rapid.Int64(), func(n int64) Value { return Number(float64(n) / 100) }),
		rapid.Map(text, String),
	}
	if depth > 0 {
		inner := values(depth - 1)
		choices = append(choices, rapid.Map(rapid.SliceOfN(inner, 0, 6), List), rapid.Map(rapid.MapOfN(text, inner, 0, 6), Map))
	}
	return rapid.OneOf(choices...)
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := List(rapid.SliceOf(values(3)).Draw(t, "items"))
		text := Append(nil, v)
		if !json.Valid(text) || !utf8.Valid(text) {
			t.Fatalf("not JSON: %q", text)
		}
		if back, err := Parse(text); err != nil || !Equal(v, back) {
			t.Fatalf("%s came back as %s, %v", text, back, err)
		}
		s := NewScanner(append(text, `,"]",[1,2,3]]`...))
		if skipped := s.Skip(); !bytes.Equal(skipped, text) {
			t.Fatalf("skipped %s of %s", skipped, text)
		}
	})
}

var canonical = map[string]string{
	"\ufeff {\r\n\t\"b\" : [ 1 , 2.50 ] , \"a\" : null }": `{"b":[1,2.5]}`,

	`[1,null,3,null]`:       `[1,null,3]`,
	`[[],[null]]`:           `[{},{}]`,
	`{"a":1,"a":2}`:         `{"a":2}`,
	`[-0,1E2,1e21,0.1e-6]`:  `[-0,100,1e+21,1e-07]`,
	`[9007199254740993,-7]`: `[9007199254740992,-7]`,
	`0.30000000000000004`:   `0.30000000000000004`,
	`"\ud83d\ude00\u00e9"`:  `"😀é"`,
	`"\udcff\u0000\/\b\n"`:  `"\udcff\u0000/\u0008\n"`,
	`"\ud800x"`:             "\"\ufffdx\"",
	`null`:                  `null`,
}

func TestParseAcceptsForeignJSON(t *testing.T) {
	for text, want := range canonical {
		if v, err := Parse([]byte(text)); err != nil || v.String() != want {
			t.Errorf("Parse(%q) = %s, %v; want %s", text, v, err, want)
		}
	}
}

var syntaxErrors = map[string]string{
	``:         "expected a value but found the end of the text at byte 1",
	`[1,]`:     `expected a value but found "]" at byte 4`,
	`[1}`:      `expected ',' or ']' but found "}" at byte 3`,
	`{"a" 1}`:  `expected ':' but found "1" at byte 6`,
	`{a:1}`:    `expected a string but found "a" at byte 2`,
	`01`:       "malformed number at byte 1",
	`1.`:       "malformed number at byte 1",
	`1e999`:    "malformed or infinite number at byte 1",
	`"\u12g4"`: "malformed escape at byte 2",
	"\"a\nb\"": `expected the end of the string but found "\n" at byte 3`,
	`tru`:      "expected true at byte 1",
	"{} \x00":  `expected nothing more but found "\x00" at byte 4`,

	strings.Repeat("[", 33): "tables are nested more than 32 deep at byte 33",
}

func TestSyntaxErrorsSayWhere(t *testing.T) {
	for text, want := range syntaxErrors {
		if err := Valid([]byte(text)); err == nil || err.Error() != want {
			t.Errorf("Valid(%q) = %v; want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seeds := range []map[string]string{canonical, syntaxErrors} {
		for text := range seeds {
			f.Add([]byte(text))
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s := NewScanner(text)
		skipped := s.Skip()
		err := Valid(text)
		if err != nil {
			if message := err.Error(); json.Valid(text) && !strings.Contains(message, "nested") && !strings.Contains(message, "infinite") {
				t.Fatalf("refused JSON: %v", err)
			}
			return
		}
		if !json.Valid(text) || !bytes.Equal(skipped, bytes.TrimSpace(text)) {
			t.Fatalf("accepted the text, and skipped %q", skipped)
		}
		v, err := Parse(text)
		if err != nil {
			t.Fatalf("accepted the text, which does not parse: %v", err)
		}
		var want float64
		if got, ok := v.Number(); ok && (json.Unmarshal(text, &want) != nil || math.Float64bits(got) != math.Float64bits(want)) {
			t.Fatalf("read %v, want %v", got, want)
		}
		if back, err := Parse(Append(nil, v)); err != nil || !Equal(v, back) {
			t.Fatalf("%s came back as %s, %v", v, back, err)
		}
	})
}

func TestPathReadsLikeAScript(t *testing.T) {
	got := Path{}.Field("inventory").Item(3).Field("onUse").Field("a b").String()
	if want := `inventory[3].onUse["a b"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// inventory is about 1 KB.
var inventory = func() []byte {
	var items []string
	for i := range 20 {
		items = append(items, fmt.Sprintf(`{"count":%d,"equipped":false,"id":"item_%d","wear":0.5}`, i*7, i))
	}
	return []byte("[" + strings.Join(items, ",") + "]")
}()

func TestScanningAllocatesNothing(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { _ = Valid(inventory) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkSkip(b *testing.B) {
	b.SetBytes(int64(len(inventory)))
	for b.Loop() {
		s := NewScanner(inventory)
		s.Skip()
	}
}

func BenchmarkValid(b *testing.B) {
	b.SetBytes(int64(len(inventory)))
	for b.Loop() {
		_ = Valid(inventory)
	}
}
