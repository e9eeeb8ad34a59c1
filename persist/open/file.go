package open

import (
	"errors"
	"io/fs"

	"moudserver/persist"
	"moudserver/persist/backend/single/journal"
	"moudserver/persist/backend/single/sqlite"
)

func openFile(options Options) (persist.Backend, error) {
	if options.Scratch {
		return openScratchFile(options)
	}
	file, err := sqlite.Open(options.Dir)
	if err != nil {
		return nil, err
	}
	backend, err := journal.Open(file, options.Options)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return backend, nil
}

func openScratchFile(options Options) (persist.Backend, error) {
	view, err := sqlite.OpenView(options.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return journal.Memory(options.Options), nil
	case err != nil:
		return nil, err
	}
	return journal.Scratch(view, options.Options), nil
}
