package harness

import (
	"bytes"
	"regexp"
	"sync"
	"time"
)

// A Stream is what a process has written to one of its outputs.
type Stream struct {
	p *Process

	mu      sync.Mutex
	text    []byte
	read    int           // Await has consumed the text before this
	written chan struct{} // closed, and replaced, by each write
}

func newStream(p *Process) *Stream { return &Stream{p: p, written: make(chan struct{})} }

func (s *Stream) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text = append(s.text, b...)
	close(s.written)
	s.written = make(chan struct{})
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
	return s.wait(re, func(lines []byte) []string {
		for line := range bytes.Lines(lines[s.read:]) {
			s.read += len(line)
			if match := re.FindStringSubmatch(string(line[:len(line)-1])); match != nil {
				return match
			}
		}
		return nil
	})
}

// Find is Await for a line that may have been consumed already, or that comes in
// no fixed order. It consumes nothing, and is safe for concurrent use.
func (s *Stream) Find(re *regexp.Regexp) []string {
	s.p.t.Helper()
	return s.wait(re, func(lines []byte) []string { return re.FindStringSubmatch(string(lines)) })
}

// wait calls search, under the lock, with all the complete lines, and again after
// each write until it returns a match. The process's exit or Timeout fails the test.
func (s *Stream) wait(re *regexp.Regexp, search func(lines []byte) []string) []string {
	s.p.t.Helper()
	deadline := time.After(Timeout)
	for last := false; ; {
		s.mu.Lock()
		match, written := search(s.text[:bytes.LastIndexByte(s.text, '\n')+1]), s.written
		s.mu.Unlock()
		if match != nil {
			return match
		} else if last {
			s.p.t.Fatalf("no line matches %q\nstdout:\n%s\nstderr:\n%s", re, s.p.Stdout.tail(), s.p.Stderr.tail())
		}
		select {
		case <-written:
		case <-s.p.exited:
			last = true
		case <-deadline:
			last = true
		}
	}
}

func (s *Stream) tail() string {
	text := s.String()
	return text[max(0, len(text)-8000):]
}
