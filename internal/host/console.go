package host

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"moudserver/admin/console"
	"moudserver/admin/metrics"
	"moudserver/admin/operator"
	"moudserver/persist/open"
	"moudserver/runtime"
	"moudserver/runtime/place"
)

// copiedTo returns an output that also writes to feed.
func (o Output) copiedTo(feed *console.Feed) Output {
	o.Stdout, o.Log = io.MultiWriter(feed, o.Stdout), slog.New(slog.NewMultiHandler(feed.Handler(), o.Log.Handler()))
	return o
}

// watch starts to measure a world, whose settings are first until its scripts start.
func watch(ctx context.Context, options RunOptions, world *runtime.World, first *place.Config, feed *console.Feed) console.View {
	view := console.View{
		World: world, Monitor: metrics.Watch(ctx, world), Feed: feed, Storage: "file",
		Config: func() *place.Config { return cmp.Or(world.Status().Config, first) },
	}
	switch data := options.Data; {
	case data.Memory:
		view.Storage = "memory"
	case data.Scratch:
		view.Storage = "scratch"
	case data.Catalog != "":
		view.Storage = "catalog"
	}
	return view
}

// openConsole lets operators at a world whose scripts have yet to start, until stop is called.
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

	if data := options.Data; holdsLock(data) {
		if err := server.Leave(data.Dir); err != nil {
			options.Log.Warn("`moudserver data` will not find this server", "error", err)
		}
		// It goes while the lock is still held, so it can never be the next server's.
		world.Host().DB.OnClose(func() { dropCard(data) })
	}
	return server.Close, nil
}

func holdsLock(data open.Options) bool { return !data.Memory && !data.Scratch && data.Catalog == "" }

// dropCard removes the address of a console, for the process that holds the world lock.
func dropCard(data open.Options) {
	if !holdsLock(data) {
		return
	}
	if err := os.Remove(filepath.Join(data.Dir, console.CardName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		data.WithDefaults().Log.Warn("an old console address is left behind", "error", err)
	}
}
