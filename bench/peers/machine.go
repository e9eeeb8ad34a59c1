package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"moudserver/internal/testkit/pgtest"
)

// describe says what the figures were taken on.
func (b bench) describe(systems []string) string {
	fromFile := func(file, pattern string) string { return firstGroup(pattern, b.read(file)) }
	kilobytes, _ := strconv.ParseFloat(fromFile("/proc/meminfo", `MemTotal:\s*(\d+)`), 64)
	machine := fmt.Sprintf("%d cores (%s), %.0f GB, Linux %s, load average %s at the start. Appending 1 KB with an fsync takes %.2f ms.",
		runtime.NumCPU(), fromFile("/proc/cpuinfo", `model name\s*: (.*)`), kilobytes/1e6,
		fromFile("/proc/sys/kernel/osrelease", `([\d.]+)`), fromFile("/proc/loadavg", `(\S+)`), b.fsyncTime())

	const number = `(\d+\.\d+[\w.+-]*)`
	programs := map[string]string{ours: b.binary, tarantool: "tarantool", redis: "redis-server", nakama: b.nakama}
	var versions []string
	for _, name := range systems {
		versions = append(versions, name+" "+firstGroup(number, b.output(programs[name], "--version")))
	}
	if b.postgres != nil {
		versions = append(versions, "PostgreSQL "+firstGroup(number, b.output(filepath.Join(pgtest.Binaries(), "postgres"), "--version")))
	}
	return fmt.Sprintf("%s\n%s; %s. Medians of up to %d runs of %v.", machine, strings.Join(versions, ", "), runtime.Version(), b.runs, b.duration)
}

func firstGroup(pattern, text string) string {
	if found := regexp.MustCompile(pattern).FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return "unknown"
}

// fsyncTime returns the median, in milliseconds, where the servers keep their data.
func (b bench) fsyncTime() float64 {
	file, err := os.Create(filepath.Join(b.TempDir(), "log"))
	b.check(err)
	defer file.Close()
	took := make([]float64, 101)
	for i := range took {
		began := time.Now()
		_, err := file.Write(make([]byte, 1024))
		b.check(err)
		b.check(file.Sync())
		took[i] = millisecondsSince(began)
	}
	return quantile(took, 0.5)
}

// output runs a program to its end.
func (s scope) output(program string, args ...string) string {
	out, err := exec.CommandContext(s.ctx, program, args...).CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", program, err, out)
	}
	return strings.TrimSpace(string(out))
}

// freePorts returns the first of some free loopback ports in a row. They lie
// below those that Linux gives to clients, so that they stay free through a restart.
func (s scope) freePorts(count int) int {
	for free := 0; nextPort < 32768; {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", nextPort))
		if nextPort++; err != nil {
			free = 0
			continue
		}
		listener.Close()
		if free++; free == count {
			return nextPort - count
		}
	}
	s.Fatal("no free ports")
	return 0
}

var nextPort = 20000 + os.Getpid()%100*100
