package e2e

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"testing"

	"moudserver/internal/testkit/harness"
	"moudserver/internal/testkit/pgtest"
)

// A sample catalog holds the sample export as the game "sample", and one
// compressed save of the default game. A new format needs a new sample.
func checkSampleCatalog(t *testing.T, catalog string) {
	t.Helper()
	requireSampleExport(t, "--catalog", catalog, "--game", "sample")
	harness.Exec(t, `assert(store("players"):get("large") == string.rep("sword, ", 20000))`, "--catalog", catalog)
	harness.Exec(t, `
		local ada = store("players", { migrations = { error } }):session("ada")
		assert(ada.loadCount == 3 and ada:grant("order-1041", error))
		ada:onMessage(function(message, processed) ada.data.coins += message.gift; processed() end)
		ada:release()
		assert(store("players"):get("ada").coins == 150)
		local laps = leaderboard("laps", { ascending = true })
		laps:submit("bob", 60)
		assert(laps:rank("ada") == 2)`,
		"--catalog", catalog, "--world", harness.World(t, harness.Files{"place.toml": `id = "sample"`}))
}

var sampleExport = harness.Path("testdata", "imports", "export.jsonl")

func requireSampleExport(t *testing.T, where ...string) {
	t.Helper()
	if got, want := exportOf(t, where...), string(fileBytes(t, sampleExport)); got != want {
		t.Fatalf("%q holds\n%s\nand not\n%s", where, got, want)
	}
}

func sampleFile(t *testing.T, name string, format int) string {
	t.Helper()
	return string(fileBytes(t, harness.Path("testdata", "formats", fmt.Sprintf(name, format))))
}

func TestTheSampleExportImports(t *testing.T) {
	t.Parallel()
	dir := harness.World(t, nil)
	succeed(t, "", "data", "import", sampleExport, "--world", dir)
	requireSampleExport(t, "--world", dir)
}

func TestEveryFormatOfCatalogFileOpens(t *testing.T) {
	t.Parallel()
	fresh := filepath.Join(t.TempDir(), "fleet.sqlite")
	harness.Exec(t, "", "--catalog", fresh)
	const userVersionAt = 60 // in SQLite's header
	present := int(binary.BigEndian.Uint32(fileBytes(t, fresh)[userVersionAt:]))
	if present == 0 {
		t.Fatal("a new catalog records no format")
	}
	for format := 1; format <= present; format++ {
		checkSampleCatalog(t, harness.Save(t, t.TempDir(), "fleet.sqlite", sampleFile(t, "catalog-%d.sqlite", format)))
	}
}

func TestEveryFormatOfPostgreSQLCatalogOpens(t *testing.T) {
	t.Parallel()
	fresh := pgtest.Shared(t)
	harness.Exec(t, "", "--catalog", fresh)
	var present int
	pgtest.Exec(t, fresh, "SELECT version FROM moud.format WHERE version > 0", &present)
	for format := 1; format <= present; format++ {
		catalog := pgtest.Shared(t)
		pgtest.Exec(t, catalog, sampleFile(t, "postgres-%d.sql", format))
		checkSampleCatalog(t, catalog)
	}
}
