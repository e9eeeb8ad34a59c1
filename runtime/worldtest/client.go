package worldtest

import (
	"time"

	"moudserver/runtime/wire"
)

// A client stands in for a player's connection, and keeps what a test can ask
// about. Stores in memory never hold the output gate, so only the script thread
// calls it.
type client struct {
	fired   map[uint64][][]byte   // the arguments of each Remote's frames, by its id
	answers map[uint64]wire.Frame // by call
	closed  bool
	reason  string
}

func newClient() *client {
	return &client{fired: map[uint64][][]byte{}, answers: map[uint64]wire.Frame{}}
}

func (c *client) Send(text []byte) {
	switch frame, _ := wire.ParseFrame(text); frame.Type { // wire made it, so it parses
	case "fire":
		c.fired[frame.ID] = append(c.fired[frame.ID], frame.Values)
	case "result":
		c.answers[frame.Call] = frame
	}
}

func (c *client) Close(reason string) { c.closed, c.reason = true, reason }

func (c *client) Ping() time.Duration { return 0 }
