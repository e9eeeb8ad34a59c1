//go:build linux

package wide

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"moudserver/internal/testkit/harness"
)

// command adds a run of the real binary to the table, and returns the file that has its output.
func (r *rig) command(step string, items int, args ...string) string {
	out, err := os.CreateTemp(r.TempDir(), "")
	r.must(err)
	defer out.Close()
	var stderr bytes.Buffer
	cmd := exec.Command(harness.Binary(r), args...)
	cmd.Stdout, cmd.Stderr = out, &stderr
	began := time.Now()
	r.must(cmd.Start())
	peak := watchPeak(cmd.Process.Pid)
	if err := cmd.Wait(); err != nil {
		r.Fatalf("%q: %v\n%s", args, err, &stderr)
	}
	r.table.add(step, cost{items, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), time.Since(began), <-peak})
	return out.Name()
}

// status returns a figure from a process's status, or 0 once it has ended.
func status(pid int, field string) (n int) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(text), field+":")
	_, _ = fmt.Sscan(rest, &n)
	return n
}

func peakNote(kb int) string { return fmt.Sprintf("peak %d MB", kb>>10) }

// watchPeak polls, because the peak that Wait reports starts at the parent's.
func watchPeak(pid int) <-chan string {
	peak := make(chan string, 1)
	go func() {
		last := 0
		for kb := status(pid, "VmHWM"); kb > 0; kb = status(pid, "VmHWM") {
			last = kb
			time.Sleep(2 * time.Millisecond)
		}
		peak <- peakNote(last)
	}()
	return peak
}

// processCPU reads the CPU clock of another process, whose id Linux derives in this way.
func processCPU(pid int) time.Duration { return cpuTime(int32(^pid<<3 | 2)) }

// serve adds the start of a world, a reload after a save, and its stop. Its entry script prints "up".
func (r *rig) serve(items int) {
	harness.Binary(r)
	began, cpu := time.Now(), time.Duration(0)
	server := harness.Serve(r, r.dir)
	up := func(step string) {
		server.Stdout.Await("^up$")
		used := processCPU(server.PID())
		r.table.add(step, cost{items, used - cpu, time.Since(began), peakNote(status(server.PID(), "VmHWM"))})
		began, cpu = time.Now(), used
	}
	up("run: start")
	time.Sleep(time.Second)
	r.table.add("run: the next second", cost{1, processCPU(server.PID()) - cpu, time.Since(began), peakNote(status(server.PID(), "VmHWM"))})
	began, cpu = time.Now(), processCPU(server.PID())
	harness.Save(r, r.dir, "shared/saved.luau", "return 1")
	up("run: save to new code")
	used := server.Stop().CPU
	r.table.add("run: stop", cost{items, used - cpu, time.Since(began), ""})
}

// serveScript is serve for a world of one script from the cases folder.
func (r *rig) serveScript(name string) {
	source, err := os.ReadFile("cases/" + name + ".luau")
	r.must(err)
	harness.Save(r, r.dir, "place.toml", "[limits]\nscriptSeconds = 60") // for a busy machine
	harness.Save(r, r.dir, "main.luau", fmt.Sprintf("local size = %d\n%s\nprint('up')", r.size, source))
	r.serve(r.size)
}

// dataCommands runs the data tools on the store "players", which has the key "player1".
func (r *rig) dataCommands() {
	r.command("exec: start", 1, "exec", "--world", r.dir, harness.Save(r, r.TempDir(), "one.luau", `assert(store("players"):keys("", 1)[1])`))
	r.command("data stores", 1, "data", "stores", "--world", r.dir)
	r.command("data get", 1, "data", "get", "players", "player1", "--world", r.dir)
	r.command("data versions", 1, "data", "versions", "players", "player1", "--world", r.dir)
	r.command("data keys", r.size, "data", "keys", "players", "--world", r.dir)
	r.command("backup", r.size, "backup", r.dir, filepath.Join(r.TempDir(), "backup.sqlite"))
	export := r.command("data export", r.size, "data", "export", "--world", r.dir)
	r.command("data import", r.size, "data", "import", export, "--world", r.TempDir())
}

// files times a world of many modules, each of about 100 lines and with a test for every tenth.
func (r *rig) files() {
	var entry, module strings.Builder
	module.WriteString("local m = {}\n")
	for n := range 20 {
		fmt.Fprintf(&module, "function m.price%d(save: { coins: number }): string\n\tlocal sum = 0\n\tfor n = 1, save.coins do sum += n * %[1]d end\n\treturn `{sum} coins`\nend\n", n)
	}
	for n := range r.size {
		name := fmt.Sprintf("part%d/module%d", n/10, n)
		harness.Save(r, r.dir, "shared/"+name+".luau", module.String()+"return m")
		fmt.Fprintf(&entry, "require('@shared/%s')\n", name)
		if n%10 == 0 {
			test := fmt.Sprintf(`test("price", function(t) t:equal(require("@shared/%s").price1({ coins = 2 }), "3 coins") end)`, name)
			harness.Save(r, r.dir, "tests/"+name+".test.luau", test)
		}
	}
	harness.Save(r, r.dir, "main.luau", entry.String()+"print('up')")
	r.command("check", r.size, "check", r.dir)
	r.command("test, for each test and file", r.size*((r.size+9)/10), "test", r.dir)
	r.serve(r.size)
}
