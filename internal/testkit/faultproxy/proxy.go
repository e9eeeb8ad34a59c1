// Package faultproxy stands between a test's servers and its PostgreSQL, and
// breaks their connections in the ways that a network does.
package faultproxy

import (
	"bytes"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// What a client sends to commit a group of batches, and to listen.
var (
	commitRequest = []byte("moud.apply(")
	listenRequest = []byte("LISTEN ")
)

// A Proxy forwards loopback connections. Its methods are safe for concurrent use.
type Proxy struct {
	listener   net.Listener
	target     string
	forwarders sync.WaitGroup

	Requests atomic.Int64 // how often a client has sent something
	Commits  atomic.Int64 // how many of those commit a group

	mu       sync.Mutex
	links    map[*link]bool
	thawed   chan struct{} // closed unless the proxy is frozen
	trap     *trap
	noListen bool
}

type link struct {
	client, server net.Conn
	listens        atomic.Bool
	trapped        atomic.Pointer[trap] // once set, the next answer is dropped
}

// A trap catches the next commit that holds some text.
type trap struct {
	text     []byte
	release  chan struct{} // if set, the request is held until this is closed
	matched  chan struct{} // closed when a commit has matched
	answered chan struct{} // closed when the database has answered
}

// Start forwards to target, a host and port, until the test ends.
func Start(t testing.TB, target string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{listener: listener, target: target, links: map[*link]bool{}, thawed: make(chan struct{})}
	close(p.thawed)
	var accepting sync.WaitGroup
	accepting.Go(p.accept)
	t.Cleanup(func() {
		listener.Close()
		accepting.Wait()
		p.Cut()
		p.Thaw()
		p.forwarders.Wait()
	})
	return p
}

// URL returns a URL of the target, changed to lead through the proxy.
func (p *Proxy) URL(direct string) string {
	return strings.Replace(direct, p.target, p.listener.Addr().String(), 1)
}

// Cut closes every connection.
func (p *Proxy) Cut() { p.closeLinks(func(*link) bool { return true }) }

// BlockListen closes the connections that listen for notices, and any that try to,
// until it is called with false.
func (p *Proxy) BlockListen(blocked bool) {
	p.mu.Lock()
	p.noListen = blocked
	p.mu.Unlock()
	p.closeLinks(func(l *link) bool { return blocked && l.listens.Load() })
}

// Freeze holds all traffic, and closes nothing, until Thaw.
func (p *Proxy) Freeze() {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.thawed:
		p.thawed = make(chan struct{})
	default:
	}
}

// Thaw delivers what Freeze has held.
func (p *Proxy) Thaw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.thawed:
	default:
		close(p.thawed)
	}
}

// LoseAnswer lets the next commit that holds text reach the database, and closes
// the connection in place of the answer. The channel is closed when it has.
func (p *Proxy) LoseAnswer(text string) <-chan struct{} { return p.setTrap(text, nil).answered }

// Delay disconnects the client at the next commit that holds text, and keeps the request. The
// function sends it to the database after all, and waits for the answer.
func (p *Proxy) Delay(text string) (deliver func()) {
	t := p.setTrap(text, make(chan struct{}))
	return func() {
		<-t.matched
		close(t.release)
		<-t.answered
	}
}

func (p *Proxy) setTrap(text string, release chan struct{}) *trap {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trap = &trap{[]byte(text), release, make(chan struct{}), make(chan struct{})}
	return p.trap
}

func (p *Proxy) closeLinks(which func(*link) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		if which(l) {
			l.client.Close()
			l.server.Close()
			delete(p.links, l)
		}
	}
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		server, err := net.Dial("tcp", p.target)
		if err != nil {
			client.Close()
			continue
		}
		l := &link{client: client, server: server}
		p.mu.Lock()
		p.links[l] = true
		p.mu.Unlock()
		p.forwarders.Go(func() { p.forward(l, client, server, p.request) })
		p.forwarders.Go(func() {
			p.forward(l, server, client, p.answer)
			if caught := l.trapped.Load(); caught != nil {
				close(caught.answered)
			}
		})
	}
}

// forward copies one direction of a link, for as long as pass allows.
func (p *Proxy) forward(l *link, from, to net.Conn, pass func(*link, []byte) bool) {
	defer p.closeLinks(func(other *link) bool { return other == l })
	buffer := make([]byte, 256<<10)
	for {
		n, err := from.Read(buffer)
		p.mu.Lock()
		thawed := p.thawed
		p.mu.Unlock()
		<-thawed
		if err != nil || !pass(l, buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (p *Proxy) request(l *link, data []byte) bool {
	p.Requests.Add(1)
	if bytes.Contains(data, listenRequest) {
		l.listens.Store(true)
	}
	var caught *trap
	p.mu.Lock()
	if bytes.Contains(data, commitRequest) {
		p.Commits.Add(1)
		if p.trap != nil && bytes.Contains(data, p.trap.text) {
			caught, p.trap = p.trap, nil
		}
	}
	refused := p.noListen && l.listens.Load()
	p.mu.Unlock()
	if caught == nil {
		return !refused
	}
	l.trapped.Store(caught)
	close(caught.matched)
	if caught.release == nil {
		return true
	}
	l.client.Close()
	<-caught.release
	_, _ = l.server.Write(data) // if this fails, the other direction ends too
	<-caught.answered
	return false
}

func (p *Proxy) answer(l *link, _ []byte) bool { return l.trapped.Load() == nil }
