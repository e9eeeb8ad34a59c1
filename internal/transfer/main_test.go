package transfer

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"moudserver/internal/testkit/pgtest"
	"moudserver/persist"
	"moudserver/persist/open"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	header = `{"type":"moudserver","version":1}` + "\n"
	footer = `{"type":"end"}` + "\n"
)

func quietly(string, int64, int64) {}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("want an error with %q, got %v", words, err)
	}
}

func sample(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("..", "..", "testdata", "imports", name+".jsonl"))
	check(t, err)
	return string(text)
}

func readPath(t *testing.T, path string, options ReadOptions) (*Batch, error) {
	file, err := os.Open(path)
	check(t, err)
	defer file.Close()
	options.MaxValue, options.Progress = 1<<20, quietly
	batch, err := Read(t.Context(), file, options)
	if err == nil {
		t.Cleanup(batch.Close)
	}
	return batch, err
}

func readText(t *testing.T, text string, options ReadOptions) (*Batch, error) {
	path := filepath.Join(t.TempDir(), "saves.jsonl")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return readPath(t, path, options)
}

// batchOf reads records of an export.
func batchOf(t *testing.T, records ...string) *Batch {
	t.Helper()
	batch, err := readText(t, header+strings.Join(records, "\n")+"\n"+footer, ReadOptions{})
	check(t, err)
	return batch
}

func save(key, json string) string {
	return fmt.Sprintf(`{"type":"save","store":"players","key":%q,"value":%s}`, key, json)
}

func score(key string, n int) string {
	return fmt.Sprintf(`{"type":"ordered","store":"levels","key":%q,"score":%d}`, key, n)
}

func openDB(t *testing.T, data open.Options) *persist.DB {
	data.Limits.NoBudget = true
	db, err := open.DB(t.Context(), data)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

// exported returns the records of an export, without the first and the last.
func exported(t *testing.T, data open.Options) []string {
	var out bytes.Buffer
	check(t, Export(t.Context(), data, &out, quietly))
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	return lines[1 : len(lines)-1]
}

func wantRecords(t *testing.T, got []string, want ...string) {
	t.Helper()
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		t.Fatalf("got:\n%.3000s\nwant:\n%.3000s", got, want)
	}
}

// A site is a game's data, with a server on it and the DB through which an import reaches it.
type site struct {
	data             open.Options
	server, importer *persist.DB
}

func (s site) apply(t *testing.T, batch *Batch, overwrite bool) error {
	return batch.Apply(t.Context(), s.importer, overwrite, quietly)
}

func onEachBackend(t *testing.T, test func(t *testing.T, s site)) {
	for name, options := range map[string]func(t *testing.T) open.Options{
		"world":    func(t *testing.T) open.Options { return open.Options{Dir: t.TempDir()} },
		"file":     func(t *testing.T) open.Options { return open.Options{Catalog: filepath.Join(t.TempDir(), "fleet")} },
		"postgres": func(t *testing.T) open.Options { return open.Options{Catalog: pgtest.Shared(t)} },
	} {
		t.Run(name, func(t *testing.T) {
			s := site{data: options(t)}
			s.data.Game = "game"
			s.server = openDB(t, s.data)
			if s.importer = s.server; s.data.Catalog != "" {
				s.importer = openDB(t, s.data)
			}
			test(t, s)
		})
	}
}
