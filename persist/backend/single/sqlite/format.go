package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Format is the version of the file's layout, kept as its user_version.
const Format = 1

// applicationID marks the file as a world's. It spells "Moud".
const applicationID = 0x4d6f7564

// Values are in a rowid table, where large rows are cheaper. Scores are small, and
// are stored in their index.
const schema = `
CREATE TABLE entries (kind INTEGER, store TEXT, key TEXT, schema INTEGER, rev INTEGER, value);
CREATE UNIQUE INDEX entries_by_key ON entries (kind, store, key);
CREATE TABLE scores (kind INTEGER, store TEXT, key TEXT, score REAL, rev INTEGER, PRIMARY KEY (kind, store, key)) WITHOUT ROWID;
CREATE TABLE journal (rev INTEGER PRIMARY KEY, checksum INTEGER, changes BLOB);
CREATE TABLE folded (rev INTEGER);
INSERT INTO folded VALUES (0);
CREATE VIEW saves AS SELECT store, key, value, schema FROM entries WHERE kind = 1;
`

// checkWholeUpTo is the size of the largest file whose every page is checked when
// it is opened. In a larger one, damage is reported by the call that meets it.
const checkWholeUpTo = 1 << 20

var (
	// ErrInUse is returned by Open while another server runs on the file.
	ErrInUse = errors.New("is in use by another server; stop that one, or let several servers share their data with --catalog")

	// ErrNewer is returned for a file that a later version wrote.
	ErrNewer = errors.New("was written by a newer version of moudserver")

	// ErrForeign is returned for a SQLite file that is not a world's.
	ErrForeign = errors.New("is a SQLite database, but not a world's; move it away, or choose another folder with --data")

	// ErrDamaged is returned for a file that cannot be understood.
	ErrDamaged = errors.New("is corrupt, or not a database; restore it from a backup, or move it away to start afresh")

	// ErrReadOnly is returned by Open when the file or its folder cannot be written.
	ErrReadOnly = errors.New("cannot be written: it or its folder is read-only; fix the permissions, or choose another folder with --data")
)

// checkFormat refuses a file that this version must not use, and reports whether
// the file is blank.
func checkFormat(db *Pool, path string) (blank bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return false, err
	}
	if info.Size() == 1 {
		return false, ErrDamaged // SQLite would take it for a blank file, and overwrite it
	}
	var id, version, objects, tables int
	err = db.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema),
		(SELECT count(*) FROM sqlite_schema WHERE name IN ('entries', 'scores', 'journal', 'folded'))
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &objects, &tables)
	switch {
	case err != nil:
		return false, err
	case id == 0 && version == 0 && objects == 0:
		return true, nil
	case id != applicationID:
		return false, ErrForeign
	case version > Format:
		return false, fmt.Errorf("%w (format %d, and this one reads up to %d); upgrade to open it", ErrNewer, version, Format)
	case version < 1:
		return false, fmt.Errorf("%w (format %d)", ErrDamaged, version)
	case tables != 4:
		return false, fmt.Errorf("%w (a table is missing)", ErrDamaged)
	case info.Size() > checkWholeUpTo:
		return false, nil
	}
	var result string
	if err := db.QueryRow("PRAGMA quick_check(1)").Scan(&result); err != nil || result == "ok" {
		return false, err
	}
	return false, fmt.Errorf("%w (%q)", ErrDamaged, result)
}

func create(conn *sql.Conn) error {
	_, err := conn.ExecContext(context.Background(),
		fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d;", schema, applicationID, Format))
	return err
}

// Code returns the primary SQLite result code of err, or 0.
func Code(err error) int {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code() & 0xff
	}
	return 0
}

// explain names the file in an error, with the likely cause.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	switch Code(err) {
	case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
		err = fmt.Errorf("%w (%w)", ErrDamaged, err)
	case codes.SQLITE_READONLY:
		err = fmt.Errorf("%w (%w)", ErrReadOnly, err)
	case codes.SQLITE_IOERR:
		err = fmt.Errorf("%w; the disk may be full or failing", err)
	case codes.SQLITE_BUSY:
		err = fmt.Errorf("%w; another program has a transaction open on it", err)
	}
	for _, predicate := range []error{ErrInUse, ErrNewer, ErrForeign, ErrDamaged, ErrReadOnly} {
		if errors.Is(err, predicate) {
			return fmt.Errorf("%s %w", path, err)
		}
	}
	return fmt.Errorf("%s: %w", path, err)
}
