package e2e

import (
	"strings"
	"testing"

	"moudserver/internal/testkit/harness"
)

func TestScene(t *testing.T) {
	t.Parallel()
	if r := harness.Run(t, "test", harness.Path("testdata", "scene")); r.Code != 0 {
		t.Fatal(r)
	}
}

func TestFailingTestsSayWhereAndWhy(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{
		"server/main.luau": `game.players.joined:connect(function(p) assert(p.name ~= "Bad", "no bad players") end)`,
		"tests/a.test.luau": `test("numbers", function(t)
    t:equal(1 + 1, 3, "sums")
end)
test("tables", function(t)
    t:equal({ coins = 4, items = { "a", "b" }, same = 1 }, { coins = 5, items = { "a" }, at = vec3(1, 2, 3), same = 1 })
end)
test("handlers", function(t) t:join("Bad") end)
test("stuck", function(t)
    signal():wait()
end)
test("fine", function(t) t:join("Good") end)`,
		"tests/empty.test.luau": `local x = 1`,
	})
	r := harness.Run(t, "test", dir)
	if r.Code != 1 {
		t.Fatal(r)
	}
	requireText(t, r.Stdout,
		"FAIL  tests/a.test.luau: numbers\n      tests/a.test.luau:2: sums: got 2, want 3\n",
		"tests/a.test.luau:5: the tables differ\n        at: got nil, want Vector3(1, 2, 3)\n        coins: got 4, want 5\n        items[2]: got \"b\", want nil\n",
		"FAIL  tests/a.test.luau: handlers\n      uncaught script errors: 1",
		"has waited for a day", "tests/a.test.luau:9",
		"ok    tests/a.test.luau: fine",
		"tests/empty.test.luau has no tests",
		"1 passed, 5 failed")
	requireText(t, r.Stderr, "server/main.luau:1: no bad players")

	if r := harness.Run(t, "test", dir, "--run", "fine"); r.Code != 0 || !strings.Contains(r.Stdout, "1 passed, 0 failed") {
		t.Error(r)
	}
}

func TestNothingTestedIsAFailure(t *testing.T) {
	t.Parallel()
	const passing = `test("passes", function() end)`
	for want, c := range map[string]struct{ main, test, match string }{
		"has no tests":              {"", "", ""},
		"no test or test file has":  {"", passing, "absent"},
		"the world did not start":   {"error('broken')", passing, ""},
		"a.test.luau:1:":            {"", "test(", ""},
		"already has a test named":  {"", passing + passing, ""},
		"uncaught script errors: 1": {"game:bindToClose(function() error('late') end)", passing, ""},
		"the thread was closed":     {"", `test("gone", function() task.cancel(coroutine.running()) task.wait() end)`, ""},
	} {
		files := harness.Files{"main.luau": c.main}
		if c.test != "" {
			files["a.test.luau"] = c.test
		}
		r := harness.Run(t, "test", harness.World(t, files), "--run", c.match)
		if r.Code != 1 || !strings.Contains(r.Stdout+r.Stderr, want) {
			t.Errorf("want exit 1 and %q, got %s", want, r)
		}
	}
}
