package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"moudserver/internal/testkit/harness"
)

func TestCommands(t *testing.T) {
	t.Parallel()
	const run = "run . --no-watch --listen 127.0.0.1:0 --console 127.0.0.1:0"
	for name, c := range map[string]commandCase{
		"version":          {args: "--version", says: []string{"moudserver version 0."}},
		"help":             {args: "--help", says: []string{"exec", "check", "--listen", "--console"}},
		"misspelt command": {args: "chek .", code: 1, says: []string{`did you mean "check"`}},
		"missing argument": {args: "run", code: 1, says: []string{"missing WORLD", "--help"}},
		"missing folder":   {args: "run nowhere", code: 1, says: []string{`no world folder "nowhere"`}},
		"URL as argument":  {args: "data stores postgres://moud:hunter2@/moud", code: 1, says: []string{"goes after --catalog"}},
		"URL as folder":    {args: "run . --data=postgresql://moud:hunter2@/moud", code: 1, says: []string{"goes after --catalog"}},
		"no entry":         {args: "run .", code: 1, says: []string{"server/main.luau"}},
		"unknown place":    {files: harness.Files{"main.luau": ""}, args: "run . --place moon", code: 1, says: []string{`no place "moon"`}},
		"broken at start":  {files: harness.Files{"main.luau": "local = 1"}, args: run, code: 1, says: []string{"main.luau:1:7"}},
		"raises at start":  {files: harness.Files{"main.luau": "\nerror('no')"}, args: run, code: 1, says: []string{"main.luau:2: no"}},
		"unknown setting": {
			files: harness.Files{"main.luau": "", "place.toml": "\nmaxplayer = 1"},
			args:  run, code: 1, says: []string{`place.toml:2: unknown key "maxplayer"`},
		},
		"check passes": {files: harness.Files{"main.luau": "error('not run')", "a.test.luau": ""}, args: "check .", says: []string{"2 scripts"}},
		"check names every file": {
			files: harness.Files{"server/main.luau": "local a = 1\r\nlocal b = = 2\r\n", "client/ü x.lua": "if", ".luaurc": "{"},
			args:  "check .", code: 1,
			says: []string{"server/main.luau:2:11", "local b = = 2\n", "          ^", "client/ü x.lua:1:", ".luaurc"},
		},
		"an error ends only its task": {
			files: harness.Files{"a.luau": "task.delay(0, print, 'later')\nlocal function f()\n\terror('boom')\nend\ntask.spawn(f)\nprint('on')\nerror({})"},
			args:  "exec a.luau", code: 1, stdout: "on\nlater\n", says: []string{"a.luau:3: boom\n    a.luau:3 function f\n"},
		},
		"warn goes to the log": {files: harness.Files{"a.luau": "warn('careful', 1) print(2)"}, args: "exec a.luau", stdout: "2\n", says: []string{"WARN careful\t1"}},
		"misspelt member":      {files: harness.Files{"a.luau": "task.spwan(print)"}, args: "exec a.luau", code: 1, says: []string{"a.luau:1:", "did you mean 'spawn'"}},
		"modules run once": {
			files: harness.Files{
				"place.toml":       "",
				"server/main.luau": "\ufefftask.spawn(function() print(require('@shared/slow')) end)\r\nprint(require('../shared/slow.luau'), pcall(require, './near'))",
				"server/near.lua":  "return 'near'",
				"shared/slow.luau": "print('loading') task.wait(0.01) return 7",
			},
			args: "exec server/main.luau", stdout: "loading\n7\n7\ttrue\tnear\n",
		},
		"a cycle is listed": {
			files: harness.Files{"a.luau": "require('./b')", "b.luau": "require('./c')", "c.luau": "task.wait() require('./b')"},
			args:  "exec a.luau", code: 1, says: []string{"b.luau -> c.luau -> b.luau"},
		},
		"a cycle across tasks": {
			files: harness.Files{"a.luau": "task.spawn(function() require('./b') end) require('./c')", "b.luau": "task.wait() require('./c')", "c.luau": "require('./b')"},
			args:  "exec a.luau", code: 1, says: []string{"c.luau -> b.luau -> c.luau"},
		},
		"no way out": {files: harness.Files{"a.luau": "require('../x')"}, args: "exec a.luau", code: 1, says: []string{"leaves the world folder"}},
		"the time limit": {
			files: harness.Files{"place.toml": "[limits]\nscriptSeconds = 0.05", "a.luau": "task.delay(0, print, 'alive')\nwhile true do pcall(function() while true do end end) end"},
			args:  "exec a.luau", code: 1, stdout: "alive\n", says: []string{"a.luau:2", "timed out"},
		},
		"the time limit lifted": {
			files: harness.Files{"place.toml": "[limits]\nscriptSeconds = 0.01", "a.luau": "while clock() < 0.2 do end print('done')"},
			args:  "exec a.luau --no-time-limit", stdout: "done\n",
		},
		"runaway spawn":  runaway("local function f() task.spawn(f) task.spawn(f) end f()", "runaway tasks"),
		"runaway defer":  runaway("local function f() task.defer(f) task.defer(f) end f()", "runaway tasks"),
		"endless defer":  runaway("local function f() task.defer(f) end f()", "runaway tasks"),
		"runaway signal": runaway("local s = signal('s') s:connect(function() s:fire() s:fire() end) s:fire()", "runaway tasks"),
		"endless timers": runaway("while true do task.delay(0, function() end) end", "too many tasks"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := harness.RunIn(t, harness.World(t, c.files), "", strings.Fields(c.args)...)
			if r.Code != c.code || c.stdout != "" && r.Stdout != c.stdout {
				t.Fatalf("want exit %d and stdout %q, got %v", c.code, c.stdout, r)
			}
			requireText(t, r.Stdout+r.Stderr, c.says...)
		})
	}
}

type commandCase struct {
	files  harness.Files
	args   string
	code   int
	stdout string // all of it, unless empty
	says   []string
}

func runaway(source, message string) commandCase {
	return commandCase{files: harness.Files{"place.toml": "[limits]\ntasks = 5000", "a.luau": source}, args: "exec a.luau", code: 1, says: []string{message}}
}

func TestExecUsesAWorldsSavesAndModules(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"shared/gift.luau": "return 5"})
	harness.Exec(t, `store("s"):session("k").data.coins = require("@shared/gift")`, "--world", dir)
	harness.Exec(t, `store("s"):set("k", { coins = 0 })`, "--world", dir, "--scratch")
	if got := harness.Exec(t, `print(store("s"):get("k").coins)`, "--world", dir); got != "5\n" {
		t.Errorf("got %q, want 5", got)
	}
}

func TestWhereTheDataGoes(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": `print("start", orderedStore("s"):increment("starts"))`})
	data := filepath.Join(t.TempDir(), "new", "data")
	for _, c := range [][]string{{"1", "--memory"}, {"1", "--data", data}, {"2", "--data", data, "--scratch"}, {"2", "--data", data}} {
		p := harness.Serve(t, dir, c[1:]...)
		if got := p.Stdout.Await(`start\t(\d+)`)[1]; got != c[0] {
			t.Errorf("%q: start number %s, want %s", c[1:], got, c[0])
		}
		p.Stop()
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("the world's folder holds %v, want only its script", left)
	}
}
