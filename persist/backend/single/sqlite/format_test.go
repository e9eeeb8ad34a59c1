package sqlite

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
)

var keepFormat = flag.Bool("keep-format", false, "write testdata's file of the present format")

func change(kind backend.Kind, name string, row backend.Row) journal.Change {
	return journal.Change{Space: backend.Space{Kind: kind, Name: name}, Row: row}
}

var longText = `"` + strings.Repeat("long ", 10_000) + `"`

// A sample file has the first of these folded, and the second in its journal.
func sampleChanges() (folded, journaled []journal.Change) {
	for _, kind := range []backend.Kind{backend.KindSave, backend.KindProfile, backend.KindMail, backend.KindVersion, backend.KindShared, backend.KindSystem} {
		folded = append(folded, change(kind, "players", backend.Row{Key: "ada", Value: fmt.Appendf(nil, `{"coins":%d}`, kind), Schema: 2, Rev: 1}))
	}
	folded = append(folded,
		change(backend.KindSave, "players", backend.Row{Key: "large", Value: backend.Compress([]byte(longText)), Rev: 2}),
		change(backend.KindSave, "players", backend.Row{Key: "removed", Value: []byte("1"), Rev: 2}),
		change(backend.KindSave, "players", backend.Row{Key: "kept", Value: []byte("1"), Schema: 7, Rev: 2}),
		change(backend.KindOrdered, "scores", backend.Row{Key: "ada", Score: 0.1, Rev: 3}),
		change(backend.KindBoard, "wins@week-2024-01-01", backend.Row{Key: "ada", Score: -4, Rev: 3}),
	)
	return folded, []journal.Change{
		change(backend.KindSave, "players", backend.Row{Key: "removed"}),
		change(backend.KindSave, "players", backend.Row{Key: "kept", Value: []byte("2"), Schema: backend.KeepSchema, Rev: 4}),
		change(backend.KindSave, "é\x00\xff", backend.Row{Key: "é\x00\xff", Value: []byte(`"\udcff"`), Schema: 1, Rev: 4}),
		change(backend.KindOrdered, "scores", backend.Row{Key: "bo", Score: 1e300, Rev: 5}),
	}
}

func writeSample(t *testing.T) (dir string) {
	dir = t.TempDir()
	file, err := Open(dir)
	check(t, err)
	folded, journaled := sampleChanges()
	check(t, errors.Join(file.Fold(folded), file.Trim(3), file.Append(5, journaled), file.Close()))
	return dir
}

func TestEveryFormatOpens(t *testing.T) {
	name := func(format int) string { return fmt.Sprintf("../../../../testdata/formats/%d.sqlite", format) }
	if *keepFormat {
		check(t, os.WriteFile(name(Format), contents(t, writeSample(t))[FileName], 0o644))
	}
	want := map[backend.Ref]backend.Row{}
	folded, journaled := sampleChanges()
	for _, c := range append(folded, journaled...) {
		ref := c.Space.Ref(c.Key)
		if c.Schema == backend.KeepSchema {
			c.Schema = want[ref].Schema
		}
		c.Value, _ = backend.Unpack(c.Value)
		want[ref] = c.Row
	}

	for format := 1; format <= Format; format++ {
		dir := t.TempDir()
		sample, err := os.ReadFile(name(format))
		check(t, errors.Join(err, os.WriteFile(filepath.Join(dir, FileName), sample, 0o600)))
		for _, when := range []string{"replayed", "folded"} {
			server := openBackend(t, dir, backend.Options{})
			for ref, wanted := range want {
				row, err := server.Read(t.Context(), ref)
				check(t, err)
				row.Value, err = backend.Unpack(row.Value)
				if check(t, err); !reflect.DeepEqual(row, wanted) {
					t.Errorf("format %d, %s: %v is %.80v, want %.80v", format, when, ref, row, wanted)
				}
			}
			check(t, server.Close())
		}
	}
}

// contents returns the files of a folder, but for the lock.
func contents(t *testing.T, dir string) map[string][]byte {
	entries, err := os.ReadDir(dir)
	check(t, err)
	files := map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name()))
		check(t, err)
	}
	delete(files, LockName)
	return files
}

func query(t *testing.T, dir, text string, dest ...any) {
	db, err := OpenPool(filepath.Join(dir, FileName), "", 1)
	check(t, err)
	if len(dest) == 0 {
		_, err = db.Exec(text)
	} else {
		err = db.QueryRow(text).Scan(dest...)
	}
	check(t, errors.Join(err, db.Close()))
}

func TestABadFileIsRefusedUntouched(t *testing.T) {
	for _, c := range []struct {
		name  string
		sql   string
		spoil func([]byte) []byte
		want  error
	}{
		{name: "newer", sql: "PRAGMA user_version = 2", want: ErrNewer},
		{name: "no version", sql: "PRAGMA user_version = 0", want: ErrDamaged},
		{name: "another program's", sql: "PRAGMA journal_mode = DELETE; PRAGMA application_id = 0; PRAGMA user_version = 0", want: ErrForeign},
		{name: "journal", sql: "UPDATE journal SET changes = substr(changes, 2)", want: ErrDamaged},
		{name: "missing table", sql: "DROP TABLE scores", want: ErrDamaged},
		{name: "text", spoil: func([]byte) []byte { return []byte("these are not saves\n") }, want: ErrDamaged},
		{name: "one byte", spoil: func([]byte) []byte { return []byte("x") }, want: ErrDamaged},
		{name: "cut short", spoil: func(file []byte) []byte { return file[:len(file)/2] }, want: ErrDamaged},
		{name: "overwritten", spoil: func(file []byte) []byte { clear(file[8192:20000]); return file }, want: ErrDamaged},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := writeSample(t)
			path := filepath.Join(dir, FileName)
			if c.spoil != nil {
				check(t, os.WriteFile(path, c.spoil(contents(t, dir)[FileName]), 0o600))
			} else {
				query(t, dir, c.sql)
			}
			before := contents(t, dir)

			file, openErr := Open(dir)
			if openErr == nil {
				_, openErr = journal.Open(file, backend.Options{})
				check(t, file.Close())
			}
			view, viewErr := OpenView(dir)
			if viewErr == nil {
				_, viewErr = view.Spaces(t.Context(), backend.KindSave)
				check(t, view.Close())
			}
			for _, err := range []error{openErr, viewErr} {
				if !errors.Is(err, c.want) || strings.Count(err.Error(), path) != 1 {
					t.Errorf("got %v, want the path and %q", err, c.want)
				}
			}
			if !maps.EqualFunc(before, contents(t, dir), bytes.Equal) {
				t.Error("the folder was changed")
			}
		})
	}
}

func TestAStoppedWorldIsPlainSQL(t *testing.T) {
	dir := t.TempDir()
	server := openBackend(t, dir, backend.Options{})
	commit(t, server, backend.Write{Ref: saves.Ref("ada"), Value: []byte(`{"coins":12}`)}, backend.Write{Ref: scores.Ref("ada"), Score: 2.5})
	check(t, server.Close())
	if files := contents(t, dir); len(files) != 1 {
		t.Errorf("%d files are left beside the lock", len(files))
	}
	var got string
	query(t, dir, `SELECT concat_ws(' ', value ->> 'coins', typeof(value), (SELECT count(*) FROM journal),
		(SELECT score FROM scores WHERE store = 'scores' AND key = 'ada')) FROM saves WHERE store = 'players' AND key = 'ada'`, &got)
	if got != "12 text 0 2.5" {
		t.Errorf("got %q", got)
	}
}

func FuzzParseChanges(f *testing.F) {
	_, journaled := sampleChanges()
	f.Add(appendChanges(nil, journaled))
	f.Add([]byte{1, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1})
	f.Fuzz(func(t *testing.T, data []byte) {
		changes, err := parseChanges(nil, data)
		if err != nil {
			return
		}
		encoded := appendChanges(nil, changes)
		again, err := parseChanges(nil, encoded)
		if check(t, err); !bytes.Equal(encoded, appendChanges(nil, again)) {
			t.Fatalf("%v came back as %v", changes, again)
		}
	})
}
