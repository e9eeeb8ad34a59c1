package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"

	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
	"moudserver/runtime/wire"
)

var transferRows = flag.Int("transfer-rows", 1_000_000, "how many 1 KB saves BenchmarkTransfer moves")

// BenchmarkTransfer moves saves through the real binary: from a file of keys and
// values in no order into a world, from there to PostgreSQL, and back. It then
// backs up the world while a player saves as fast as the server answers. Each
// step is one long iteration and needs those before it, so run all with -benchtime 1x.
func BenchmarkTransfer(b *testing.B) {
	dir, catalog := b.TempDir(), pgtest.Shared(b)
	first, last := harness.World(b, nil), harness.World(b, nil)
	dump, export := filepath.Join(dir, "dump.jsonl"), filepath.Join(dir, "export.jsonl")
	writeSaves(b, dump)
	for _, step := range []struct {
		name string
		args []string
	}{
		{"import-plain/sqlite", []string{"import", dump, "--format", "plain", "--store", "players", "--world", first}},
		{"export/sqlite", []string{"export", "--world", first}},
		{"import/postgres", []string{"import", export, "--catalog", catalog}},
		{"export/postgres", []string{"export", "--catalog", catalog}},
		{"import/sqlite", []string{"import", export, "--world", last}},
	} {
		b.Run(step.name, func(b *testing.B) {
			var said bytes.Buffer
			if step.args[0] == "import" {
				measure(b, &said, append([]string{"data"}, step.args...)...)
				if want := fmt.Sprintf(`{"imported":%d}`+"\n", *transferRows); said.String() != want {
					b.Fatalf("got %s, want %s", &said, want)
				}
				return
			}
			file, err := os.Create(export)
			if err != nil {
				b.Fatal(err)
			}
			defer file.Close()
			measure(b, file, append([]string{"data"}, step.args...)...)
		})
	}
	b.Run("backup", func(b *testing.B) { backUpBusyWorld(b, last, filepath.Join(dir, "backup.sqlite")) })
}

func writeSaves(b *testing.B, path string) {
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	for i := range *transferRows {
		line := fmt.Appendf(nil, `{"key":"%s","value":`, uuid.NewSHA1(uuid.Nil, fmt.Append(nil, i)))
		start := len(line)
		line = fmt.Appendf(line, `{"name":"Player%d","coins":%d,"inventory":[`, i, random.IntN(1_000_000))
		for len(line)-start < 1000 {
			line = fmt.Appendf(line, `{"id":"item_%d","count":%d,"wear":%d},`, random.IntN(500), random.IntN(99), random.IntN(100))
		}
		_, _ = out.Write(append(line[:len(line)-1], "]}}\n"...)) // Flush returns the first error
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
}

// measure runs a command, and reports its time and its peak memory.
func measure(b *testing.B, stdout io.Writer, args ...string) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(b.Context(), harness.Binary(b), args...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%v\n%s", err, &stderr)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(time.Since(began).Seconds(), "s")
	b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
	b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MB")
}

func backUpBusyWorld(b *testing.B, data, backup string) {
	server := harness.Serve(b, harness.Path("bench", "worlds", "remotes"), "--data", data)
	watcher, saver := harness.Join(b, server.URL(), wire.Greeting{}), harness.Join(b, server.URL(), wire.Greeting{})
	// latestDuring returns how late the latest tick was while fn ran, in milliseconds.
	latestDuring := func(fn func()) float64 {
		var figures [3]float64
		_, err := watcher.Invoke(b.Context(), "ticks", "[]")
		fn()
		text, err2 := watcher.Invoke(b.Context(), "ticks", "[]")
		if err := errors.Join(err, err2, json.Unmarshal([]byte(text), &figures)); err != nil {
			b.Fatal(err)
		}
		return figures[2]
	}
	stopped := make(chan error, 1)
	go func() {
		var err error
		for err == nil {
			_, err = saver.Invoke(b.Context(), "save", "[]")
		}
		stopped <- err
	}()
	syscall.Sync() // the earlier steps' files are no part of this one
	b.ReportMetric(latestDuring(func() { time.Sleep(5 * time.Second) }), "worst-tick-before-ms")
	b.ReportMetric(latestDuring(func() { measure(b, nil, "backup", data, backup) }), "worst-tick-ms")
	log, err := os.Stat(filepath.Join(data, "world.sqlite-wal"))
	if err != nil {
		b.Fatal(err)
	} else if len(stopped) > 0 {
		b.Fatal("the player stopped saving: ", <-stopped)
	}
	b.ReportMetric(float64(log.Size())/(1<<20), "wal-after-MB")
}
