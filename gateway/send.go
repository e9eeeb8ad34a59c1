package gateway

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"moudserver/runtime/wire"
)

// closeTimeout is how long a client has to take its last frames.
const closeTimeout = 5 * time.Second

// A sendQueue holds the frames that wait for one client. A goroutine writes them
// only while there are any, and the last such goroutine closes the connection.
type sendQueue struct {
	mu      sync.Mutex
	frames  [][]byte
	bytes   int
	largest int
	idle    bool   // the connection has been opened, and no goroutine is writing
	closing bool   // no more frames are taken
	kick    string // why, if the client should stay away
}

// open starts writing, with first, if there is one, ahead of all that has been queued.
func (c *conn) open(first []byte) {
	q := &c.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if first != nil {
		q.frames = slices.Insert(q.frames, 0, first)
	}
	go c.write()
}

// Send queues a frame. It drops a client that has fallen too far behind.
func (c *conn) Send(frame []byte) {
	q := &c.queue
	q.mu.Lock()
	// The largest frame is not counted, so that a world's snapshot always fits.
	q.bytes, q.largest = q.bytes+len(frame), max(q.largest, len(frame))
	slow := !q.closing && q.bytes-q.largest > c.limits.SendQueueKB<<10
	if !q.closing && !slow {
		q.frames = append(q.frames, frame)
		c.wakeWriter()
	}
	q.mu.Unlock()
	if slow {
		c.drop()
		go c.server.logRefusal("dropped a client", c.address, overLimit("it reads too slowly", "sendQueueKB", c.limits.SendQueueKB).Error())
	}
}

func (c *conn) wakeWriter() {
	if c.queue.idle {
		c.queue.idle = false
		go c.write()
	}
}

// write sends the queued frames in batches, until there are none.
func (c *conn) write() {
	q := &c.queue
	var batch [][]byte
	for {
		q.mu.Lock()
		if len(q.frames) == 0 {
			if cap(batch) <= 16 {
				q.frames = batch[:0]
			}
			closing, kick := q.closing, q.kick
			q.idle = !closing
			q.mu.Unlock()
			if closing {
				c.closeSocket(kick)
			}
			return
		}
		batch, q.frames, q.bytes, q.largest = q.frames, nil, 0, 0
		q.mu.Unlock()
		if c.writeBatch(batch) != nil {
			c.drop()
		}
		clear(batch)
	}
}

func (c *conn) writeBatch(frames [][]byte) (err error) {
	c.socket.cork()
	for _, frame := range frames {
		if err = c.ws.Write(context.Background(), websocket.MessageText, frame); err != nil {
			break
		}
	}
	return cmp.Or(err, c.socket.uncork())
}

// corkSize is how much a corked connection gathers before it writes anyway.
const corkSize = 64 << 10

// A corkedConn can gather writes into one system call. The WebSocket library
// flushes after every frame, and so writes through it.
type corkedConn struct {
	limitedConn
	mu    sync.Mutex
	batch *bytes.Buffer // set from cork to uncork
}

func (c *corkedConn) cork() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.batch = getBuffer()
}

func (c *corkedConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.batch != nil {
		if c.batch.Len()+len(p) <= corkSize {
			return c.batch.Write(p)
		}
		if _, err := c.batch.WriteTo(c.Conn); err != nil {
			return 0, err
		}
	}
	return c.Conn.Write(p)
}

func (c *corkedConn) uncork() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.batch.WriteTo(c.Conn)
	putBuffer(c.batch)
	c.batch = nil
	return err
}

// Close ends the connection after the frames that are queued. With a reason, it is a kick.
func (c *conn) Close(reason string) {
	q := &c.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closing {
		return
	}
	if reason != "" {
		q.frames = append(q.frames, wire.KickFrame(reason))
	}
	q.closing, q.kick = true, reason
	c.expireAt(time.Now().Add(closeTimeout))
	c.wakeWriter()
}

// drop ends the connection at once, with nothing more sent.
func (c *conn) drop() {
	q := &c.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closing, q.frames = true, nil
	c.expireAt(time.Unix(1, 0))
	c.wakeWriter()
}

// expireAt makes reads and writes fail from then on. Unlike closing a TLS connection, it never blocks.
func (c *conn) expireAt(deadline time.Time) {
	_ = c.socket.SetDeadline(deadline) // fails only if the socket is already closed
}

func (c *conn) closeSocket(kick string) {
	status := websocket.StatusGoingAway
	if kick != "" {
		status = websocket.StatusPolicyViolation
	}
	c.ws.Close(status, kick)
	c.server.unregister(c)
}
