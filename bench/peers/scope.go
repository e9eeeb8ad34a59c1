package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// A command is the state of one whole comparison.
type command struct {
	ctx    context.Context
	failed atomic.Bool
}

// A scope stands in for a test, so that this command can use harness and pgtest: it
// reports failures, and stops the servers when it ends. It has only the methods of
// testing.TB that they call. Fatal ends the calling goroutine.
type scope struct {
	testing.TB
	*command
	cleanups *stack
}

type stack struct {
	sync.Mutex
	fns []func()
}

// scope runs body, and then its cleanups.
func (c *command) scope(body func(scope)) {
	s := scope{command: c, cleanups: new(stack)}
	run := func(fn func()) {
		var done sync.WaitGroup
		done.Go(fn)
		done.Wait()
	}
	run(func() { body(s) })
	for _, cleanup := range slices.Backward(s.cleanups.fns) {
		run(cleanup)
	}
}

func (s scope) Helper()                  {}
func (s scope) Context() context.Context { return s.ctx }

func (s scope) Cleanup(fn func()) {
	s.cleanups.Lock()
	defer s.cleanups.Unlock()
	s.cleanups.fns = append(s.cleanups.fns, fn)
}

func (s scope) Errorf(format string, args ...any) { s.Error(fmt.Sprintf(format, args...)) }
func (s scope) Fatalf(format string, args ...any) { s.Fatal(fmt.Sprintf(format, args...)) }
func (s scope) Skip(args ...any)                  { s.Fatal(args...) }

// Error reports only the first failure, since the rest follow from it.
func (s scope) Error(args ...any) {
	if s.ctx.Err() != nil {
		args = []any{"interrupted"}
	}
	if !s.failed.Swap(true) {
		log.Println(args...)
	}
}

func (s scope) Fatal(args ...any) {
	s.Error(args...)
	runtime.Goexit()
}

func (s scope) TempDir() string {
	dir, err := os.MkdirTemp("", "peers")
	s.check(err)
	s.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (s scope) check(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

func (s scope) read(file string) string {
	text, err := os.ReadFile(file)
	s.check(err)
	return string(text)
}

// exitIfFailed ends the goroutine if the comparison has failed or was interrupted.
func (s scope) exitIfFailed() {
	if s.failed.Load() || s.ctx.Err() != nil {
		s.Fatal("interrupted")
	}
}

// each runs fn for 0 to count-1 at once, and waits for all.
func (s scope) each(count int, fn func(i int)) {
	var running sync.WaitGroup
	for i := range count {
		running.Go(func() { fn(i) })
	}
	running.Wait()
	s.exitIfFailed()
}
