package gateway

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"sync/atomic"

	"github.com/coder/websocket"

	"moudserver/runtime/wire"
)

// receive passes the client's messages to its seat until the connection ends.
func (c *conn) receive(seat Seat) {
	defer seat.Leave()
	defer c.startWatchdog().stop()
	for {
		message, err := c.read()
		switch {
		case err != nil:
			c.fail(err)
			return
		case message.Kind == wire.Hello:
			c.fail(refuse("hello may be sent only once"))
			return
		case message.Kind == wire.Ping:
			c.Send(wire.PongFrame())
		default:
			c.delivering.Store(true)
			seat.Deliver(message)
			c.delivering.Store(false)
		}
	}
}

// read returns the next message, or a refusal if it breaks a limit or the protocol.
func (c *conn) read() (wire.Message, error) {
	kind, reader, err := c.ws.Reader(context.Background())
	if err != nil {
		return wire.Message{}, err
	}
	if err := c.countFrame(); err != nil {
		return wire.Message{}, err
	}
	if kind != websocket.MessageText {
		return wire.Message{}, refuse("frames must be text, not binary")
	}
	frame, limit := getBuffer(), c.limits.MessageKB<<10
	defer putBuffer(frame)
	// The headers of fragments count too, or a message of empty ones would never reach a limit.
	c.socket.readLimit.Store(2 * int64(limit))
	_, err = frame.ReadFrom(io.LimitReader(reader, int64(limit)+1))
	c.socket.readLimit.Store(noReadLimit)
	if frame.Len() > limit || errors.Is(err, errReadLimit) {
		return wire.Message{}, overLimit("a message is too large", "messageKB", c.limits.MessageKB)
	} else if err != nil {
		return wire.Message{}, err
	}
	message, err := wire.Decode(frame.Bytes(), c.limits.MessageDepth)
	if errors.Is(err, wire.ErrTooDeep) {
		return message, overLimit(err.Error(), "messageDepth", c.limits.MessageDepth)
	} else if err != nil {
		return message, refusal{err}
	}
	return message, nil
}

// countFrame counts a frame against the rate limit, and as activity for the watchdog.
func (c *conn) countFrame() error {
	c.active.Store(true)
	if !c.rate.Allow() {
		return overLimit("too many messages a second", "messagesPerSecond", c.limits.MessagesPerSecond)
	}
	return nil
}

// allowControl counts a ping or a pong, and kicks a client that is over the rate limit.
func (c *conn) allowControl() bool {
	err := c.countFrame()
	if err != nil {
		c.fail(err)
	}
	return err == nil
}

// A limitedConn fails reads once they have passed its limit.
type limitedConn struct {
	net.Conn
	readLimit atomic.Int64 // the bytes that are left
}

const noReadLimit = math.MaxInt64

var errReadLimit = errors.New("read past the limit")

func (c *limitedConn) Read(p []byte) (int, error) {
	if c.readLimit.Load() < 0 {
		return 0, errReadLimit
	}
	n, err := c.Conn.Read(p)
	c.readLimit.Add(-int64(n))
	return n, err
}
