package transfer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/sqlite"
	"moudserver/persist/open"
)

// Backup writes a world.sqlite of a game, as it is at one moment, to a new file
// at path. The file appears only once it is whole and on disk.
func Backup(ctx context.Context, from open.Options, path string, progress Progress) error {
	// SQLite would take a log of that name for the new file's own.
	for _, taken := range []string{path, path + "-wal"} {
		if _, err := os.Lstat(taken); err == nil {
			return fmt.Errorf("%s exists, and a backup never overwrites; name a new file", taken)
		}
	}
	folder := filepath.Dir(path)
	work, err := os.MkdirTemp(folder, ".partial-backup-")
	if err != nil {
		return fmt.Errorf("cannot write in the folder %q: %w", folder, errors.Unwrap(err))
	}
	defer os.RemoveAll(work)
	if from.Catalog == "" {
		err = copyWorld(ctx, from.Dir, work, progress)
	} else {
		err = copyCatalog(ctx, from, work, progress)
	}
	if err != nil {
		return fmt.Errorf("no backup was made: %w", err)
	}
	return publish(filepath.Join(work, sqlite.FileName), path)
}

func createPrivate(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600) // it will hold the guests' secret
}

func copyWorld(ctx context.Context, dir, work string, progress Progress) error {
	file, err := createPrivate(filepath.Join(work, sqlite.FileName))
	if err != nil {
		return err
	}
	err = sqlite.Copy(ctx, dir, file, func(done, total int64) { progress("copying", done, total) })
	return errors.Join(err, file.Close())
}

func copyCatalog(ctx context.Context, from open.Options, work string, progress Progress) error {
	file, err := sqlite.Open(work)
	if err != nil {
		return err
	}
	var count int64
	chunks := inChunks(false, func(add backend.Visitor) error {
		return open.Dump(ctx, from, func(space backend.Space, row backend.Row) error {
			count++
			progress("copying", count, 0)
			return add(space, row)
		})
	})
	if err := errors.Join(file.Bulk(1, chunks, func() error { return nil }), file.Close()); err != nil {
		return err
	}
	// Close merges the log, and says nothing when the disk is too full for that.
	if _, err := os.Stat(filepath.Join(work, sqlite.FileName+"-wal")); !errors.Is(err, fs.ErrNotExist) {
		return errors.New("its log could not be merged; the disk may be full")
	}
	return nil
}

// publish moves finished to path, unless that exists. It creates path and renames
// over it, since not every file system has hard links.
func publish(finished, path string) error {
	claim, err := createPrivate(path)
	if err != nil {
		return err
	}
	if err := errors.Join(claim.Close(), os.Rename(finished, path)); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	if runtime.GOOS == "windows" {
		return nil // it cannot flush a folder
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
