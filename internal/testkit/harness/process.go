package harness

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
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
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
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
	case <-time.After(Patience):
		p.t.Fatalf("the process did not end\n%s", p.Stderr)
	}
	return ended(p.cmd.ProcessState, p.Stdout.String(), p.Stderr.String())
}

// A Stream is what a process has written to one of its outputs.
type Stream struct {
	p    *Process
	grew chan struct{}

	mu   sync.Mutex
	text []byte
	read int // Await has passed the text before this
}

func newStream(p *Process) *Stream { return &Stream{p: p, grew: make(chan struct{}, 1)} }

func (s *Stream) Write(b []byte) (int, error) {
	s.mu.Lock()
	s.text = append(s.text, b...)
	s.mu.Unlock()
	select {
	case s.grew <- struct{}{}:
	default:
	}
	return len(b), nil
}

// String returns everything written so far.
func (s *Stream) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.text)
}

// Await reads on to the next line that matches a regular expression, and
// returns the match and its groups. It fails the test if none comes.
func (s *Stream) Await(pattern string) []string {
	s.p.t.Helper()
	re := regexp.MustCompile(pattern)
	deadline := time.After(Patience)
	for last := false; ; {
		if match := s.scan(re); match != nil {
			return match
		}
		if last {
			s.p.missed(re)
		}
		select {
		case <-s.grew:
		case <-s.p.exited:
			last = true
		case <-deadline:
			last = true
		}
	}
}

// Find is Await for a line that may have been passed already, or that comes in
// no fixed order. It leaves Await's place alone, and is safe for concurrent use.
func (s *Stream) Find(re *regexp.Regexp) []string {
	s.p.t.Helper()
	for began, ended := time.Now(), false; ; {
		text := s.String()
		if match := re.FindStringSubmatch(text[:strings.LastIndexByte(text, '\n')+1]); match != nil {
			return match
		} else if ended || time.Since(began) > Patience {
			s.p.missed(re)
		}
		select {
		case <-s.p.exited:
			ended = true
		case <-time.After(time.Millisecond):
		}
	}
}

func (s *Stream) scan(re *regexp.Regexp) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		line, _, whole := bytes.Cut(s.text[s.read:], []byte("\n"))
		if !whole {
			return nil
		}
		s.read += len(line) + 1
		if match := re.FindStringSubmatch(string(line)); match != nil {
			return match
		}
	}
}

func (p *Process) missed(re *regexp.Regexp) {
	p.t.Helper()
	p.t.Fatalf("no line matches %q\nstdout:\n%s\nstderr:\n%s", re, tail(p.Stdout), tail(p.Stderr))
}

func tail(s *Stream) string {
	text := s.String()
	return text[max(0, len(text)-8000):]
}
