package gateway

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
	"moudserver/runtime/players"
	"moudserver/runtime/wire"
)

func TestATokenBringsBackAGuest(t *testing.T) {
	f := serve(t, nil)
	ada, seat := f.join(wire.Greeting{Name: " Ada\u202e\n Lovelace "})
	if uuid.Validate(seat.ID) != nil || ada.Welcome.ID != seat.ID || seat.Name != "Ada Lovelace" {
		t.Fatalf("%+v was seated as %+v", ada.Welcome, seat.Identity)
	}
	other, _ := f.join(wire.Greeting{})
	if other.Welcome.ID == seat.ID || other.Welcome.Name == "" {
		t.Errorf("a second guest is %+v", other.Welcome)
	}

	sameGame := serve(t, func(g *fixture) { g.world.DB = f.world.DB })
	if again, _ := sameGame.join(wire.Greeting{Token: ada.Welcome.Token}); again.Welcome != ada.Welcome {
		t.Errorf("%+v came back as %+v", ada.Welcome, again.Welcome)
	}
	wantKick(t, serve(t, nil).try(wire.Greeting{Token: ada.Welcome.Token}), "not issued by this world")
	for _, forged := range []string{seat.ID, seat.ID + ".", ".", strings.Replace(other.Welcome.Token, other.Welcome.ID, seat.ID, 1)} {
		wantKick(t, f.try(wire.Greeting{Token: forged}), "not issued by this world")
	}
}

// A stuckDisk is a backend whose writes become durable only when the test says so.
type stuckDisk struct {
	backend.Backend
	waiting, saved chan struct{}
}

func (stuckDisk) Mark() uint64        { return 1 }
func (stuckDisk) Durable(uint64) bool { return false }

func (d stuckDisk) Wait(context.Context, uint64) error {
	d.waiting <- struct{}{}
	<-d.saved
	return nil
}

func TestATokenWaitsForItsSecretToBeSaved(t *testing.T) {
	disk := stuckDisk{journal.Memory(backend.Options{}), make(chan struct{}, 1), make(chan struct{})}
	f := serve(t, func(f *fixture) { f.world.DB = persist.New(disk, persist.Options{}) })
	joined := make(chan error, 1)
	go func() { joined <- f.try(wire.Greeting{}) }()
	receive(f, disk.waiting)
	queue := &receive(f, f.seats).Client.(*conn).queue
	queue.mu.Lock()
	if queue.idle || len(queue.frames) != 1 {
		t.Error("frames left before the secret was saved")
	}
	queue.mu.Unlock()
	close(disk.saved)
	wantError(t, receive(f, joined), "")
}

func TestAccounts(t *testing.T) {
	key := strings.Repeat("k", 32)
	token, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
		"sub": "user-7", "name": "Grace", "exp": time.Now().Add(time.Hour).Unix(),
	}).SignedString([]byte(key))

	f := serve(t, func(f *fixture) { f.options.JWTKey, f.options.NoGuests = key, true })
	if c, _ := f.join(wire.Greeting{JWT: token, Name: "Somebody else"}); c.Welcome.Name != "Grace" || c.Welcome.Token != "" {
		t.Errorf("an account was welcomed as %+v", c.Welcome)
	}
	wantKick(t, f.try(wire.Greeting{}), "needs an account")
	wantKick(t, f.try(wire.Greeting{JWT: token[:len(token)-3]}), "JWT was refused")
	wantKick(t, serve(t, nil).try(wire.Greeting{JWT: token}), "--jwt-key-file")
}

func TestATicketAdmitsAnyOrigin(t *testing.T) {
	f := serve(t, func(f *fixture) {
		f.world.Redeem = func(_ context.Context, ticket string) (players.Identity, error) {
			if ticket != "good" {
				return players.Identity{}, errors.New("it has expired")
			}
			return players.Identity{ID: "traveller", Name: "Ada", Arrival: []byte("5")}, nil
		}
	})
	foreign := []string{"Origin", "https://lobby.example"}
	wantKick(t, f.try(wire.Greeting{}, foreign...), "--origin")
	wantKick(t, f.try(wire.Greeting{Ticket: "bad"}, foreign...), "it has expired")
	wantError(t, f.try(wire.Greeting{Ticket: "good", Name: "Eve"}, foreign...), "")
	if seat := receive(f, f.seats); seat.ID != "traveller" || seat.Name != "Ada" || string(seat.Arrival) != "5" {
		t.Errorf("seated as %+v", seat.Identity)
	}
	wantKick(t, serve(t, nil).try(wire.Greeting{Ticket: "good"}), "takes no tickets")
}
