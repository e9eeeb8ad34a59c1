package harness

import (
	"regexp"
	"testing"

	"moudserver/clients/goclient"
	"moudserver/runtime/wire"
)

var playLine = regexp.MustCompile(`play at (\S+)\n`)

// URL waits for a server to listen, and returns the address of its play page.
func (p *Process) URL() string { return p.Stderr.Find(playLine)[1] }

// Join connects a player to the server at url, for the rest of the test.
func Join(t testing.TB, url string, hello wire.Greeting) *goclient.Client {
	t.Helper()
	c, err := goclient.Dial(Context(t), url, hello)
	if err != nil {
		t.Fatalf("join %s: %v", url, err)
	}
	t.Cleanup(c.Close)
	return c
}
