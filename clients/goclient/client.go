// Package goclient speaks the player protocol from Go, for bots and tests.
package goclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/coder/websocket"

	"moudserver/runtime/wire"
)

// A Client is one player's connection. It starts no goroutine: frames are read,
// and pings answered, only inside Read and the methods that wait. Send and Close
// may be called beside those. If the context of a call ends, so does the connection.
type Client struct {
	Welcome wire.Welcome
	Tree    Tree
	// Conn is the socket itself, for frames that Send cannot make.
	Conn *websocket.Conn

	frame bytes.Buffer
	calls uint64
}

// A Kick is the error of a read once the server has kicked or refused the client.
type Kick struct{ Reason string }

func (k *Kick) Error() string { return k.Reason }

// Dial joins the game whose play page is at page, and returns once it has the world's tree.
func Dial(ctx context.Context, page string, hello wire.Greeting) (*Client, error) {
	c, err := Open(ctx, page, nil)
	if err != nil {
		return nil, err
	}
	if err := c.Join(ctx, hello); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Open connects, and sends nothing yet.
func Open(ctx context.Context, page string, options *websocket.DialOptions) (*Client, error) {
	if !strings.Contains(page, "://") {
		page = "http://" + page
	}
	address, err := url.JoinPath(strings.TrimSuffix(page, "/ws"), "ws")
	if err != nil {
		return nil, err
	}
	conn, response, err := websocket.Dial(ctx, address, options)
	if err != nil && response != nil && response.StatusCode >= 400 {
		body, _ := io.ReadAll(response.Body) // the library has already read it
		return nil, fmt.Errorf("%s: %.200s", response.Status, bytes.TrimSpace(body))
	} else if cause, ok := errors.AsType[*url.Error](err); ok {
		return nil, cause.Err
	} else if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	return &Client{Conn: conn}, nil
}

// Join sends a hello, and reads until it has the world's tree.
func (c *Client) Join(ctx context.Context, hello wire.Greeting) error {
	hello.Version = wire.Version
	if err := c.Send(ctx, wire.Message{Kind: wire.Hello, Greeting: &hello}); err != nil {
		return err
	}
	_, err := c.Await(ctx, "snapshot")
	return err
}

// Send writes one message.
func (c *Client) Send(ctx context.Context, m wire.Message) error {
	return c.Conn.Write(ctx, websocket.MessageText, wire.Append(make([]byte, 0, 64+len(m.Args)), m))
}

// Receive returns the next frame, which lasts until the one after is read. It leaves Tree alone.
func (c *Client) Receive(ctx context.Context) (Frame, error) {
	_, reader, err := c.Conn.Reader(ctx)
	if err != nil {
		return Frame{}, err
	}
	c.frame.Reset()
	if _, err := c.frame.ReadFrom(reader); err != nil {
		return Frame{}, err
	}
	frame, err := parseFrame(c.frame.Bytes())
	switch frame.Type {
	case "welcome":
		err = json.Unmarshal(frame.Text, &c.Welcome)
	case "kick":
		err = &Kick{frame.Reason}
	}
	return frame, err
}

// Read is Receive, but also brings Tree up to date.
func (c *Client) Read(ctx context.Context) (Frame, error) {
	frame, err := c.Receive(ctx)
	if err != nil {
		return frame, err
	}
	return frame, c.Tree.Apply(frame)
}

// Await reads on to the next frame of a type.
func (c *Client) Await(ctx context.Context, frameType string) (Frame, error) {
	for {
		if frame, err := c.Read(ctx); err != nil || frame.Type == frameType {
			return frame, err
		}
	}
}

// Until reads frames until done returns true, which it may do at once.
func (c *Client) Until(ctx context.Context, done func() bool) error {
	for !done() {
		if _, err := c.Read(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Invoke calls the RemoteFunction with a name. Its arguments and its answer are JSON arrays.
func (c *Client) Invoke(ctx context.Context, name, args string) (string, error) {
	remote := c.Tree.Find(name)
	if remote == nil {
		return "", fmt.Errorf("the world has nothing named %q", name)
	}
	c.calls++
	if err := c.Send(ctx, wire.Message{Kind: wire.Invoke, ID: remote.ID, Call: c.calls, Args: []byte(args)}); err != nil {
		return "", err
	}
	result, err := c.Await(ctx, "result")
	if err == nil && result.Values == nil {
		err = errors.New(result.Reason)
	}
	return string(result.Values), err
}

// Close drops the connection.
func (c *Client) Close() { _ = c.Conn.CloseNow() } // it fails only if that has happened already
