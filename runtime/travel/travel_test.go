package travel

import (
	"errors"
	"log/slog"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
)

// A game is a set of servers on one backend, in a bubble of virtual time.
type game struct {
	*testing.T
	rows  backend.Backend
	lobby *server
}

type server struct {
	*Registry
	players atomic.Int32
}

func play(t *testing.T, test func(*game)) {
	synctest.Test(t, func(t *testing.T) {
		g := &game{T: t, rows: journal.Memory(backend.Options{})}
		t.Cleanup(func() { g.rows.Close() })
		g.lobby = g.start("lobby", "lobby", 0, 10)
		test(g)
	})
}

func (g *game) start(place, url string, players int32, seats int) *server {
	s := &server{}
	s.players.Store(players)
	room := func() (int, int) { return int(s.players.Load()), seats }
	var err error
	if s.Registry, err = Open(g.Context(), g.rows, Options{place, url, room, slog.Default()}); err != nil {
		g.Fatal(err)
	}
	g.Cleanup(s.Close)
	return s
}

var ada = Traveller{ID: "1", Name: "Ada", Data: []byte(`{"team":"red"}`)}

func (g *game) send(want error) Ticket {
	g.Helper()
	ticket, err := g.lobby.Send(g.Context(), "arena", ada)
	if !errors.Is(err, want) {
		g.Fatalf("Send: %v, want %v", err, want)
	}
	return ticket
}

func (g *game) refused(s *server, ticket string) {
	g.Helper()
	if _, err := s.Redeem(g.Context(), ticket); !errors.Is(err, ErrBadTicket) {
		g.Errorf("Redeem(%q): %v", ticket, err)
	}
}

func TestATicketWorksOnceAndInOnePlace(t *testing.T) {
	play(t, func(g *game) {
		arena, other := g.start("arena", "a", 1, 4), g.start("arena", "b", 0, 4)
		ticket := g.send(nil)
		nonce, _, _ := strings.Cut(ticket.Text, ".")
		g.refused(other, ticket.Text)
		for _, damaged := range []string{"", ".", nonce, nonce + ".", ticket.Text + "A", "A" + ticket.Text} {
			g.refused(arena, damaged)
		}
		var group sync.WaitGroup
		var admitted atomic.Int32
		for range 8 {
			group.Go(func() {
				if who, err := arena.Redeem(g.Context(), ticket.Text); err == nil && reflect.DeepEqual(who, ada) {
					admitted.Add(1)
				}
			})
		}
		if group.Wait(); ticket.URL != "a" || admitted.Load() != 1 {
			g.Errorf("sent to %q, and admitted %d times", ticket.URL, admitted.Load())
		}
		time.Sleep(time.Second)
		g.refused(arena, ticket.Text)
	})
}

func TestSeatsAreCountedOnce(t *testing.T) {
	play(t, func(g *game) {
		arena := g.start("arena", "a", 0, 2)
		if _, err := arena.Redeem(g.Context(), g.send(nil).Text); err != nil {
			g.Fatal(err)
		}
		arena.players.Add(1)
		time.Sleep(2 * joinDelay)
		unused := g.send(nil)
		g.send(ErrFull)
		time.Sleep(TicketLifetime + time.Second)
		g.refused(arena, unused.Text)
		g.send(nil)
	})
}

func TestRacingServersOverfillNobody(t *testing.T) {
	play(t, func(g *game) {
		g.start("arena", "a", 2, 5)
		g.start("arena", "b", 0, 5)
		var group sync.WaitGroup
		var count atomic.Int32
		for range 4 {
			lobby := g.start("lobby", "lobby", 0, 10)
			for range 5 {
				group.Go(func() {
					if _, err := lobby.Send(g.Context(), "arena", ada); err == nil {
						count.Add(1)
					}
				})
			}
		}
		if group.Wait(); count.Load() != 8 {
			g.Errorf("%d players were sent to 8 seats", count.Load())
		}
	})
}

func TestOnlyLiveServersAreUsed(t *testing.T) {
	play(t, func(g *game) {
		g.send(ErrNoServer)
		g.start("arena", "closed", 0, 4).Close()
		g.send(ErrNoServer)
		crashed := g.start("arena", "crashed", 0, 4)
		time.Sleep(time.Minute)
		g.send(nil)
		crashed.stop()
		time.Sleep(listingLifetime + time.Millisecond)
		g.send(ErrNoServer)
	})
}

func TestARestartReplacesTheListing(t *testing.T) {
	play(t, func(g *game) {
		g.start("arena", "a", 3, 4).stop()
		again := g.start("arena", "a", 0, 4)
		if _, err := again.Redeem(g.Context(), g.send(nil).Text); err != nil {
			g.Error(err)
		}
	})
}
