package harness

import (
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var consoleLine = regexp.MustCompile(`console at (http://[^/]+)/#token=(\w+)`)

// Console waits for a server's console, and returns its address and its token.
func (p *Process) Console() (url, token string) {
	match := p.Stderr.Find(consoleLine)
	return match[1], match[2]
}

// Fetch makes a request, with headers given as names and values in turn. It is a POST if it has a body.
func Fetch(t testing.TB, url, body string, headers ...string) (status int, reply string) {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(Context(t), method, url, strings.NewReader(body))
	Check(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	Check(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	Check(t, err)
	return response.StatusCode, string(text)
}

// Metrics returns what a server's /metrics says, by name and labels.
func (p *Process) Metrics() map[string]float64 {
	p.t.Helper()
	url, _ := p.Console()
	_, text := Fetch(p.t, url+"/metrics", "")
	metrics := map[string]float64{}
	for line := range strings.Lines(text) {
		name, number, _ := strings.Cut(strings.TrimSpace(line), " ")
		if value, err := strconv.ParseFloat(number, 64); err == nil {
			metrics[name] = value
		}
	}
	return metrics
}
