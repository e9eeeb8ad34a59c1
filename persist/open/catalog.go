package open

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/fleet/catalog"
	"moudserver/persist/backend/fleet/file"
	"moudserver/persist/backend/fleet/postgres"
	"moudserver/persist/backend/single/journal"
)

// openPatience bounds connecting to a catalog and setting it up.
const openPatience = 30 * time.Second

// notAPath matches a mistyped URL or a connection string. Taken for a file's
// name, it would show its password in errors and in the folder.
var notAPath = regexp.MustCompile(`(?i)://|^postgres(ql)?:|:.*@|password\s*=`)

func openCatalog(ctx context.Context, options Options) (backend.Backend, error) {
	ctx, cancel := context.WithTimeout(ctx, openPatience)
	defer cancel()
	driver, err := openDriver(ctx, options)
	switch {
	case errors.Is(err, catalog.ErrEmpty):
		return journal.Memory(options.Backend()), nil
	case err != nil:
		return nil, err
	case options.Scratch:
		return journal.Scratch(catalog.Quiet(driver), options.Backend()), nil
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
// nothing that lasts. That usually means that the wrong game was named.
func CheckGame(ctx context.Context, db *persist.DB, game string) error {
	if holds, err := backend.HoldsRows(ctx, db.Backend(), backend.KindSystem); holds || err != nil {
		return err
	}
	return unknownGame(game)
}

func unknownGame(game string) error {
	return fmt.Errorf("the catalog holds nothing of the game %q; name the game by its world's folder, or by the id in its place.toml with --game", game)
}
