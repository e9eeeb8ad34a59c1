package e2e

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"moudserver/internal/testkit/harness"
)

const countRuns = `print("run", orderedStore("runs"):increment("all"))`

// savedWorld returns a stopped world that has run once, and the path of its file.
func savedWorld(t *testing.T) (dir, file string) {
	dir = harness.World(t, harness.Files{"server/main.luau": countRuns})
	harness.Exec(t, countRuns, "--world", dir)
	return dir, filepath.Join(dir, "world.sqlite")
}

func fileBytes(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func wantRefusal(t *testing.T, r harness.Result, words string) {
	t.Helper()
	if r.Code != 1 || r.Stdout != "" || !strings.Contains(r.Stderr, "world.sqlite") || !strings.Contains(r.Stderr, words) {
		t.Fatalf("want exit 1 and a message with %q, got %v", words, r)
	}
}

func TestABadFileStopsTheServerAndIsUntouched(t *testing.T) {
	for words, spoil := range map[string]func(file []byte){
		"newer version":  func(file []byte) { binary.BigEndian.PutUint32(file[60:], 99) },
		"not a world's":  func(file []byte) { binary.BigEndian.PutUint32(file[68:], 7) },
		"not a database": func(file []byte) { copy(file, "some other kind of file") },
		"corrupt":        func(file []byte) { clear(file[len(file)/2:]) },
	} {
		dir, file := savedWorld(t)
		spoiled := fileBytes(t, file)
		spoil(spoiled)
		harness.Save(t, dir, "world.sqlite", string(spoiled))
		wantRefusal(t, harness.Serve(t, dir).Wait(), words)
		if !bytes.Equal(fileBytes(t, file), spoiled) {
			t.Errorf("%s: the file was changed", words)
		}
	}
}

func TestOnlyAScratchServerMayJoinARunningOne(t *testing.T) {
	dir, _ := savedWorld(t)
	first := harness.Serve(t, dir)
	first.Stdout.Await(`^run\t2$`)
	wantRefusal(t, harness.Serve(t, dir).Wait(), "--catalog")

	for flag, line := range map[string]string{"--scratch": `^run\t3$`, "--memory": `^run\t1$`} {
		other := harness.Serve(t, dir, flag)
		other.Stdout.Await(line)
		other.Stop()
	}
	first.Stop()
	harness.Serve(t, dir).Stdout.Await(`^run\t3$`)
}

func TestDataMayLiveInAnyFolder(t *testing.T) {
	dir := harness.World(t, harness.Files{"server/main.luau": countRuns})
	data := filepath.Join(t.TempDir(), "données #1?mode=memory", "100%")
	for _, line := range []string{`^run\t1$`, `^run\t2$`} {
		server := harness.Serve(t, dir, "--data", data)
		server.Stdout.Await(line)
		server.Stop()
	}
	fileBytes(t, filepath.Join(data, "world.sqlite"))
}
