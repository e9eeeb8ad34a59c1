package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"moudserver/admin/console"
	"moudserver/admin/metrics"
	"moudserver/gateway"
	"moudserver/persist/open"
	"moudserver/runtime"
	"moudserver/runtime/place"
	"moudserver/runtime/script"
)

// RunOptions are the settings of `moudserver run`.
type RunOptions struct {
	Output
	World   string
	Place   string
	Data    open.Options // Dir is the world's folder by default
	NoWatch bool
	Poll    bool
	Gateway gateway.Options
	Console string
	// AnyConsole lets the console take a free port if that of Console is taken.
	AnyConsole bool

	Supervised  bool // by Fleet
	ClockOffset time.Duration
}

// Run serves a world until ctx ends, and then stops it cleanly.
func Run(ctx context.Context, options RunOptions) error {
	if options.Supervised {
		ctx = untilInputEnds(ctx)
		if options.JSONLog {
			options.Log = options.Log.With("place", options.Place)
		}
	}
	sources, first, err := followSources(options)
	if err != nil {
		return err
	}
	defer sources.close()

	// The server can start with broken scripts and wait for a fix, but the data cannot be opened without the settings.
	config, err := first.config(options.Place)
	for ; err != nil; config, err = first.config(options.Place) {
		if options.NoWatch || errors.Is(err, place.ErrNoEntry) || errors.Is(err, errNoPlace) {
			return err
		}
		options.Log.Error(runtime.CannotStart + "\n" + err.Error())
		var ok bool
		if first, ok = sources.next(ctx); !ok {
			return nil
		}
	}
	if first.err != nil && options.NoWatch {
		return first.err
	}

	options.Data.Dir = cmp.Or(options.Data.Dir, options.World)
	loop := script.NewLoop()
	loop.Offset, options.Data.Now = options.ClockOffset, loop.Now
	feed := new(console.Feed)
	world, err := openWorld(ctx, options.copiedTo(feed), options.Data, config, runtime.Options{Loop: loop})
	if err != nil {
		return err
	}
	view := console.View{
		World: world, Monitor: metrics.Watch(ctx, world), Feed: feed, Storage: storageOf(options.Data),
		Config: func() *place.Config { return cmp.Or(world.Status().Config, config) },
	}
	server, err := openGateway(ctx, options, view)
	if err != nil {
		return errors.Join(err, world.Host().DB.Close())
	}
	defer server.Close()
	view.PlayURL = server.URL()
	closeConsole, err := openConsole(options, view)
	if err != nil {
		return errors.Join(err, world.Host().DB.Close())
	}
	defer closeConsole()
	go sources.forward(ctx, world)

	if first.err != nil {
		first.program = runtime.Empty(config)
		world.Refuse(first.err)
	}
	if err := world.Start(first.program); err != nil && options.NoWatch {
		return errors.Join(closeWorld(world), err)
	} else if err != nil {
		world.Host().Warn(runtime.CannotStart)
	} else if first.err == nil {
		world.Host().Log.Info("started", "world", options.World)
	}
	world.Run()
	if err := closeWorld(world); err != nil {
		return err
	}
	options.Log.Info("stopped")
	return nil
}

var errNoPlace = errors.New("--place")

// config returns the settings of a version whose scripts need not compile.
func (v version) config(placeName string) (*place.Config, error) {
	if v.err == nil {
		return v.program.Config, nil
	}
	config, err := place.ReadConfig(v.folder)
	if err != nil || v.folder == nil || errors.Is(v.err, place.ErrNoEntry) {
		return nil, v.err
	}
	if config, err = v.folder.Enter(config, placeName); err != nil {
		return nil, fmt.Errorf("%w: %w", errNoPlace, err)
	}
	return config, nil
}
