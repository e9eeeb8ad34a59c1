package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"moudserver/internal/testkit/harness"
)

// manual returns the path of every page.
func manual(t *testing.T) []string {
	t.Helper()
	pages, _ := filepath.Glob(harness.Path("docs", "*.md"))
	top, _ := filepath.Glob(harness.Path("*.md"))
	if len(pages) == 0 {
		t.Fatal("there are no pages")
	}
	return append(pages, top...)
}

var (
	fenced    = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	namedFile = regexp.MustCompile(`^(?:--|#) ([\w/.-]+\.(?:luau|toml))\n`)
	printed   = regexp.MustCompile(`(?m)--> (.*)$`)
)

// visit is the test that plays an example which has none of its own.
const visit = `test("a player visits", function(t)
	local ada = t:join("Ada")
	t:advance(200)
	t:reload()
	t:leave(ada)
end)`

// Each Luau block runs as a world's entry script. One that starts with a comment
// naming a file is that file instead, in a world that holds the page's earlier named
// blocks too, over the starter world if the page makes one. What follows --> must be printed.
func TestExamplesInTheManual(t *testing.T) {
	t.Parallel()
	for _, page := range manual(t) {
		text := strings.ReplaceAll(readText(t, page), "\r\n", "\n")
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			growing := t.TempDir()
			if strings.Contains(text, "moudserver init ") {
				succeedIn(t, growing, "init", ".")
			}
			for _, at := range fenced.FindAllStringSubmatchIndex(text, -1) {
				language, source := text[at[2]:at[3]], text[at[4]:at[5]]
				dir, name := t.TempDir(), "server/main.luau"
				if m := namedFile.FindStringSubmatch(source); m != nil {
					dir, name = growing, m[1]
				} else if !strings.HasPrefix(language, "lua") {
					continue
				}
				if harness.Save(t, dir, name, source); strings.HasPrefix(language, "lua") {
					t.Run(fmt.Sprint("line", strings.Count(text[:at[0]], "\n")+1), func(t *testing.T) { playExample(t, dir, source) })
				}
			}
		})
	}
}

func playExample(t *testing.T, dir, source string) {
	harness.Save(t, dir, "visit.test.luau", visit)
	output := strings.Join(strings.Fields(succeedIn(t, dir, "test", ".")), " ")
	for _, m := range printed.FindAllStringSubmatch(source, -1) {
		requireText(t, output, strings.Join(strings.Fields(m[1]), " "))
	}
}

var (
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*?)\r?$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksInTheManual(t *testing.T) {
	t.Parallel()
	for _, page := range manual(t) {
		prose := codeSpan.ReplaceAllString(fenced.ReplaceAllString(readText(t, page), ""), "")
		for _, m := range link.FindAllStringSubmatch(prose, -1) {
			file, anchor, _ := strings.Cut(m[1], "#")
			target := filepath.Join(filepath.Dir(page), file)
			if file == "" {
				target = page
			}
			if strings.Contains(file, "://") {
				continue
			} else if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which is not there", filepath.Base(page), m[1])
			} else if anchor != "" && !hasAnchor(readText(t, target), anchor) {
				t.Errorf("%s links to %s, which has no such heading", filepath.Base(page), m[1])
			}
		}
	}
}

func hasAnchor(page, anchor string) bool {
	for _, m := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		if strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestReadmeListsEveryPage(t *testing.T) {
	t.Parallel()
	readme := readText(t, harness.Path("README.md"))
	for _, page := range manual(t) {
		if filepath.Base(filepath.Dir(page)) == "docs" && !strings.Contains(readme, "(docs/"+filepath.Base(page)+")") {
			t.Errorf("README.md does not link to %s", filepath.Base(page))
		}
	}
}
