// Package open puts together the backend that a server's options call for: journal
// over sqlite for a lone server, and catalog over postgres or file for a fleet.
package open

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/fleet/catalog"
	"moudserver/persist/backend/fleet/file"
	"moudserver/persist/backend/fleet/postgres"
	"moudserver/persist/backend/single/journal"
	"moudserver/persist/backend/single/sqlite"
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
	b, err := openBackend(ctx, options)
	if err != nil {
		return nil, err
	}
	return persist.New(b, options.Options), nil
}

func openBackend(ctx context.Context, options Options) (backend.Backend, error) {
	switch {
	case options.Memory && (options.Scratch || options.Catalog != ""):
		return nil, errors.New("--memory reads and saves nothing, so it cannot be used with --scratch or --catalog")
	case options.Memory:
		return journal.Memory(options.Backend()), nil
	case options.Catalog != "":
		return openFleet(ctx, options)
	case options.Scratch:
		return openScratch(options)
	}
	return openSingle(options)
}

func openSingle(options Options) (backend.Backend, error) {
	disk, err := sqlite.Open(options.Dir)
	if err != nil {
		return nil, err
	}
	b, err := journal.Open(disk, options.Backend())
	if err != nil {
		return nil, errors.Join(err, disk.Close())
	}
	return b, nil
}

// openScratch reads a lone server's file, if there is one, and keeps changes in memory.
func openScratch(options Options) (backend.Backend, error) {
	view, err := sqlite.OpenView(options.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return journal.Memory(options.Backend()), nil
	case err != nil:
		return nil, err
	}
	return journal.Scratch(view, options.Backend()), nil
}

// openTimeout bounds connecting to a catalog and setting it up.
const openTimeout = 30 * time.Second

// notAPath matches a mistyped URL or a connection string. Taken for a file's
// name, it would show its password in errors and in the folder.
var notAPath = regexp.MustCompile(`(?i)://|^postgres(ql)?:|:.*@|password\s*=`)

func openFleet(ctx context.Context, options Options) (backend.Backend, error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	driver, err := openDriver(ctx, options)
	switch {
	case errors.Is(err, catalog.ErrEmpty):
		return journal.Memory(options.Backend()), nil
	case err != nil:
		return nil, err
	case options.Scratch:
		return journal.Scratch(catalog.NewPassive(driver), options.Backend()), nil
	}
	return catalog.New(ctx, driver, options.Backend().Log)
}

func openDriver(ctx context.Context, options Options) (catalog.Driver, error) {
	switch {
	case postgres.IsURL(options.Catalog):
		return postgres.Open(ctx, options.Catalog, options.Game, options.Scratch)
	case notAPath.MatchString(options.Catalog):
		return nil, errors.New("a catalog is a postgres:// URL or the path of a file")
	}
	return file.Open(ctx, options.Catalog, options.Game, options.Scratch)
}

// CheckGame returns an error if db, which is a game's part of a catalog, holds
// no stored row. That usually means that the wrong game was named.
func CheckGame(ctx context.Context, db *persist.DB, game string) error {
	if holds, err := backend.HoldsRows(ctx, db.Backend(), backend.KindSystem); holds || err != nil {
		return err
	}
	return unknownGame(game)
}

func unknownGame(game string) error {
	return fmt.Errorf("the catalog holds nothing of the game %q; name the game by its world's folder, or by the id in its place.toml with --game", game)
}
