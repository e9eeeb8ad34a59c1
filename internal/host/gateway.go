package host

import (
	"context"

	"moudserver/admin/console"
	"moudserver/gateway"
	"moudserver/runtime/players"
)

// openGateway lets players connect to a world.
func openGateway(ctx context.Context, options RunOptions, view console.View) (*gateway.Server, error) {
	server, err := gateway.Listen(options.Gateway)
	if err != nil {
		return nil, err
	}
	hub := view.World.Players()
	served := gateway.World{
		DB:     view.World.Host().DB,
		Log:    view.World.Host().Log,
		Config: view.Config,
		Probes: view.Monitor.Probes(),
		Join: func(ctx context.Context, who players.Identity, client players.Client) (gateway.Seat, error) {
			return hub.Join(ctx, who, client)
		},
	}
	if view.Storage == inCatalog {
		err = joinFleet(ctx, server, &served, hub)
	}
	if err == nil {
		err = server.Serve(ctx, served)
	}
	if err != nil {
		server.Close()
		return nil, err
	}
	options.Log.Info("play at " + server.URL())
	return server, nil
}
