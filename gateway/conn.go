package gateway

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"moudserver/runtime/place"
)

// A conn is one client, and the players.Client that the world sends to. While it
// is idle it has one goroutine, which reads. No context or timer is made for a
// message: the deadlines are the socket's own.
type conn struct {
	server  *Server
	address netip.Addr
	limits  place.ClientLimits
	socket  corkedConn
	ws      *websocket.Conn
	rate    *rate.Limiter
	queue   sendQueue

	active     atomic.Bool // a frame came since the watchdog last checked
	delivering atomic.Bool // the reader waits for the world, so silence is not the client's fault
	roundTrip  atomic.Int64
}

// upgrade makes a WebSocket of the request. If it fails, it has sent the HTTP error.
func (c *conn) upgrade(w http.ResponseWriter, r *http.Request) (err error) {
	// A network that stalls and recovers delivers a few seconds of messages at once.
	c.rate = rate.NewLimiter(rate.Limit(c.limits.MessagesPerSecond), 2*c.limits.MessagesPerSecond)
	c.ws, err = websocket.Accept(hijacker{w, &c.socket}, r, &websocket.AcceptOptions{
		InsecureSkipVerify: true, // the caller has checked the origin
		OnPingReceived:     func(context.Context, []byte) bool { return c.allowControl() },
		OnPongReceived:     func(context.Context, []byte) { c.allowControl() },
	})
	if err == nil {
		c.ws.SetReadLimit(-1) // read applies the limit, so that it can name the setting
	}
	return err
}

// fail ends the connection: with a kick if the client is to blame.
func (c *conn) fail(err error) {
	if reason, ok := errors.AsType[refusal](err); ok {
		c.server.logRefusal("turned a client away", c.address, reason.Error())
		c.Close(reason.Error())
	} else {
		c.Close("")
	}
}

// Ping returns the round trip of the last ping that the client answered.
func (c *conn) Ping() time.Duration { return time.Duration(c.roundTrip.Load()) }

// A connection keeps these two buffers for life, so they are small. Larger
// frames use pooled ones.
const (
	readBufferSize  = 512
	writeBufferSize = 128 // holds any control frame, which is then written whole
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func getBuffer() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

func putBuffer(b *bytes.Buffer) {
	b.Reset()
	buffers.Put(b)
}

// A hijacker gives the WebSocket library a conn's socket, in place of the bare
// connection and the 8 KB of buffers that net/http used for it.
type hijacker struct {
	http.ResponseWriter
	socket *corkedConn
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, old, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.socket.Conn = conn
	h.socket.readLimit.Store(noReadLimit)
	// The library carries over what the new reader holds, and then points it at the socket.
	early := old.Reader.Buffered()
	reader := bufio.NewReaderSize(io.LimitReader(old, int64(early)), max(early, readBufferSize))
	_, err = reader.Peek(early)
	return h.socket, bufio.NewReadWriter(reader, bufio.NewWriterSize(h.socket, writeBufferSize)), err
}
