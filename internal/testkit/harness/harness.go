// Package harness builds the moudserver binary and drives it, for tests.
package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// Timeout is how long a test waits for something that should happen. It is
// only there so that a broken test ends.
const Timeout = 90 * time.Second

// buildFlags are passed to go build.
var buildFlags []string

var binDir string

var build = sync.OnceValues(func() (string, error) {
	if binDir == "" {
		return "", errors.New("call harness.Main from TestMain")
	}
	bin := filepath.Join(binDir, "moudserver")
	if runtime.GOOS == "windows" {
		bin += ".exe"
	}
	if err := trackSources(); err != nil {
		return "", err
	}
	args := append(append([]string{"build", "-ldflags=-s -w", "-o", bin}, buildFlags...), "moudserver/cmd/moudserver")
	if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return bin, nil
})

// trackSources lists the repository's folders, so that editing a source invalidates
// the result that `go test` has cached. It tracks only what the test itself opens,
// and not what `go build` reads.
func trackSources() error {
	return filepath.WalkDir(Path(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return filepath.SkipDir
		}
		return err
	})
}

// Main runs a package's tests, and then removes the binary.
func Main(m *testing.M) { WithBinary(func() { m.Run() }) }

// WithBinary is Main for a program that is not a test: Binary works until run returns.
func WithBinary(run func()) {
	var err error
	if binDir, err = os.MkdirTemp("", "moudserver-bin"); err == nil {
		err = os.Chmod(binDir, 0o755) // some tests run it as another user
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	run()
}

// Binary returns the path of the binary, which is built on first use.
func Binary(t testing.TB) string {
	t.Helper()
	bin, err := build()
	Check(t, err)
	return bin
}

// Context returns a context that ends with the test, or after Timeout.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), Timeout)
	t.Cleanup(cancel)
	return ctx
}

// Check fails the test at once if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Missing skips a test because a program is not installed, or fails it if CI is "true".
func Missing(t testing.TB, what string) {
	t.Helper()
	if inCI() {
		t.Fatal(what)
	}
	t.Skip(what)
}

// Slow skips a test under -short, for the reason that it takes long. If CI is "true"
// the flag is ignored, so that nothing is skipped there.
func Slow(t testing.TB, reason string) {
	t.Helper()
	if testing.Testing() && testing.Short() && !inCI() { // Short panics outside a test binary
		t.Skip("-short: " + reason)
	}
}

func inCI() bool { return os.Getenv("CI") == "true" }

// Path returns the absolute path of a file in the repository.
func Path(elem ...string) string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}

// Files maps slash-separated paths to their text.
type Files map[string]string

// World makes a folder that holds the files, and returns its path.
func World(t testing.TB, files Files) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my wörld")
	Check(t, os.Mkdir(dir, 0o755))
	for name, text := range files {
		Save(t, dir, name, text)
	}
	return dir
}

// Save writes one file under dir in a single step, and returns its path.
func Save(t testing.TB, dir, name, text string) string {
	t.Helper()
	file := filepath.Join(dir, filepath.FromSlash(name))
	err := errors.Join(
		os.MkdirAll(filepath.Dir(file), 0o755),
		os.WriteFile(file+".tmp", []byte(text), 0o644),
		os.Rename(file+".tmp", file),
	)
	Check(t, err)
	return file
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
	CPU            time.Duration // that the process used
}

func resultOf(state *os.ProcessState, stdout, stderr string) Result {
	return Result{stdout, stderr, state.ExitCode(), state.UserTime() + state.SystemTime()}
}

func (r Result) String() string {
	return fmt.Sprintf("exit %d\nstdout:\n%s\nstderr:\n%s", r.Code, r.Stdout, r.Stderr)
}

// Run runs the binary to its end.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	return RunIn(t, "", "", args...)
}

// RunIn is Run in the folder dir, with stdin as the standard input.
func RunIn(t testing.TB, dir, stdin string, args ...string) Result {
	t.Helper()
	bin := Binary(t)
	ctx, cancel := context.WithTimeout(t.Context(), Timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, bin, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("moudserver %q: %v\n%s%s", args, err, &stdout, &stderr)
	}
	return resultOf(cmd.ProcessState, stdout.String(), stderr.String())
}

// Exec runs source with `moudserver exec`, requires success, and returns what it printed.
func Exec(t testing.TB, source string, flags ...string) string {
	t.Helper()
	r := Run(t, append([]string{"exec", Save(t, t.TempDir(), "script.luau", source)}, flags...)...)
	if r.Code != 0 {
		t.Fatalf("exec %q: %v", flags, r)
	}
	return r.Stdout
}
