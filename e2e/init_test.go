package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"moudserver/internal/testkit/harness"
)

func readText(t *testing.T, elem ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// succeedIn runs the binary in dir, requires success, and returns what it printed.
func succeedIn(t *testing.T, dir string, args ...string) string {
	t.Helper()
	r := harness.RunIn(t, dir, "", args...)
	if r.Code != 0 {
		t.Fatalf("%q: %v", args, r)
	}
	return r.Stdout
}

func TestInitMakesAWorldThatRuns(t *testing.T) {
	t.Parallel()
	const name = "Zoë's Game"
	empty := t.TempDir()
	requireText(t, succeedIn(t, empty, "init", name), `moudserver run 'Zoë'\''s Game'`)
	dir := filepath.Join(empty, name)
	requireText(t, readText(t, dir, "place.toml"), `name = "Zoë's Game"`, "id = 'zoë-s-game'")
	requireText(t, readText(t, dir, ".gitignore"), "world.sqlite*")
	requireText(t, readText(t, dir, ".vscode", "settings.json"), ".moud/api.d.luau")
	requireText(t, readText(t, dir, ".moud", "api.d.luau"), `class: "Part", props: Props?): Part`)

	requireText(t, succeedIn(t, empty, "test", name), "2 passed, 0 failed")
	// The editor's alias for @moud must not hide the real modules.
	harness.Save(t, dir, "schema.server.luau", `print("default", require("@moud/schema").number({ min = 3 }):default())`)
	succeedIn(t, empty, "check", name)
	server := harness.Serve(t, dir)
	server.URL()
	if r := server.Stop(); r.Code != 0 || r.Stdout != "default\t3\n" {
		t.Error(r)
	}
}

func TestInitReplacesNothing(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{".gitignore": "mine\n", ".luaurc": "{}", "README.md": "notes"})
	requireText(t, succeedIn(t, dir, "init", "."), "kept  .gitignore; add these lines", `"moud": "./.moud"`)
	requireText(t, readText(t, dir, "place.toml"), "id = 'my-wörld'")
	if readText(t, dir, ".gitignore") != "mine\n" || readText(t, dir, ".luaurc") != "{}" {
		t.Error("a file was replaced")
	}

	// A new server/main.luau would take over from this world's entry script.
	dir = harness.World(t, harness.Files{"main.luau": "print(1)"})
	r := harness.Run(t, "init", dir)
	if entries, _ := os.ReadDir(dir); r.Code != 1 || len(entries) != 1 {
		t.Errorf("%v\nleft %v", r, entries)
	}
	requireText(t, r.Stderr, "already holds a world", "moudserver types")
}

func TestTypesRefreshesOnlyTheDefinitions(t *testing.T) {
	t.Parallel()
	const settings = `{ "editor.tabSize": 2 }`
	dir := harness.World(t, harness.Files{"main.luau": "", ".moud/api.d.luau": "old", ".vscode/settings.json": settings})
	requireText(t, succeedIn(t, dir, "types", "."), "wrote .luaurc", "luau-lsp.types.definitionFiles")
	requireText(t, readText(t, dir, ".moud", "api.d.luau"), "declare game: Game")
	if got := readText(t, dir, ".vscode", "settings.json"); got != settings {
		t.Errorf("the settings became %s", got)
	}
	if r := harness.RunIn(t, dir, "", "types", "absent"); r.Code != 1 || !strings.Contains(r.Stderr, "no world folder") {
		t.Error(r)
	}
}
