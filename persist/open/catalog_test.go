package open

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"moudserver/internal/testkit/pgtest"
	"moudserver/persist/backend"
)

func TestNoErrorShowsThePassword(t *testing.T) {
	t.Chdir(t.TempDir())
	cluster := pgtest.Start(t)
	for address, cause := range map[string]string{
		"postgres://moud:hunter2@ADDR/nowhere":                        `"nowhere" does not exist`,
		"postgres://moud@ADDR/nowhere?password=hunter2":               `"nowhere" does not exist`,
		"postgres://moud:hunter2@ADDR/postgres?sslmode=maybe":         "sslmode",
		"postgres://moud@ADDR/postgres?password=hunter2&sslmode=oops": "sslmode",
		"postgres://moud:hunter2@ADDR/postgres?listen_port=x":         "listen_port",
		"postgres://moud:12/hunter2@ADDR/postgres":                    "percent-encoded",
		"postgres://moud:a@hunter2@ADDR/postgres":                     "percent-encoded",
		"postgres://moud:hunter2#a@ADDR/postgres":                     "percent-encoded",
		"postgres://moud:%hunter2@ADDR/postgres":                      "percent-encoded",
		"postgres://moud:hunter2":                                     "malformed",
		"postgress://moud:hunter2@ADDR/postgres":                      "postgres:// URL",
		"moud:hunter2@ADDR/postgres":                                  "postgres:// URL",
		"user=moud password=hunter2":                                  "postgres:// URL",
	} {
		_, err := DB(t.Context(), Options{Catalog: strings.Replace(address, "ADDR", cluster.Addr, 1)})
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v; want %q and no password", address, err, cause)
		}
	}
}

func TestScratchWritesNothingToACatalog(t *testing.T) {
	dir := t.TempDir()
	database := pgtest.Start(t).URL
	for address, untouched := range map[string]func() bool{
		filepath.Join(dir, "fleet.sqlite"): func() bool { files, _ := os.ReadDir(dir); return len(files) == 0 },
		database: func() (none bool) {
			pgtest.Exec(t, database, "SELECT to_regnamespace('moud') IS NULL", &none)
			return none
		},
	} {
		// visit adds 1 to a score, and returns the sum.
		visit := func(scratch bool) float64 {
			db, err := DB(t.Context(), Options{Catalog: address, Game: "game", Scratch: scratch})
			if err != nil {
				t.Fatal(err)
			}
			defer db.Close()
			ref := backend.Space{Kind: backend.KindOrdered, Name: "visits"}.Ref("ada")
			writes := []backend.Write{{Ref: ref, Op: backend.OpAdd, Expect: backend.AnyRev, Score: 1}}
			if _, err := db.Backend().Commit(t.Context(), writes); err != nil {
				t.Fatal(err)
			}
			return writes[0].Score
		}
		if visit(true); !untouched() {
			t.Errorf("%s was set up", address)
		}
		if got := [...]float64{visit(false), visit(true), visit(true), visit(false)}; got != [...]float64{1, 2, 2, 2} {
			t.Errorf("%s: real, scratch, scratch and real visits counted %v", address, got)
		}
	}
}

func TestACatalogFileIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes on Windows")
	}
	path := filepath.Join(t.TempDir(), "fleet.sqlite")
	db, err := DB(t.Context(), Options{Catalog: path})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v; want the mode 0600", name, info, err)
		}
	}
}

func TestAnotherFileIsNoCatalog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.txt")
	text := strings.Repeat("not a database\n", 100)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	_, err := DB(t.Context(), Options{Catalog: path})
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), path) || string(after) != text {
		t.Error(err)
	}
}
