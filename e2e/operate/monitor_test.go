package operate

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"moudserver/internal/testkit/harness"
	"moudserver/runtime/wire"
)

func TestConsoleGuards(t *testing.T) {
	t.Parallel()
	url, token := harness.Serve(t, harness.World(t, harness.Files{"main.luau": ""}), "--memory").Console()
	const stores = `{"action":"stores"}`
	bearer := "Bearer " + token
	for _, c := range []struct {
		path, body string
		headers    []string
		want       int
	}{
		{"/api/do", stores, []string{"Authorization", bearer, "Origin", url}, http.StatusOK},
		{"/api/do", stores, []string{"Authorization", bearer, "Host", "localhost:9000"}, http.StatusOK},
		{"/api/do", stores, nil, http.StatusUnauthorized},
		{"/api/do", stores, []string{"Authorization", bearer + "A"}, http.StatusUnauthorized},
		{"/api/status", "", nil, http.StatusUnauthorized},
		{"/api/do", stores, []string{"Authorization", bearer, "Origin", "http://other.example"}, http.StatusForbidden},
		{"/api/do", stores, []string{"Authorization", bearer, "Host", "other.example"}, http.StatusForbidden},
		{"/metrics", "", []string{"Host", "other.example"}, http.StatusForbidden},
		{"/api/do", `{"action":"stores","stor":"x"}`, []string{"Authorization", bearer}, http.StatusBadRequest},
		{"/api/do", `{"action":"ban","player":"Ann"}`, []string{"Authorization", bearer}, http.StatusUnprocessableEntity},
	} {
		if status, reply := harness.Fetch(t, url+c.path, c.body, c.headers...); status != c.want {
			t.Errorf("%s %s %q: got %d %s, want %d", c.path, c.body, c.headers, status, reply, c.want)
		}
	}
}

func TestConsoleAddress(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": ""})
	contains(t, harness.Serve(t, dir, "--console", ":0").Wait().Stderr, "listens only on 127.0.0.1")

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	contains(t, harness.Serve(t, dir, "--console", taken.Addr().String()).Wait().Stderr, "choose another address with --console")
	if url, _ := harness.Serve(t, dir, "--console", taken.Addr().String(), "--any-console").Console(); strings.HasSuffix(url, taken.Addr().String()) {
		t.Errorf("the console claims %s", url)
	}
}

func TestHealthAndMetrics(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": `error("not yet")`})
	p := harness.Serve(t, dir)
	console, _ := p.Console()
	probe := func(path string, want int) {
		t.Helper()
		onConsole, _ := harness.Fetch(t, console+path, "")
		onPlay, reply := harness.Fetch(t, p.URL()+path, "", "Host", "balancer.example")
		if onConsole != want || onPlay != want {
			t.Fatalf("%s: got %d and %d %s, want %d", path, onConsole, onPlay, reply, want)
		}
	}
	p.Stderr.Await("waiting for a fix")
	probe("/healthz", http.StatusOK)
	probe("/readyz", http.StatusServiceUnavailable)

	harness.Save(t, dir, "main.luau", game+` game:bindToClose(function() print("closing") task.wait(3600) end)`)
	p.Stderr.Await("INFO started")
	probe("/readyz", http.StatusOK)
	join(t, p, wire.Greeting{}).play("earn", "5 sword,map")
	metrics := p.Metrics()
	for name, want := range map[string]float64{"players": 1, "sessions": 1, "ready": 1, "script_errors_total": 1, "reloads_total": 0, "writes_failing": 0} {
		if got, ok := metrics["moudserver_"+name]; !ok || got != want {
			t.Errorf("%s is %v (%v), want %v", name, got, ok, want)
		}
	}
	for _, name := range []string{"go_goroutines", "moudserver_commit_seconds_count", "moudserver_gate_wait_seconds_count", "moudserver_tick_lateness_seconds_count"} {
		if metrics[name] == 0 {
			t.Errorf("%s is 0", name)
		}
	}
	if status, _ := harness.Fetch(t, p.URL()+"/metrics", ""); status != http.StatusNotFound {
		t.Errorf("players get %d for /metrics", status)
	}

	p.Signal(os.Interrupt)
	p.Stdout.Await("closing")
	probe("/readyz", http.StatusServiceUnavailable)
}

func TestJSONLogs(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, harness.Files{"main.luau": `warn("two\nlines") print("plain")`})
	fleet := harness.Start(t, "fleet", dir, "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0", "--log-format", "json")
	fleet.Stdout.Await("^plain$")
	fleet.Console()
	for want, log := range map[string]string{
		`"level":"WARN","msg":"two\nlines","place":`: fleet.Stop().Stderr,
		`"level":"WARN","msg":"two\nlines"}`:         harness.Run(t, "exec", dir+"/main.luau", "--log-format", "json").Stderr,
		`"level":"ERROR","msg":"there is no world`:   at(t, "--log-format", "json").run("", "stores").Stderr,
	} {
		contains(t, log, want)
		for line := range strings.Lines(log) {
			if !json.Valid([]byte(line)) {
				t.Errorf("not JSON: %s", line)
			}
		}
	}
}
