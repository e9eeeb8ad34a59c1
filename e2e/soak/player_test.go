//go:build linux

package soak

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"moudserver/clients/goclient"
	"moudserver/runtime/wire"
)

// An entry is what the ledger's remote answers.
type entry struct {
	Found    map[string]int // the count in each kind of store, before this call
	Unsaved  int            // the same, in a session that is left to save itself
	Count    int
	Progress float64 // by the world's own saves; it never falls
}

// A player keeps one identity across connections, and remembers what it was promised.
type player struct {
	*run
	rng      *rand.Rand
	hello    wire.Greeting
	id       string
	promised entry // the last answer, or a later count that was printed
}

// play comes and goes until ctx ends or the server does.
func (p *player) play(ctx context.Context, url string) error {
	for {
		if err := p.visit(ctx, url, 1+p.rng.IntN(200)); err != nil {
			return err
		}
	}
}

func (p *player) visit(ctx context.Context, url string, turns int) error {
	c, err := goclient.Dial(ctx, url, p.hello)
	if err != nil {
		return err
	}
	defer c.Close()
	p.id, p.hello.Token = c.Welcome.ID, c.Welcome.Token
	p.visits.Add(1)
	for ; turns > 0; time.Sleep(p.pause) {
		if err := c.Send(ctx, p.randomInput(c)); err != nil {
			return err
		}
		answered, err := p.call(ctx, c)
		if err != nil {
			return err
		}
		if answered {
			turns--
		}
	}
	return nil
}

// randomInput presses a button or turns.
func (p *player) randomInput(c *goclient.Client) wire.Message {
	var buttons []uint64
	for i := range c.Tree.World.Descendants() {
		if i.Class == "TextButton" {
			buttons = append(buttons, i.ID)
		}
	}
	if len(buttons) > 0 && p.rng.IntN(2) == 0 {
		return wire.Message{Kind: wire.Click, ID: buttons[p.rng.IntN(len(buttons))]}
	}
	z, x := math.Sincos(p.rng.Float64() * 2 * math.Pi)
	return wire.Message{Kind: wire.Move, X: x, Z: z}
}

// call checks one entry. A call that meets a reload fails, and is no fault.
func (p *player) call(ctx context.Context, c *goclient.Client) (answered bool, err error) {
	remote := c.Tree.Find("ledger")
	if remote == nil {
		return false, errors.New("the world has no ledger")
	}
	if err := c.Send(ctx, wire.Message{Kind: wire.Invoke, ID: remote.ID, Call: 1, Args: []byte("[]")}); err != nil {
		return false, err
	}
	result, err := c.Await(ctx, "result")
	if err != nil || result.Values == nil {
		return false, err
	}
	var values [1]entry
	if err := json.Unmarshal(result.Values, &values); err != nil {
		return false, err
	}
	p.check(values[0])
	p.answers.Add(1)
	select {
	case p.answered <- struct{}{}:
	default:
	}
	return true, nil
}

func (p *player) check(got entry) {
	for kind, count := range got.Found {
		if count < p.promised.Count {
			p.fault("lost from the %s: %s was promised %d, and found %d", kind, p.hello.Name, p.promised.Count, count)
		}
	}
	if got.Unsaved < p.promised.Unsaved {
		p.fault("lost without a crash: %s left %d in a session, and found %d", p.hello.Name, p.promised.Unsaved, got.Unsaved)
	}
	if got.Progress < p.promised.Progress {
		p.fault("lost from the world's own saves: %s had %v, and found %v", p.hello.Name, p.promised.Progress, got.Progress)
	}
	p.promised = entry{Count: got.Count, Unsaved: got.Count, Progress: got.Progress}
}
