package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"moudserver/internal/testkit/harness"
)

const steadyWriter = `
local total = orderedStore("total")
task.every(0.002, function()
	local ok, result = pcall(total.increment, total, "n")
	print(if ok then "saved" else "refused", result)
end)
`

// limitFiles has every write to a file beyond size fail, as on a full disk.
func limitFiles(t *testing.T, p *harness.Process, size uint64) {
	if err := unix.Prlimit(p.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil); err != nil {
		t.Fatal(err)
	}
}

func fillDisk(t *testing.T) (dir string, server *harness.Process) {
	dir = harness.World(t, harness.Files{"server/main.luau": steadyWriter})
	server = harness.Serve(t, dir, "--no-watch")
	server.Stdout.Await(`^saved\t5$`)
	limitFiles(t, server, 0)
	server.Stderr.Await(`cannot save.*world\.sqlite.*full`)
	return dir, server
}

// wantPrintedInFile requires the file to hold exactly the increments that were printed.
func wantPrintedInFile(t *testing.T, dir, stdout string) {
	t.Helper()
	printed := len(regexp.MustCompile(`(?m)^saved\t`).FindAllString(stdout, -1))
	if got := harness.Exec(t, `print(orderedStore("total"):get("n"))`, "--world", dir); got != fmt.Sprintln(printed) {
		t.Fatalf("%d increments were printed, and the file holds %s", printed, got)
	}
}

func TestTheServerCarriesOnAfterAFullDisk(t *testing.T) {
	dir, server := fillDisk(t)
	server.Stderr.Await(`still cannot save`)
	limitFiles(t, server, unix.RLIM_INFINITY)
	server.Stderr.Await(`saving works again`)
	server.Stdout.Await(`^refused\t.*nothing can be saved.*full`)
	server.Stdout.Await(`^saved\t`)
	wantPrintedInFile(t, dir, server.Stop().Stdout)
}

func TestAReloadWaitsOutAFullDisk(t *testing.T) {
	t.Parallel()
	server := harness.Serve(t, harness.World(t, harness.Files{"main.luau": `
		local s = store("p"):session("ada")
		s.data.starts = (s.data.starts or 0) + 1
		print("start", s.data.starts)` + steadyWriter}), "--no-watch")
	server.Stdout.Await(`^saved\t5$`)
	limitFiles(t, server, 0)
	server.Stderr.Await(`cannot save`)
	server.Signal(syscall.SIGHUP)
	server.Stderr.Await(`the reload waits`)
	limitFiles(t, server, unix.RLIM_INFINITY)
	server.Stdout.Await(`^start\t2$`)
	server.Stop()
}

func TestOperatorsSeeAFullDiskAndNoUnsavedWrite(t *testing.T) {
	harness.Slow(t, "waits for a read to time out")
	t.Parallel()
	dir, server := fillDisk(t)
	console, token := server.Console()
	_, ready := harness.Fetch(t, server.URL()+"/readyz", "")
	_, status := harness.Fetch(t, console+"/api/status", "", "Authorization", "Bearer "+token)
	requireText(t, ready+status, "writes are failing", `"writeFailure":`)
	r := harness.Run(t, "data", "get", "total", "n", "--world", dir)
	if r.Code != 1 || r.Stdout != "" {
		t.Fatal(r)
	}
	requireText(t, r.Stderr, "held back", "full")
}

func TestAStopOnAFullDiskFailsAndShowsNoUnsavedWrite(t *testing.T) {
	dir, server := fillDisk(t)
	server.Signal(syscall.SIGTERM)
	r := server.Wait()
	if r.Code != 1 || !strings.Contains(r.Stderr, "not saved") || strings.Contains(r.Stdout, "refused") {
		t.Fatal(r)
	}
	wantPrintedInFile(t, dir, r.Stdout)
}

// serveUnprivileged runs a world as a user whom permissions bind, which root is not.
func serveUnprivileged(t *testing.T, dir string, flags ...string) *harness.Process {
	cmd := exec.Command(harness.Binary(t), append([]string{"run", dir, "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0"}, flags...)...)
	if os.Geteuid() == 0 {
		const nobody = 65534
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return harness.StartCommand(t, cmd)
}

func TestAReadOnlyWorldIsRefusedButCanBeScratched(t *testing.T) {
	for name, modes := range map[string]struct{ dir, file os.FileMode }{"folder": {0o555, 0o666}, "file": {0o777, 0o444}, "both": {0o555, 0o444}} {
		t.Run(name, func(t *testing.T) {
			dir, file := savedWorld(t)
			before := fileBytes(t, file)
			err := errors.Join(
				os.Chmod(filepath.Dir(filepath.Dir(dir)), 0o755), os.Chmod(filepath.Join(dir, "world.lock"), 0o666),
				os.Chmod(file, modes.file), os.Chmod(dir, modes.dir),
			)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = os.Chmod(dir, 0o755) }) // so that it can be removed

			wantRefusal(t, serveUnprivileged(t, dir).Wait(), "read-only")
			scratch := serveUnprivileged(t, dir, "--scratch")
			scratch.Stdout.Await(`^run\t2$`)
			scratch.Stop()
			if left, _ := filepath.Glob(file + "-*"); len(left) > 0 || !bytes.Equal(fileBytes(t, file), before) {
				t.Errorf("the file was changed, or %q were left beside it", left)
			}
		})
	}
}
