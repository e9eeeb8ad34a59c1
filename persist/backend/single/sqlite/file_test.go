package sqlite

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"moudserver/persist/backend"
	"moudserver/persist/backend/conformance"
	"moudserver/persist/backend/single/journal"
)

var (
	saves  = backend.Space{Kind: backend.KindSave, Name: "players"}
	scores = backend.Space{Kind: backend.KindOrdered, Name: "scores"}
)

func commit(t testing.TB, server backend.Backend, writes ...backend.Write) {
	_, err := server.Commit(t.Context(), writes)
	if err != nil {
		t.Fatal(err)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openBackend(t testing.TB, dir string, options backend.Options) *journal.Backend {
	t.Helper()
	file, err := Open(dir)
	check(t, err)
	server, err := journal.Open(file, options)
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	return server
}

func TestBackend(t *testing.T) {
	conformance.Run(t, func(t testing.TB) conformance.Subject {
		dir, clock := filepath.Join(t.TempDir(), "mon café #1? 100%25"), new(conformance.Clock)
		open := func(t testing.TB) backend.Backend { return openBackend(t, dir, backend.Options{Now: clock.Now}) }
		return conformance.Subject{Open: open, Durable: true, Advance: clock.Advance}
	})
}

func TestASecondServerIsRefused(t *testing.T) {
	dir, linked := t.TempDir(), t.TempDir()
	first := openBackend(t, dir, backend.Options{})
	check(t, os.Symlink(filepath.Join(dir, FileName), filepath.Join(linked, FileName)))
	for _, dir := range []string{dir, linked} {
		if _, err := Open(dir); !errors.Is(err, ErrInUse) || !strings.Contains(err.Error(), "--catalog") {
			t.Fatalf("got %v", err)
		}
	}
	check(t, first.Close())
	openBackend(t, linked, backend.Options{})
}

func TestAFullFileIsWrittenOnceThereIsRoom(t *testing.T) {
	dir := t.TempDir()
	file, err := Open(dir)
	check(t, err)
	defer file.Close()
	value := make([]byte, 1<<16)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value)
	changes := []journal.Change{{Space: saves, Row: backend.Row{Key: "a", Value: value, Rev: 1}}}

	check(t, file.writer.exec("PRAGMA max_page_count = 1"))
	for _, err := range []error{file.Append(1, changes), file.Fold(changes)} {
		if err == nil || !strings.Contains(err.Error(), "disk is full") {
			t.Fatalf("got %v", err)
		}
	}
	check(t, file.writer.exec("PRAGMA max_page_count = 1000"))
	check(t, errors.Join(file.Append(1, changes), file.Fold(changes)))
	if row, err := file.Read(t.Context(), saves.Ref("a")); !bytes.Equal(row.Value, value) {
		t.Fatal("the row was not stored: ", err)
	}
}

func TestCommitsAreSynced(t *testing.T) {
	file, err := Open(t.TempDir())
	check(t, err)
	defer file.Close()
	var settings string
	check(t, file.writer.get("SELECT journal_mode || ' ' || synchronous FROM pragma_journal_mode, pragma_synchronous", nil, &settings))
	if settings != "wal 2" {
		t.Fatalf("got %q, want WAL with synchronous=FULL", settings)
	}
}

func TestExceedsCountsOneSpace(t *testing.T) {
	file, err := Open(t.TempDir())
	check(t, err)
	defer file.Close()
	other := backend.Space{Kind: scores.Kind, Name: scores.Name + "2"}
	check(t, file.Fold([]journal.Change{
		{Space: scores, Row: backend.Row{Key: "a", Rev: 1}}, {Space: scores, Row: backend.Row{Key: "b", Rev: 1}},
		{Space: other, Row: backend.Row{Key: "c", Rev: 1}},
	}))
	for rows, want := range []bool{true, true, false} {
		if got, err := file.Exceeds(scores, rows); err != nil || got != want {
			t.Errorf("more than %d rows: %v, %v", rows, got, err)
		}
	}
}
