package bots

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"moudserver/clients/goclient"
	"moudserver/runtime/wire"
)

// Where no message has an answer to time, one in this many is a ping.
const pingEvery = 10

// A bot is one connection. One goroutine reads, and another sends at the set rate.
type bot struct {
	*run
	client *goclient.Client
	pinged atomic.Int64 // when the ping that is out was sent, or 0

	mu   sync.Mutex   // guards call and the client's tree
	call wire.Message // for the remote
}

func (s *run) join(ctx context.Context, url string, hello wire.Greeting) (*bot, error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	c, err := goclient.Dial(ctx, url, hello)
	if err != nil {
		return nil, err
	}
	b := &bot{run: s, client: c}
	if err := b.findRemote(); err != nil {
		c.Close()
		return nil, err
	}
	return b, nil
}

func (b *bot) findRemote() error {
	if b.Remote == "" {
		return nil
	}
	var names []string
	for i := range b.client.Tree.World.Descendants() {
		kind, ok := map[string]wire.Kind{"Remote": wire.Fire, "RemoteFunction": wire.Invoke}[i.Class]
		switch {
		case !ok:
		case i.Name() != b.Remote:
			names = append(names, i.Name())
		case kind == wire.Fire && b.Rate == 0:
			return fmt.Errorf("--rate 0 needs a RemoteFunction, and %q is a Remote", b.Remote)
		default:
			b.call = wire.Message{Kind: kind, ID: i.ID, Args: b.args}
			return nil
		}
	}
	return fmt.Errorf("the world has no remote named %q; it has %q", b.Remote, names)
}

// playAcrossServers plays, and follows teleports, until ctx ends or the connection does.
func (b *bot) playAcrossServers(ctx context.Context) error {
	for {
		teleport, err := b.play(ctx)
		if err != nil {
			return err
		}
		if b, err = b.join(ctx, teleport.URL, wire.Greeting{Ticket: teleport.Ticket}); err != nil {
			return err
		}
	}
}

// play returns at a teleport. Reads and writes get no context of their own,
// which would cost more than the rest of a message.
func (b *bot) play(ctx context.Context) (goclient.Frame, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, b.client.Close)
	go b.pace(ctx)
	for {
		frame, err := b.client.Receive(context.Background())
		if err == nil {
			err = b.handle(frame)
		}
		if err != nil || frame.Type == "teleport" {
			return frame, err
		}
	}
}

func (b *bot) handle(frame goclient.Frame) error {
	b.counters.frames.Add(1)
	b.counters.bytes.Add(int64(len(frame.Text)))
	switch {
	case frame.Type == "result":
		now := b.now()
		if frame.Values == nil {
			b.counters.fail(frame.Reason)
		} else {
			b.counters.latency.add(now - time.Duration(frame.Call)*time.Microsecond)
		}
		if b.Rate == 0 {
			b.send(now, 0)
		}
	case frame.Type == "pong":
		b.counters.latency.add(b.now() - time.Duration(b.pinged.Swap(0)))
	case frame.Type == "snapshot", frame.Type == "patch" && b.Remote == "":
		b.mu.Lock()
		defer b.mu.Unlock()
		if err := b.client.Tree.Apply(frame); err != nil {
			return err
		}
		return b.findRemote()
	}
	return nil
}

// pace sends at a fixed rate whether or not answers come, so that a stall in the
// server shows as latency and not as a lighter load.
func (b *bot) pace(ctx context.Context) {
	select {
	case <-b.started:
	case <-ctx.Done():
		return
	}
	if b.Rate == 0 {
		b.send(b.now(), 0)
		return
	}
	period := time.Duration(float64(time.Second) / b.Rate)
	due := b.now() + rand.N(period)
	timer := time.NewTimer(due - b.now())
	for count := 0; ; count++ {
		select {
		case <-timer.C:
		case <-ctx.Done():
			return
		}
		b.send(b.now(), count)
		due += period
		timer.Reset(due - b.now())
	}
}

// send writes one message. A call's number is the time of sending, which its result brings back.
func (b *bot) send(now time.Duration, count int) {
	b.mu.Lock()
	message := b.call
	if b.Remote == "" {
		message = b.randomInput()
	}
	b.mu.Unlock()
	if message.Kind == wire.Invoke {
		message.Call = uint64(now / time.Microsecond)
	} else if count%pingEvery == 1 && b.pinged.CompareAndSwap(0, int64(now)) {
		message = wire.Message{Kind: wire.Ping}
	}
	if b.client.Send(context.Background(), message) == nil { // otherwise the reader learns why
		b.counters.sent.Add(1)
	}
}

// randomInput picks a button to press now and then, and otherwise a new direction.
func (b *bot) randomInput() wire.Message {
	if rand.N(4) == 0 {
		if buttons := visibleButtons(b.client.Tree.World, nil); len(buttons) > 0 {
			return wire.Message{Kind: wire.Click, ID: buttons[rand.N(len(buttons))]}
		}
	}
	z, x := math.Sincos(rand.Float64() * 2 * math.Pi)
	return wire.Message{Kind: wire.Move, X: x, Z: z}
}

func visibleButtons(under *goclient.Instance, found []uint64) []uint64 {
	for _, i := range under.Children {
		if isOff(i, "visible") || isOff(i, "enabled") {
			continue
		}
		if i.Class == "TextButton" {
			found = append(found, i.ID)
		}
		found = visibleButtons(i, found)
	}
	return found
}

func isOff(i *goclient.Instance, property string) bool {
	on, set := i.Props[property].Bool()
	return set && !on
}
