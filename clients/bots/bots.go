// Package bots puts the load of many players on a server, and measures how it answers.
package bots

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"moudserver/internal/jsontext"
	"moudserver/runtime/wire"
)

const (
	joiningAtOnce = 128
	joinTimeout   = 30 * time.Second
)

// Options describe a load. Errors name them by their flags.
type Options struct {
	Connections int
	Duration    time.Duration // from when all have joined
	// Rate is the messages a second from each bot. At 0, each calls Remote again as soon as it answers.
	Rate   float64
	Remote string // the name of what to call; if empty, the bots walk and press buttons
	Args   string // a JSON array

	// If set, Began and Ended are called just before and after the measured time, with all bots connected.
	Began, Ended func()
}

func (o Options) check() error {
	args := jsontext.NewScanner([]byte(o.Args))
	switch {
	case o.Connections < 1:
		return errors.New("--connections must be at least 1")
	case o.Duration <= 0:
		return errors.New("--duration must be more than 0")
	case o.Rate == 0 && o.Remote == "":
		return errors.New("--rate 0 needs --remote, with the name of a RemoteFunction")
	case o.Rate != 0 && !(0.001 <= o.Rate && o.Rate <= 1e6):
		return errors.New("--rate must be 0, or from 0.001 to 1000000")
	case o.Remote != "" && (args.Peek() != jsontext.KindList || jsontext.Valid([]byte(o.Args)) != nil):
		return errors.New(`--args must be a JSON array, such as '["boots", 2]'`)
	}
	return nil
}

// A run is the state that all bots share.
type run struct {
	Options
	args     []byte
	epoch    time.Time
	started  chan struct{} // closed once all have joined
	counters counters
}

// now returns the time on a clock whose readings fit in a call's number.
func (s *run) now() time.Duration { return time.Since(s.epoch) }

// Run plays on the server whose play page is at url, until the duration is over,
// ctx ends or a bot loses its connection. It has a report once all have joined.
func Run(ctx context.Context, url string, options Options) (*Report, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	s := &run{Options: options, args: []byte(options.Args), epoch: time.Now(), started: make(chan struct{})}
	playing, stop := context.WithCancelCause(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop(nil)

	var joining errgroup.Group
	joining.SetLimit(joiningAtOnce)
	for n := 1; n <= s.Connections && playing.Err() == nil; n++ {
		fail := func(what string, err error) { stop(fmt.Errorf("bot %d %s: %w", n, what, err)) }
		joining.Go(func() error {
			b, err := s.join(playing, url, wire.Greeting{Name: fmt.Sprintf("Bot %d", n)})
			if err != nil {
				fail("could not join", err)
				return err
			}
			running.Go(func() { fail("was disconnected", b.playAcrossServers(playing)) })
			return nil
		})
	}
	if joining.Wait() != nil || playing.Err() != nil {
		return nil, context.Cause(playing)
	}

	if s.Began != nil {
		s.Began()
	}
	began := s.now()
	s.counters.frames.Store(0)
	s.counters.bytes.Store(0)
	close(s.started)
	select {
	case <-time.After(s.Duration):
	case <-playing.Done():
	}
	report := s.counters.report(s.Connections, began, s.now()-began)
	if s.Ended != nil {
		s.Ended()
	}
	if ctx.Err() != nil {
		return report, nil // an interrupt only shortens the run
	}
	return report, context.Cause(playing)
}
