// Package open picks the backend that a server's options call for.
package open

import (
	"context"
	"errors"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
)

// Options say where a game's data is. Options.Fleet is set by DB.
type Options struct {
	Dir     string // the folder of world.sqlite
	Memory  bool   // nothing is read or saved
	Scratch bool   // real saves are read, and none is written
	Catalog string // a PostgreSQL URL or the path of a SQLite file that a fleet shares
	Game    string // keeps games apart in one catalog

	persist.Options
}

// DB opens a game's data.
func DB(ctx context.Context, options Options) (*persist.DB, error) {
	options.Fleet = options.Catalog != "" && !options.Scratch
	storage, err := openBackend(ctx, options)
	if err != nil {
		return nil, err
	}
	return persist.New(storage, options.Options), nil
}

func openBackend(ctx context.Context, options Options) (backend.Backend, error) {
	switch {
	case options.Memory && (options.Scratch || options.Catalog != ""):
		return nil, errors.New("--memory reads and saves nothing, so it cannot be used with --scratch or --catalog")
	case options.Memory:
		return journal.Memory(options.Backend()), nil
	case options.Catalog == "":
		return openFile(options)
	}
	return openCatalog(ctx, options)
}
