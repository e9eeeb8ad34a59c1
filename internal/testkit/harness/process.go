package harness

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A Process is a running moudserver. The end of its test kills it.
type Process struct {
	Stdout, Stderr *Stream

	t      testing.TB
	cmd    *exec.Cmd
	exited chan struct{}
}

// Serve starts `moudserver run dir` on free ports.
func Serve(t testing.TB, dir string, flags ...string) *Process {
	t.Helper()
	return Start(t, append([]string{"run", dir, "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0"}, flags...)...)
}

// Start starts the binary.
func Start(t testing.TB, args ...string) *Process {
	t.Helper()
	return StartCommand(t, exec.Command(Binary(t), args...))
}

// StartCommand starts a prepared command, and takes over its output.
func StartCommand(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	p.Stdout, p.Stderr = newStream(p), newStream(p)
	cmd.Stdout, cmd.Stderr = p.Stdout, p.Stderr
	cmd.WaitDelay = time.Second
	Check(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // the exit code is read from ProcessState
		close(p.exited)
	}()
	t.Cleanup(func() {
		if r := p.Kill(); strings.Contains(r.Stderr, "WARNING: DATA RACE") {
			t.Errorf("the server raced:\n%s", r.Stderr)
		}
	})
	return p
}

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal to the process.
func (p *Process) Signal(sig os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(sig); err != nil {
		p.t.Fatalf("%v: %v\n%s", sig, err, p.Stderr)
	}
}

// Stop asks for a clean stop, and requires exit 0.
func (p *Process) Stop() Result {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	r := p.Wait()
	if r.Code != 0 {
		p.t.Fatalf("the stop was not clean: %v", r)
	}
	return r
}

// Kill ends the process as kill -9 does.
func (p *Process) Kill() Result {
	_ = p.cmd.Process.Kill() // it may have ended already
	return p.Wait()
}

// Wait waits for the process to end.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Timeout):
		p.t.Fatalf("the process did not end\n%s", p.Stderr)
	}
	return resultOf(p.cmd.ProcessState, p.Stdout.String(), p.Stderr.String())
}
