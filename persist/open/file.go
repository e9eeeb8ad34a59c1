package open

import (
	"errors"
	"io/fs"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
	"moudserver/persist/backend/single/sqlite"
)

func openFile(options Options) (backend.Backend, error) {
	if options.Scratch {
		return openScratchFile(options)
	}
	file, err := sqlite.Open(options.Dir)
	if err != nil {
		return nil, err
	}
	storage, err := journal.Open(file, options.Backend())
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return storage, nil
}

func openScratchFile(options Options) (backend.Backend, error) {
	view, err := sqlite.OpenView(options.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return journal.Memory(options.Backend()), nil
	case err != nil:
		return nil, err
	}
	return journal.Scratch(view, options.Backend()), nil
}
