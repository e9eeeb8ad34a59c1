package host

import (
	"context"
	"net"
	"net/url"
	"sync"

	"moudserver/gateway"
	"moudserver/runtime/players"
	"moudserver/runtime/travel"
	"moudserver/runtime/wire"
)

// joinFleet lists a server among those of its place, lets its scripts teleport
// and has it take tickets. It is unlisted as soon as it begins to stop.
func joinFleet(ctx context.Context, server *gateway.Server, world *gateway.World, hub *players.Hub) error {
	address := server.URL()
	if server.AllInterfaces() {
		address = withHost(address, "")
	}
	registry, err := travel.Open(ctx, world.DB.Backend(), travel.Options{
		Place: world.Config().Place, URL: address, Log: world.Log,
		Occupancy: func() (int, int) { return hub.Count(), world.Config().MaxPlayers },
	})
	if err != nil {
		return err
	}
	leave := sync.OnceFunc(registry.Close)
	context.AfterFunc(ctx, leave)
	world.DB.OnClose(leave)

	hub.Teleport = func(ctx context.Context, place string, who players.Identity) ([]byte, error) {
		ticket, err := registry.Send(ctx, place, travel.Traveller{ID: who.ID, Name: who.Name, Data: who.Arrival})
		// A server that listens on all interfaces is taken to be on this machine, under the name that the client used.
		if to, bad := url.Parse(ticket.URL); err == nil && bad == nil && to.Hostname() == "" {
			ticket.URL = withHost(ticket.URL, who.Host)
		}
		return wire.TeleportFrame(ticket.URL, ticket.Text), err
	}
	world.Redeem = func(ctx context.Context, ticket string) (players.Identity, error) {
		who, err := registry.Redeem(ctx, ticket)
		return players.Identity{ID: who.ID, Name: who.Name, Arrival: who.Data}, err
	}
	return nil
}

// withHost changes the host of a well-formed URL, and keeps its port.
func withHost(address, host string) string {
	parsed, _ := url.Parse(address)
	parsed.Host = net.JoinHostPort(host, parsed.Port())
	return parsed.String()
}
