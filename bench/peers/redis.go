package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"moudserver/internal/testkit/harness"
)

// redisServer is Redis with an fsync before every answer. Reads run inside it, in
// redis.lua. Writes come from redis-benchmark.
type redisServer struct {
	bench
	dir, port string
	script    string
	running   *harness.Process
	rates     map[string]float64 // the latest, by command and callers
}

func newRedis(b bench) *redisServer {
	script := fmt.Sprintf("local workloads = (function()\n%s\nend)()\n%s", b.read(workloadsFile), b.read(harness.Path("bench", "peers", "redis.lua")))
	return &redisServer{bench: b, dir: b.TempDir(), port: strconv.Itoa(b.freePorts(1)), script: script, rates: map[string]float64{}}
}

func (r *redisServer) start() {
	r.running = harness.StartCommand(r, exec.Command("redis-server", "--bind", "127.0.0.1", "--port", r.port, "--dir", r.dir,
		"--appendonly", "yes", "--appendfsync", "always", "--auto-aof-rewrite-percentage", "0", "--save", "", "--busy-reply-threshold", "100000"))
	r.running.Stdout.Await("Ready to accept connections")
}

// stop rewrites the log first, which makes the next start quicker.
func (r *redisServer) stop() {
	r.tool("redis-cli", "BGREWRITEAOF")
	r.running.Stdout.Await("Background AOF rewrite finished successfully")
	r.running.Stop()
}

func (r *redisServer) process() *harness.Process { return r.running }

func (r *redisServer) tool(name string, args ...string) string {
	return r.output(name, append([]string{"-h", "127.0.0.1", "-p", r.port}, args...)...)
}

func (r *redisServer) eval(args ...any) float64 {
	answer := r.tool("redis-cli", append([]string{"EVAL", r.script, "0"}, strings.Fields(fmt.Sprintln(args...))...)...)
	count, err := strconv.ParseFloat(answer, 64)
	if err != nil {
		r.Fatal("Redis answered", answer)
	}
	return count
}

func (r *redisServer) fill(data string, keys int) {
	inChunks(keys, func(first, last int) { r.eval("fill", data, first, last) })
}

func (r *redisServer) rate(l load) float64 {
	const key = "__rand_int__"
	switch l.work {
	case "write", "rewrite":
		return r.benchmark(l, "SET", key, r.tool("redis-cli", "GET", "000000000000"))
	case "update":
		const earn = `local p = cjson.decode(redis.call("GET", KEYS[1])) p.coins = p.coins + 1 redis.call("SET", KEYS[1], cjson.encode(p))`
		return r.benchmark(l, "EVALSHA", r.tool("redis-cli", "SCRIPT", "LOAD", earn), "1", key)
	case "increment":
		return r.benchmark(l, "ZINCRBY", "scores", "50", key)
	}
	if l.duration == 0 {
		return perSecond(func() float64 { return r.eval("run", l.work, l.keys, 0) })
	}
	// The script keeps its own time, so that starting redis-cli does not count.
	return r.eval("run", l.work, l.keys, l.duration.Seconds()) / l.duration.Seconds()
}

var benchmarkRate = regexp.MustCompile(`([\d.]+) requests per second`)

// benchmark turns the load's time into a number of requests, by the last rate seen.
func (r *redisServer) benchmark(l load, command ...string) float64 {
	name := fmt.Sprint(l.work, l.callers)
	requests := max(int(r.rates[name]*float64(l.duration)/float64(time.Second)), 10*l.callers, 200)
	flags := []string{"-q", "-c", strconv.Itoa(l.callers), "-n", strconv.Itoa(requests), "-r", strconv.Itoa(l.keys)}
	text := r.tool("redis-benchmark", append(flags, command...)...)
	found := benchmarkRate.FindStringSubmatch(text)
	if found == nil {
		r.Fatal("redis-benchmark printed", text)
	}
	rate, err := strconv.ParseFloat(found[1], 64)
	r.check(err)
	r.rates[name] = rate
	return rate
}
