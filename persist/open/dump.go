package open

import (
	"context"
	"errors"

	"moudserver/persist/backend"
	"moudserver/persist/backend/fleet/postgres"
	"moudserver/persist/backend/single/sqlite"
)

// Dump visits every stored row of a game as it is at one moment. It changes no
// row, and works beside running servers.
func Dump(ctx context.Context, options Options, visit backend.Visitor) error {
	if options.Catalog == "" {
		return sqlite.Dump(options.Dir, func(space backend.Space, row backend.Row) error {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			return visit(space, row)
		})
	}
	options.Scratch = true
	opening, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	driver, err := openDriver(opening, options)
	if err != nil {
		return err
	}
	empty := true
	err = driver.Dump(ctx, func(space backend.Space, row backend.Row) error {
		empty = false
		return visit(space, row)
	})
	if err == nil && empty {
		err = unknownGame(options.Game)
	}
	err = errors.Join(err, driver.Close())
	if !postgres.IsURL(options.Catalog) {
		sqlite.ShrinkLog(options.Catalog)
	}
	return err
}
