// Package sqlite is world.sqlite, the disk beneath package journal: the two make
// a lone server's backend. Groups of writes are appended to a journal table, and
// folded into plain tables later.
//
// Pool, DSN, Code and ShrinkLog suit any SQLite file, and a fleet's uses them too.
package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

// The names of a world's files. The lock is a file of its own, because a process
// that opens and closes the database's drops SQLite's locks on it.
const (
	FileName = "world.sqlite"
	LockName = "world.lock"
)

const (
	withoutLog    = "immutable=1&"
	readerOptions = "_busy_timeout=5000&_pragma=query_only(1)"
	writerOptions = "mode=rw&_busy_timeout=5000&_synchronous=FULL&_pragma=fullfsync(1)&_pragma=page_size(8192)" +
		"&_pragma=wal_autocheckpoint(512)&_pragma=journal_size_limit(16777216)&_pragma=cache_size(-16384)&_pragma=temp_store(MEMORY)"
)

// A File is a world.sqlite that this process alone writes. It implements journal.Disk.
type File struct {
	tables
	lock   *flock.Flock
	writer *Pool // pinned to the one connection that writes

	encoded, compressed []byte // reused by Append
}

// Open takes the world lock in dir and opens the file beside it, making both if
// need be. A file that it refuses is left as it was.
func Open(dir string) (*File, error) {
	f := &File{tables: tables{path: filepath.Join(dir, FileName)}}
	if err := f.open(); err != nil {
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
			err = fmt.Errorf("%w (%w)", ErrReadOnly, err)
		}
		return nil, errors.Join(explain(f.path, err), f.Close())
	}
	return f, nil
}

func (f *File) open() error {
	if err := f.takeLock(); err != nil {
		return err
	}
	err := touch(f.path, os.O_CREATE)
	if err != nil {
		return err
	}
	if f.reader, err = openReaders(f.path); err != nil {
		return err
	}
	blank, err := checkFormat(f.reader, f.path)
	if err != nil {
		return err
	}

	if f.writer, err = OpenPool(f.path, writerOptions, 1); err != nil {
		return err
	}
	if err := f.writer.pin(); err != nil {
		return err
	}
	if err := f.writer.exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	// Even an empty transaction shows whether the file can be written.
	return f.transact(func() error {
		if blank {
			return create(f.writer.conn)
		}
		return nil
	})
}

// takeLock locks beside the real file, so that two links to it share one lock.
func (f *File) takeLock() error {
	dir := filepath.Dir(f.path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(f.path); err == nil {
		dir = filepath.Dir(target)
	}
	f.lock = flock.New(filepath.Join(dir, LockName))
	locked, err := f.lock.TryLock()
	if err == nil && !locked {
		return ErrInUse
	}
	return err
}

// touch opens the file for writing and closes it, so no connection of this process
// may be open on it. A new file is its owner's alone, since it will hold the secret
// that signs players' tokens.
func touch(path string, flag int) error {
	file, err := os.OpenFile(path, os.O_RDWR|flag, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// openReaders opens a pool that leaves the file and its folder as they are. If there
// is a write-ahead log it opens read-only, so as not to checkpoint one that a crash
// left. Otherwise it opens read-write, so that closing removes the log that opening
// made, or as immutable, which makes none, if the file cannot be written.
func openReaders(path string) (*Pool, error) {
	mode := "mode=rw&"
	if _, err := os.Stat(path + "-wal"); err == nil {
		mode = "mode=ro&"
	} else if touch(path, 0) != nil {
		mode = withoutLog
	}
	return OpenPool(path, mode+readerOptions, 4)
}

// transact runs fn in one transaction on the writer, and returns once it is on disk.
func (f *File) transact(fn func() error) error {
	if err := f.writer.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	err := fn()
	if err == nil {
		err = f.writer.exec("COMMIT")
	}
	if err != nil {
		_ = f.writer.exec("ROLLBACK") // it fails where SQLite has rolled back already
	}
	return err
}

// Close closes the file and then gives up the lock. The writer is closed last, and
// checkpoints the write-ahead log into the file.
func (f *File) Close() error {
	err := errors.Join(f.reader.Close(), f.writer.Close())
	if f.lock != nil {
		err = errors.Join(err, f.lock.Unlock())
	}
	return explain(f.path, err)
}
