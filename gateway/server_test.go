package gateway

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"moudserver/clients/goclient"
	"moudserver/internal/testkit/harness"
	"moudserver/runtime/wire"
)

func TestHostsAndOrigins(t *testing.T) {
	f := serve(t, func(f *fixture) {
		f.options.PublicURL, f.options.Origins = "https://Game.example/play/", []string{"https://*.portal.example"}
	})
	for _, test := range []struct{ host, origin, want string }{
		{"localhost:7777", "http://localhost:7777", ""},
		{"[::1]:7777", "http://[::1]:7777", ""},
		{"game.example", "https://game.example", ""},
		{"127.0.0.1:7777", "https://game.example", ""},
		{"127.0.0.1:7777", "https://a.portal.example", ""},
		{"127.0.0.1:7777", "http://a.portal.example", "--origin"},
		{"127.0.0.1:7777", "https://a.portal.example.net", "--origin"},
		{"localhost:7777", "http://localhost:8080", "--origin"},
		{"localhost:7777", "null", "--origin"},
		{"rebound.example:7777", "http://rebound.example:7777", "--public-url"},
		{"localhost.example", "", "--public-url"},
	} {
		t.Run(test.host+" from "+test.origin, func(t *testing.T) {
			wantError(t, f.try(wire.Greeting{}, "Host", test.host, "Origin", test.origin), test.want)
		})
	}
	if url := f.server.URL(); url != "https://Game.example/play" {
		t.Errorf("the URL is %s", url)
	}
}

func TestConnectionsForOneAddress(t *testing.T) {
	const forwarded, full = "X-Forwarded-For", "connectionsPerAddress"
	direct := serve(t, func(f *fixture) { f.config.Limits.ConnectionsPerAddress = 1 })
	first, _ := direct.join(wire.Greeting{})
	wantError(t, direct.try(wire.Greeting{}, forwarded, "192.0.2.1"), full)
	first.Close()
	direct.server.open.Wait()
	wantError(t, direct.try(wire.Greeting{}), "")

	proxied := serve(t, func(f *fixture) {
		f.config.Limits.ConnectionsPerAddress, f.options.TrustedProxies = 1, []string{"127.0.0.1", "10.0.0.0/8"}
	})
	for _, test := range []struct{ hops, want string }{
		{"192.0.2.1", ""},
		{"192.0.2.2, 10.1.1.1", ""},
		{"192.0.2.3, 192.0.2.1", full},
		{"::ffff:192.0.2.2", full},
		{"192.0.2.2:5000", full},
		{"2001:db8::1", ""},
		{"2001:db8::2", full},
		{"2001:db8:0:1::1", ""},
		{"nonsense", ""},
		{"other nonsense", full},
	} {
		wantError(t, proxied.try(wire.Greeting{}, forwarded, test.hops), test.want)
	}
}

func TestPlainConnectionsAreCappedToo(t *testing.T) {
	f := serve(t, func(f *fixture) { f.config.Limits.ConnectionsPerAddress = 1 })
	for n := range requestsPerPlayer + 1 {
		c, err := net.Dial("tcp", f.server.listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		_, _ = io.WriteString(c, "GET /info HTTP/1.1\r\nHost: localhost\r\n\r\n")
		if _, err := c.Read(make([]byte, 1)); (err == nil) != (n < requestsPerPlayer) {
			t.Errorf("connection %d: %v", n+1, err)
		}
	}
}

func TestTLS(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // has a certificate for loopback, and a client that trusts it
	defer donor.Close()
	certificate, dir := donor.TLS.Certificates[0], t.TempDir()
	key, _ := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	save := func(kind string, der []byte) string {
		return harness.Save(t, dir, kind, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	f := serve(t, func(f *fixture) {
		f.options.TLSCert, f.options.TLSKey = save("CERTIFICATE", certificate.Certificate[0]), save("PRIVATE KEY", key)
	})
	c, err := goclient.Open(f.ctx, f.server.URL(), &websocket.DialOptions{HTTPClient: donor.Client()})
	if err != nil || !strings.HasPrefix(f.server.URL(), "https://") {
		t.Fatal(f.server.URL(), err)
	}
	defer c.Close()
	wantError(t, c.Join(f.ctx, wire.Greeting{}), "")
}

func TestBadOptions(t *testing.T) {
	const secret = "hunter2"
	for want, options := range map[string]Options{
		"--public-url must": {PublicURL: "game.example"},
		"--origin":          {Origins: []string{"example.com"}},
		"--trusted-proxy":   {TrustedProxies: []string{"proxy"}},
		"go together":       {TLSCert: "cert.pem"},
		"no-such-key.pem":   {TLSCert: "server_test.go", TLSKey: "no-such-key.pem"},
		"need a key":        {NoGuests: true},
		"at least 32 bytes": {JWTKey: secret},
		"cannot be read":    {JWTKeyFile: secret},
		"with --listen":     {Listen: serve(t, nil).server.listener.Addr().String()},
	} {
		_, err := Listen(options)
		if wantError(t, err, want); err != nil && strings.Contains(err.Error(), secret) {
			t.Errorf("the key is in %q", err)
		}
	}
}

func TestPagesAreLockedDown(t *testing.T) {
	f := serve(t, func(f *fixture) { f.config.Name = "<Coins>" })
	for path, want := range map[string]string{
		"/":                         "<title>&lt;Coins&gt;</title>",
		"/leaderboards":             "No scores yet",
		"/leaderboards?window=year": "there is no window",
		"/static/moud.js":           "export class Client",
		"/static/..%2fpages.go":     "not found",
		"/avatars/%3Cscript%3E":     "<svg",
	} {
		response, body := f.get(path)
		if !strings.Contains(body, want) || !strings.Contains(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s gave %v\n%s", path, response.Header, body)
		}
	}
	if response, _ := f.get("/ws"); response.StatusCode != http.StatusUpgradeRequired {
		t.Errorf("a plain request for /ws gave %s", response.Status)
	}
}

func TestAStopAdmitsNobodyAndKeepsWhoIsThere(t *testing.T) {
	var stop context.CancelFunc
	f := serve(t, func(f *fixture) { f.ctx, stop = context.WithCancel(f.ctx) })
	c, seat := f.join(wire.Greeting{})
	stop()
	f.ctx = harness.Context(t)
	receive(f, f.server.ctx.Done())

	err := f.try(wire.Greeting{})
	if _, kicked := errors.AsType[*goclient.Kick](err); err == nil || kicked || len(f.seats) > 0 {
		t.Errorf("a newcomer got %v; want a close after which it tries again", err)
	}
	seat.Send(wire.TeleportFrame("ws://localhost/ws", "ticket"))
	if _, err := c.Await(f.ctx, "teleport"); err != nil {
		t.Errorf("the last frames did not reach a player: %v", err)
	}
}
