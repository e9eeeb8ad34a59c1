// Package host puts a process together for each command: the folder, the data,
// the world and its listeners.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"moudserver/hotreload"
	"moudserver/persist/open"
	"moudserver/runtime"
	"moudserver/runtime/place"
)

// Output is where a command writes.
type Output struct {
	Stdout  io.Writer
	Log     *slog.Logger
	JSONLog bool // Log writes JSON, so nothing else may be written beside it
}

// ErrReported is a failure whose causes have been shown already.
var ErrReported = errors.New("failed")

// openWorld opens a game's data, and returns a world on it that runs nothing yet.
func openWorld(ctx context.Context, out Output, data open.Options, config *place.Config, options runtime.Options) (*runtime.World, error) {
	db, err := openData(ctx, out.configure(data, config))
	if err != nil {
		return nil, err
	}
	options.DB, options.Stdout, options.Log = db, out.Stdout, out.Log
	world := runtime.New(options)
	world.Interrupt(ctx)
	return world, nil
}

// configure gives data its log, and what place.toml says of it.
func (o Output) configure(data open.Options, config *place.Config) open.Options {
	limits := config.Limits.Data()
	limits.NoBudget = data.Limits.NoBudget
	data.Game, data.Log, data.Limits = cmp.Or(data.Game, config.ID), o.Log, limits
	return data
}

// Where a process keeps saves, as the console names it.
const (
	inFile    = "file" // world.sqlite, whose lock the process holds
	inCatalog = "catalog"
)

func storageOf(data open.Options) string {
	switch {
	case data.Memory:
		return "memory"
	case data.Scratch:
		return "scratch"
	case data.Catalog != "":
		return inCatalog
	}
	return inFile
}

// closeWorld stops the scripts, makes their writes durable, and flushes the output that waited for them.
func closeWorld(world *runtime.World) error {
	world.Stop()
	if err := world.Host().DB.Close(); err != nil {
		return err
	}
	return world.Host().Out.Flush(context.Background())
}

// checkFolder gives a plain error for a world that is not a folder.
func checkFolder(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("there is no world folder %q", dir)
	case err == nil && !info.IsDir():
		return fmt.Errorf("%q is a file; give the world's folder, or run one script with `moudserver exec`", dir)
	}
	return err
}

// ReadFolder returns every script and settings file of a world, tests included.
func ReadFolder(dir string) (place.Folder, error) {
	if err := checkFolder(dir); err != nil {
		return nil, err
	}
	snapshot, err := hotreload.Scan(dir, place.IsSource)
	return place.Folder(snapshot), err
}

// Check compiles every script of a world, and writes what it finds to report.
func Check(dir string, report io.Writer) error {
	folder, err := ReadFolder(dir)
	if err != nil {
		return err
	}
	if _, err := runtime.Compile(folder, "", nil); err != nil {
		return err
	}
	_, err = fmt.Fprintf(report, "no errors in %d scripts\n", len(folder.Scripts(place.IsScript)))
	return err
}
