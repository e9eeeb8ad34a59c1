package worldtest

import (
	"time"

	"moudserver/internal/jsontext"
)

// A client stands in for a player's connection, and keeps what a test can ask
// about. Stores in memory never hold the output gate, so only the script thread
// calls it.
type client struct {
	fired   map[uint64][][]byte // the arguments of each Remote's frames, by its id
	answers map[uint64]answer   // by call
	closed  bool
	reason  string
}

type answer struct {
	values  []byte
	failure string
}

func newClient() *client { return &client{fired: map[uint64][][]byte{}, answers: map[uint64]answer{}} }

func (c *client) Send(frame []byte) {
	var number uint64
	s := jsontext.NewScanner(frame)
	for s.Enter(); s.More(); {
		switch string(s.Key()) {
		case "id", "call":
			number = uint64(s.Number())
		case "args":
			c.fired[number] = append(c.fired[number], s.Skip())
		case "values":
			c.answers[number] = answer{values: s.Skip()}
		case "error":
			c.answers[number] = answer{failure: string(s.Text())}
		case "ops": // a test reads the tree itself, so a patch is not scanned for each player
			return
		default:
			s.Skip()
		}
	}
}

func (c *client) Close(reason string) { c.closed, c.reason = true, reason }

func (c *client) Ping() time.Duration { return 0 }
