// Package supervisor keeps a set of child processes running.
package supervisor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	// A child that has run this long counts as started, and its backoff is reset.
	stableAfter = 10 * time.Second

	minBackoff, maxBackoff = 250 * time.Millisecond, 15 * time.Second

	maxLine = 1 << 20
)

// A Child is a process to keep running. It must stop cleanly when its standard
// input ends, which also happens if the supervisor is killed.
type Child struct {
	Name string
	Args []string
}

// A Supervisor runs children of one program.
type Supervisor struct {
	Program string
	Env     []string // added to the supervisor's own

	// Stdout gets the children's lines as they are, and Stderr gets each after its child's name.
	Stdout, Stderr io.Writer
	Log            *slog.Logger
	Unnamed        bool // Stderr too gets lines as they are

	output  sync.Mutex
	running sync.Map // a child's name to its *os.Process
}

// Run restarts each child that ends, until ctx does, and then waits for them to
// stop. It gives up on all if one fails as soon as it is first started.
func (s *Supervisor) Run(ctx context.Context, children []Child) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	errs := make([]error, len(children))
	var group sync.WaitGroup
	for i, child := range children {
		group.Go(func() {
			defer stop()
			if err := s.supervise(ctx, child); err != nil {
				errs[i] = fmt.Errorf("%s: %w", child.Name, err)
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// Signal sends a signal to every running child. It may be called from any goroutine.
func (s *Supervisor) Signal(sig os.Signal) {
	s.running.Range(func(_, process any) bool {
		_ = process.(*os.Process).Signal(sig) // it may just have ended
		return true
	})
}

func (s *Supervisor) supervise(ctx context.Context, child Child) error {
	backoff := minBackoff
	for first := true; ; first = false {
		started := time.Now()
		err := s.run(ctx, child)
		if ctx.Err() != nil {
			return err
		}
		exit, ran := errors.AsType[*exec.ExitError](err)
		killed := ran && !exit.Exited()
		if time.Since(started) >= stableAfter {
			backoff = minBackoff
		} else if first && err != nil && !killed {
			return fmt.Errorf("could not start: %w", err)
		}
		// Ctrl-C reaches the children too, and one may end before ctx does.
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(backoff):
		}
		s.Log.Warn("restarting a server that ended", "place", child.Name, "cause", err)
		backoff = min(2*backoff, maxBackoff)
	}
}

func (s *Supervisor) run(ctx context.Context, child Child) error {
	stdout := &lineWriter{to: s.Stdout, mu: &s.output}
	stderr := &lineWriter{to: s.Stderr, mu: &s.output}
	if !s.Unnamed {
		stderr.prefix = "[" + child.Name + "] "
	}
	defer stdout.flush()
	defer stderr.flush()
	cmd := exec.Command(s.Program, child.Args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), s.Env...), stdout, stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.running.Store(child.Name, cmd.Process)
	defer s.running.Delete(child.Name)
	s.Log.Info("started a server", "place", child.Name, "pid", cmd.Process.Pid)
	defer context.AfterFunc(ctx, func() { stdin.Close() })()
	return cmd.Wait()
}

// A lineWriter passes on whole lines, so that those of two children never mix.
type lineWriter struct {
	to      io.Writer
	mu      *sync.Mutex
	prefix  string
	partial []byte
}

// Write never fails, since a child must not die of a closed terminal.
func (l *lineWriter) Write(text []byte) (int, error) {
	var whole []byte
	for piece := range bytes.Lines(text) {
		l.partial = append(l.partial, piece...)
		if piece[len(piece)-1] == '\n' || len(l.partial) > maxLine {
			whole, l.partial = append(append(whole, l.prefix...), l.partial...), l.partial[:0]
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = l.to.Write(whole)
	return len(text), nil
}

func (l *lineWriter) flush() {
	if len(l.partial) > 0 {
		_, _ = l.Write([]byte("\n"))
	}
}
