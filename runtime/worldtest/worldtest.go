// Package worldtest runs a world's *.test.luau files. Each test gets a fresh run
// of the world, stores in memory and a virtual clock.
package worldtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"moudserver/runtime"
	"moudserver/runtime/place"
)

// Options say which tests run, and where their output goes.
type Options struct {
	Place  string // the place that is run; the first by default
	Match  string // if set, only tests whose file or name contains it
	Stdout io.Writer
	Log    *slog.Logger
}

// ErrFailed is returned by Run when it has reported a test that failed.
var ErrFailed = errors.New("a test failed")

// Run runs the tests in a world's folder, and reports on each to options.Stdout.
func Run(ctx context.Context, folder place.Folder, options Options) error {
	program, err := runtime.Compile(folder, options.Place, nil)
	if err != nil {
		return err
	}
	files := folder.Scripts(place.IsTest)
	if len(files) == 0 {
		return errors.New("this world has no tests; they go in files named like coins.test.luau")
	}
	s := suite{Options: options, folder: folder, program: program}
	for _, file := range files {
		if err := s.runFile(ctx, file); err != nil {
			return err
		}
	}
	if s.passed+s.failed == 0 {
		return fmt.Errorf("no test or test file has %q in its name", options.Match)
	}
	fmt.Fprintf(s.Stdout, "\n%d passed, %d failed\n", s.passed, s.failed)
	if s.failed > 0 {
		return ErrFailed
	}
	return nil
}

type suite struct {
	Options
	folder         place.Folder
	program        *runtime.Program
	passed, failed int
}

// runFile runs a file once for each of its tests, so that they share nothing.
func (s *suite) runFile(ctx context.Context, file string) error {
	matches := func(name string) bool { return strings.Contains(file, s.Match) || strings.Contains(name, s.Match) }
	for from, more := 0, true; more; {
		r := newRun(s)
		var chosen string
		more = false
		problem := r.execute(ctx, file, func(names []string) int {
			for at := from; at < len(names); at++ {
				if matches(names[at]) {
					chosen, from, more = names[at], at+1, slices.ContainsFunc(names[at+1:], matches)
					return at
				}
			}
			return -1
		})
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if problem == "" && chosen == "" && s.Match == "" {
			problem = file + ` has no tests; one looks like test("name", function(t) ... end)`
		}
		s.report(file, chosen, problem)
	}
	return nil
}

func (s *suite) report(file, name, problem string) {
	title := file
	if name != "" {
		title += ": " + name
	}
	switch {
	case problem != "":
		s.failed++
		fmt.Fprintf(s.Stdout, "FAIL  %s\n      %s\n", title, strings.ReplaceAll(strings.TrimSpace(problem), "\n", "\n      "))
	case name != "":
		s.passed++
		fmt.Fprintf(s.Stdout, "ok    %s\n", title)
	}
}
