package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"moudserver/admin/console"
	"moudserver/admin/operator"
	"moudserver/persist"
	"moudserver/persist/backend/fleet/postgres"
	"moudserver/persist/backend/single/sqlite"
	"moudserver/persist/open"
	"moudserver/runtime/place"
)

// DataOptions say which data a `moudserver data` command works on.
type DataOptions struct {
	Output
	World   string // the working folder by default
	Catalog string
	Game    string // in a catalog; by default the id in World's place.toml
}

// An Access is what a command does to data.
type Access int

// Only Create makes a file that is missing, and only in a folder that was named.
const (
	Read Access = iota // takes no lock, so it works beside a running server
	Change
	Create
)

func (o DataOptions) dir() string { return cmp.Or(o.World, ".") }

// Running returns a client of the lone server that runs on the data, or nil.
func (o DataOptions) Running() (*console.Client, error) {
	if o.Catalog != "" {
		return nil, nil
	}
	if err := checkFolder(o.dir()); err != nil {
		return nil, err
	}
	return console.Find(o.dir())
}

// Settings returns how to open the data, or why it is not there.
func (o DataOptions) Settings(access Access) (open.Options, error) {
	data := open.Options{Dir: o.dir(), Catalog: o.Catalog, Game: o.Game, Scratch: access == Read}
	if err := checkFolder(data.Dir); err != nil {
		return data, err
	}
	config, err := place.ReadConfig(folders{data.Dir})
	if err != nil {
		return data, err
	}
	data = o.configure(data, config)
	data.Limits.NoBudget = true
	if access != Create || cmp.Or(o.World, o.Catalog) == "" {
		err = o.checkExists()
	}
	if fleet := filepath.Join(o.dir(), fleetFile); err == nil && o.Catalog == "" && !missing(fleet) {
		o.Log.Warn("using " + sqlite.FileName + ", which a fleet does not read; for the fleet's saves, add --catalog " + fleet)
	}
	return data, err
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (o DataOptions) checkExists() error {
	fleet := filepath.Join(o.dir(), fleetFile)
	switch {
	case o.Catalog != "" && !postgres.IsURL(o.Catalog) && missing(o.Catalog):
		return errors.New("--catalog is neither a postgres:// URL nor a file that exists") // it may hold a password
	case o.Catalog != "" || !missing(filepath.Join(o.dir(), sqlite.FileName)):
		return nil
	case !missing(fleet):
		return fmt.Errorf("there is no %s in %q; for its fleet's saves, add --catalog %s", sqlite.FileName, o.dir(), fleet)
	}
	return fmt.Errorf("there is no %s in %q; give the folder that holds it, or a fleet's data with --catalog", sqlite.FileName, o.dir())
}

func openData(ctx context.Context, data open.Options) (*persist.DB, error) {
	db, err := open.DB(ctx, data)
	if err == nil {
		removeAddressFile(data) // a server that was killed leaves one
	}
	return db, err
}

// Operate calls fn with the running server's service, or else with one on the data itself.
func (o DataOptions) Operate(ctx context.Context, access Access, fn func(operator.Doer) error) error {
	server, err := o.Running()
	if err != nil {
		return err
	} else if server != nil {
		return fn(server)
	}
	data, err := o.Settings(access)
	if err != nil {
		return err
	}
	db, err := openData(ctx, data)
	if err != nil {
		return err
	}
	// A game is started in a catalog only where the command says which.
	if named := cmp.Or(o.Game, o.World) != ""; o.Catalog != "" && (access != Create || !named) {
		err = open.CheckGame(ctx, db, data.Game)
	}
	if err == nil {
		err = fn(operator.OnData(db))
	}
	return errors.Join(err, db.Close())
}
