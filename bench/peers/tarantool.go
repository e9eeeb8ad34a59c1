package main

import (
	"fmt"
	"io"
	"os/exec"
	"strconv"

	"moudserver/internal/testkit/harness"
)

// tarantoolServer is Tarantool on tarantool.lua, which takes calls on its standard input.
type tarantoolServer struct {
	bench
	dir     string
	running *harness.Process
	input   io.WriteCloser
}

func newTarantool(b bench) *tarantoolServer { return &tarantoolServer{bench: b, dir: b.TempDir()} }

func (t *tarantoolServer) start() {
	cmd := exec.Command("tarantool", harness.Path("bench", "peers", "tarantool.lua"), workloadsFile)
	cmd.Dir = t.dir
	var err error
	t.input, err = cmd.StdinPipe()
	t.check(err)
	t.running = harness.StartCommand(t, cmd)
	t.running.Stdout.Await("^ready$")
}

// stop takes a snapshot first, which spares the next start the log.
func (t *tarantoolServer) stop() {
	t.call("snapshot")
	t.check(t.input.Close())
	t.running.Wait()
}

func (t *tarantoolServer) process() *harness.Process { return t.running }

func (t *tarantoolServer) call(nameAndArgs ...any) float64 {
	_, err := fmt.Fprintln(t.input, t.list(nameAndArgs...))
	t.check(err)
	answer, err := strconv.ParseFloat(t.running.Stdout.Await("^answer (.*)")[1], 64)
	t.check(err)
	return answer
}

func (t *tarantoolServer) fill(data string, keys int) {
	inChunks(keys, func(first, last int) { t.call("fill", data, first, last) })
}

func (t *tarantoolServer) rate(l load) float64 {
	return perSecond(func() float64 { return t.call("run", l.work, l.callers, l.keys, l.duration.Seconds()) })
}
