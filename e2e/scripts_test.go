package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
)

// runCases runs each script in a folder of testdata, and compares what it prints with its .out file.
func runCases(t *testing.T, folder string, flags func(t *testing.T) []string) {
	dir := harness.Path("testdata", folder)
	outs, _ := filepath.Glob(filepath.Join(dir, "*.out"))
	if len(outs) == 0 {
		t.Fatalf("no cases in %s", dir)
	}
	for _, out := range outs {
		name := strings.TrimSuffix(filepath.Base(out), ".out")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want, err := os.ReadFile(out)
			if err != nil {
				t.Fatal(err)
			}
			r := harness.RunIn(t, dir, "", append([]string{"exec", name + ".luau", "--no-time-limit"}, flags(t)...)...)
			if r.Code != 0 {
				t.Errorf("exit %d\n%s", r.Code, r.Stderr)
			}
			gotLines, wantLines := strings.Split(r.Stdout, "\n"), strings.Split(string(want), "\n")
			for i := range max(len(gotLines), len(wantLines)) {
				if i >= len(gotLines) || i >= len(wantLines) || gotLines[i] != wantLines[i] {
					t.Fatalf("line %d differs:\ngot  %q\nwant %q", i+1, gotLines[i:min(i+3, len(gotLines))], wantLines[i:min(i+3, len(wantLines))])
				}
			}
		})
	}
}

func TestLanguage(t *testing.T) {
	t.Parallel()
	runCases(t, "luau", func(*testing.T) []string { return nil })
}

// The same scripts give the same answers wherever the data is.
func TestAPI(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]func(t *testing.T) []string{
		"memory": func(*testing.T) []string { return nil },
		"sqlite": func(t *testing.T) []string { return []string{"--world", harness.World(t, nil)} },
		"catalog": func(t *testing.T) []string {
			return []string{"--catalog", filepath.Join(t.TempDir(), "catalog.sqlite")}
		},
		"postgres": func(t *testing.T) []string { return []string{"--catalog", pgtest.Shared(t)} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runCases(t, "api", flags)
		})
	}
}
