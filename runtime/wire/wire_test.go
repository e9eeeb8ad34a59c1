package wire

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"moudserver/internal/jsontext"
)

const testNesting = 3

var accepted = map[string]Message{
	`{"t":"hello","v":1,"name":"Zoë","token":null}`:   {Kind: Hello, Greeting: &Greeting{Version: 1, Name: "Zoë"}},
	`{"t":"hello","v":2,"jwt":"a","ticket":"b"}`:      {Kind: Hello, Greeting: &Greeting{Version: 2, JWT: "a", Ticket: "b"}},
	`{"t":"fire","id":7}`:                             {Kind: Fire, ID: 7, Args: []byte(`[]`)},
	`{"t":"fire","id":7,"args":[[[{"a":null}]],"]"]}`: {Kind: Fire, ID: 7, Args: []byte(`[[[{"a":null}]],"]"]`)},
	` {"args": [1] , "call":3.0,"id":2,"t":"invoke"}`: {Kind: Invoke, ID: 2, Call: 3, Args: []byte(`[1]`)},
	`{"t":"click","id":9007199254740992}`:             {Kind: Click, ID: 1 << 53},
	`{"t":"submit","id":4,"text":"<b>\n\udc80"}`:      {Kind: Submit, ID: 4, Text: "<b>\n\uFFFD"},
	`{"t":"move","x":0.5,"z":-0.25}`:                  {Kind: Move, X: 0.5, Z: -0.25},
	`{"t":"move","x":0,"z":-1.7e308}`:                 {Kind: Move, Z: -1},
	`{"\u0074":"ping"}`:                               {Kind: Ping},
}

var refused = map[string]string{
	``:                                        "not a JSON object",
	`["ping"]`:                                "not a JSON object",
	`{}`:                                      `no field "t"`,
	`{"t":"ping"`:                             "not JSON",
	`{"t":"ping"}{}`:                          "not JSON",
	`{"t":"ping",}`:                           "not JSON",
	"{\"t\":\"p\xffng\"}":                     "not UTF-8",
	`{"t":""}`:                                "unknown frame type",
	`{"t":"kick"}`:                            `unknown frame type "kick"`,
	`{"t":1}`:                                 `"t" must be a string`,
	`{"t":"ping","t":"ping"}`:                 `"t" is repeated`,
	`{"t":"ping","player":"x"}`:               `unknown field "player"`,
	`{"t":"hello","v":1,"id":5}`:              `hello has no field "id"`,
	`{"t":"hello"}`:                           `hello needs the field "v"`,
	`{"t":"invoke","id":1,"call":null}`:       `invoke needs the field "call"`,
	`{"t":"click","id":-1}`:                   "whole number",
	`{"t":"click","id":1.5}`:                  "whole number",
	`{"t":"click","id":1e300}`:                "whole number",
	`{"t":"click","id":"1"}`:                  "must be a number",
	`{"t":"move","x":1e999,"z":0}`:            "not JSON",
	`{"t":"fire","id":1,"args":{}}`:           "must be an array",
	`{"t":"fire","id":1,"args":[1,]}`:         "not JSON",
	`{"t":"fire","id":1,"args":[1e999]}`:      "not JSON",
	`{"t":"fire","id":1,"args":[[[[[1]]]]]}`:  "nested too deeply",
	`{"t":"fire","id":1,"args":[[[[[[[[[[[[[`: "nested too deeply",
}

func TestDecode(t *testing.T) {
	for frame, want := range accepted {
		if got, err := Decode([]byte(frame), testNesting); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Decode(%s) = %+v, %v; want %+v", frame, got, err, want)
		}
	}
	for frame, want := range refused {
		if _, err := Decode([]byte(frame), testNesting); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%s) failed with %v; want %q", frame, err, want)
		}
	}
}

func TestMaxNestingIsReachable(t *testing.T) {
	args := strings.Repeat("[", MaxNesting+1) + strings.Repeat("]", MaxNesting+1)
	if _, err := Decode([]byte(`{"t":"fire","id":1,"args":`+args+`}`), MaxNesting); err != nil {
		t.Error(err)
	}
}

func TestServerFrames(t *testing.T) {
	for want, got := range map[string][]byte{
		`{"t":"snapshot","ops":[]}`:                 SnapshotFrame(),
		`{"t":"patch","ops":[["del",2],["del",3]]}`: PatchFrame(nil, []byte(`["del",2]`), nil, []byte(`["del",3]`)),
		`{"t":"fire","id":4,"args":[1]}`:            FireFrame(4, []byte(`[1]`)),
		`{"t":"result","call":5,"values":[]}`:       ResultFrame(5, []byte(`[]`)),
		`{"t":"result","call":5,"error":"\"no\""}`:  FailureFrame(5, `"no"`),
		`{"t":"kick","reason":"a\udcff"}`:           KickFrame("a\xff"),
		`{"t":"teleport","url":"u","ticket":"k"}`:   TeleportFrame("u", "k"),
	} {
		if string(got) != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for frame := range accepted {
		f.Add([]byte(frame))
	}
	for frame := range refused {
		f.Add([]byte(frame))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		m, err := Decode(frame, testNesting)
		if err != nil {
			return
		}
		if !json.Valid(frame) || !utf8.ValidString(m.Text) || !(math.Hypot(m.X, m.Z) < 1+1e-9) {
			t.Fatalf("accepted as %+v", m)
		}
		if m.Args != nil {
			args, err := jsontext.Parse(m.Args)
			if depth, _ := args.Measure(); err != nil || depth > testNesting+1 {
				t.Fatalf("accepted the arguments %s: %v", m.Args, err)
			}
		}
		again, err := Decode(Append(nil, m), testNesting)
		if math.Hypot(again.X-m.X, again.Z-m.Z) < 1e-9 {
			again.X, again.Z = m.X, m.Z
		}
		if err != nil || !reflect.DeepEqual(again, m) {
			t.Fatalf("%+v came back as %+v, %v", m, again, err)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	frame := []byte(`{"t":"invoke","id":12,"call":48213,"args":["sword",3]}`)
	for b.Loop() {
		if _, err := Decode(frame, testNesting); err != nil {
			b.Fatal(err)
		}
	}
}
