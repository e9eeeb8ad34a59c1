package e2e

import (
	"regexp"
	"strings"
	"testing"

	"moudserver/internal/testkit/harness"
)

func TestShellCompletion(t *testing.T) {
	t.Parallel()
	// A shell asks with __complete. The last line of the answer says what else to offer.
	const files, nothing, folders = ":0\n", ":4\n", ":16\n"
	for typed, want := range map[string][]string{
		"in":                        {"init\t", files},
		"run ":                      {folders},
		"run worlds/arena --no-w":   {"--no-watch\t"},
		"run worlds/arena --data ":  {folders},
		"run worlds/arena --place ": {"lobby\narena\n", nothing},
		"run absent --place ":       {nothing},
		"run . --listen ":           {nothing},
		"run . --tls-cert ":         {files},
		"exec ":                     {files},
		"data keys --world ":        {folders},
		"data top wins --window ":   {"lastWeek\n", nothing},
	} {
		requireText(t, succeedIn(t, harness.Path(), strings.Split("__complete "+typed, " ")...), want...)
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		requireText(t, succeedIn(t, "", "completion", shell), "__complete")
	}
}

var (
	listedCommand = regexp.MustCompile(`(?m)^([a-z-]+)\t`)
	listedFlag    = regexp.MustCompile(`(?m)^(--[a-z-]+)\t`)
)

func TestEveryCommandAndFlagIsInTheManual(t *testing.T) {
	t.Parallel()
	page := readText(t, harness.Path("docs", "commands.md"))
	list := func(pattern *regexp.Regexp, words ...string) [][]string {
		return pattern.FindAllStringSubmatch(succeedIn(t, "", append([]string{"__complete"}, words...)...), -1)
	}
	var commands [][]string
	for _, m := range list(listedCommand, "") {
		commands = append(commands, []string{m[1]})
	}
	for _, m := range list(listedCommand, "data", "") {
		commands = append(commands, []string{"data", m[1]})
	}
	if len(commands) < 10 {
		t.Fatalf("found only %q", commands)
	}
	for _, command := range commands {
		names := []string{strings.Join(command, " ")}
		for _, m := range list(listedFlag, append(command, "--")...) {
			names = append(names, m[1])
		}
		for _, name := range names {
			if !strings.Contains(page, "`"+name+"`") && !strings.Contains(page, "`"+name+" ") {
				t.Errorf("docs/commands.md lacks %s, of %q", name, command)
			}
		}
	}
}
