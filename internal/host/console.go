package host

import (
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"moudserver/admin/console"
	"moudserver/admin/operator"
	"moudserver/persist/open"
)

// copiedTo returns an output that also writes to feed.
func (o Output) copiedTo(feed *console.Feed) Output {
	o.Stdout, o.Log = io.MultiWriter(feed, o.Stdout), slog.New(slog.NewMultiHandler(feed.Handler(), o.Log.Handler()))
	return o
}

// openConsole serves the console of a world whose scripts have yet to start, until stop is called.
func openConsole(options RunOptions, view console.View) (stop func(), err error) {
	world := view.World
	server, err := console.Listen(options.Console, options.AnyConsole)
	if err != nil {
		return nil, err
	}
	server.Handle("POST "+importPath, receiveImport(world.Host().DB))
	for pattern, probe := range view.Monitor.Probes() {
		server.HandleOpen(pattern, probe)
	}
	server.HandleOpen("GET /metrics", view.Monitor.Metrics())
	server.HandlePage(view)
	server.Serve(operator.OnWorld(world), options.Log)
	options.Log.Info("console at " + server.Link())

	if data := options.Data; storageOf(data) == inFile {
		if err := server.WriteAddress(data.Dir); err != nil {
			options.Log.Warn("`moudserver data` will not find this server", "error", err)
		}
		// It is removed while the lock is still held, so it can never be the next server's.
		world.Host().DB.OnClose(func() { removeAddressFile(data) })
	}
	return server.Close, nil
}

// removeAddressFile removes the address of a console, for the process that holds the world lock.
func removeAddressFile(data open.Options) {
	if storageOf(data) != inFile {
		return
	}
	if err := os.Remove(filepath.Join(data.Dir, console.AddressFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		data.WithDefaults().Log.Warn("an old console address is left behind", "error", err)
	}
}
