package travel

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"moudserver/persist/backend"
)

const (
	// TicketLifetime is how long a client has to follow a ticket.
	TicketLifetime = 30 * time.Second

	// MaxData is the most bytes of data that a traveller may carry.
	MaxData = 32 << 10

	sendTimeout = 2 * renewEvery
)

var (
	// ErrNoServer is wrapped by Send's error if no server of the place is running.
	ErrNoServer = errors.New("no server is running")
	// ErrFull is wrapped by Send's error if none has a free seat.
	ErrFull = errors.New("every server is full")
	// ErrBadTicket is returned by Redeem for a ticket that is not valid on this server now.
	ErrBadTicket = errors.New("this teleport has expired or was already used; join again")
)

var (
	// tickets holds a reservation under "server/nonce" for each seat that is reserved.
	tickets = backend.Space{Kind: backend.KindServer, Name: "tickets"}
	// guards has a row for each server, which every reservation updates, so that
	// two servers cannot both take its last seat.
	guards = backend.Space{Kind: backend.KindServer, Name: "doors"}
)

// A Traveller is a player on the way to another server.
type Traveller struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Data []byte `json:"data"` // JSON text
}

// A reservation is the row behind a ticket.
type reservation struct {
	Traveller
	Used bool `json:"used"`
}

// A Ticket lets one client join one server, once.
type Ticket struct{ URL, Text string }

// Send reserves a seat on the fullest server of a place that has one, which
// keeps players together. It waits a little for a server that is restarting, or
// that has yet to list a seat that has come free.
func (r *Registry) Send(ctx context.Context, place string, who Traveller) (Ticket, error) {
	for began := time.Now(); ; {
		ticket, err := r.reserveAny(ctx, place, who)
		if !errors.Is(err, ErrNoServer) && !errors.Is(err, ErrFull) || time.Since(began) >= sendTimeout {
			return ticket, err
		}
		if !backend.Pause(ctx, sendTimeout/8) {
			return ticket, err
		}
	}
}

func (r *Registry) reserveAny(ctx context.Context, place string, who Traveller) (Ticket, error) {
	select {
	case r.issuing <- struct{}{}: // this server's own teleports need not conflict on a guard row
		defer func() { <-r.issuing }()
	case <-ctx.Done():
		return Ticket{}, context.Cause(ctx)
	}
	servers, err := r.candidates(ctx, place)
	if err != nil {
		return Ticket{}, err
	}
	for _, server := range servers {
		var ticket Ticket
		err := backend.Retry(ctx, func() (err error) {
			ticket, err = r.reserve(ctx, server, who)
			return err
		})
		if !errors.Is(err, ErrFull) {
			return ticket, err
		}
	}
	return Ticket{}, fmt.Errorf("place %q: %w", place, ErrFull)
}

// candidates returns the servers of a place that list a free seat, fullest first.
func (r *Registry) candidates(ctx context.Context, place string) ([]backend.Ref, error) {
	rows, err := r.rows.Scan(ctx, listings(place), backend.Span{Limit: math.MaxInt32})
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("place %q: %w", place, ErrNoServer)
	}
	var refs []backend.Ref
	players := map[string]int{}
	for _, row := range rows {
		var entry listing
		if json.Unmarshal(row.Value, &entry) == nil && entry.Players < entry.MaxPlayers {
			refs, players[row.Key] = append(refs, listings(place).Ref(row.Key)), entry.Players
		}
	}
	slices.SortStableFunc(refs, func(a, b backend.Ref) int { return cmp.Compare(players[b.Key], players[a.Key]) })
	return refs, nil
}

func (r *Registry) reserve(ctx context.Context, server backend.Ref, who Traveller) (Ticket, error) {
	guard, err := r.rows.Read(ctx, guards.Ref(server.Key))
	if err != nil {
		return Ticket{}, err
	}
	// Tickets are counted before players, so one that turns into a player meanwhile is not missed.
	reserved, err := r.rows.Scan(ctx, tickets, backend.Span{Prefix: server.Key + "/", Limit: math.MaxInt32, KeysOnly: true})
	if err != nil {
		return Ticket{}, err
	}
	row, err := r.rows.Read(ctx, server)
	if err != nil {
		return Ticket{}, err
	}
	var entry listing
	if json.Unmarshal(row.Value, &entry) != nil || entry.Players+len(reserved) >= entry.MaxPlayers {
		return Ticket{}, ErrFull // or gone
	}
	nonce := rand.Text()
	_, err = r.rows.Commit(ctx, []backend.Write{
		put(guards.Ref(server.Key), guard.Rev, struct{}{}, TicketLifetime),
		put(tickets.Ref(server.Key+"/"+nonce), backend.Absent, reservation{Traveller: who}, TicketLifetime),
	})
	return Ticket{entry.URL, sign(entry.Key, nonce)}, err
}

// Redeem uses up a ticket for this server, and returns whose it is. A forged
// one is refused without a call to the catalog.
func (r *Registry) Redeem(ctx context.Context, ticket string) (Traveller, error) {
	nonce, _, _ := strings.Cut(ticket, ".")
	if !hmac.Equal([]byte(ticket), []byte(sign(r.key, nonce))) {
		return Traveller{}, ErrBadTicket
	}
	ref := tickets.Ref(r.id + "/" + nonce)
	row, err := r.rows.Read(ctx, ref)
	if err != nil {
		return Traveller{}, err
	}
	var found reservation
	if json.Unmarshal(row.Value, &found) != nil || found.Used {
		return Traveller{}, ErrBadTicket
	}
	// The used ticket holds the seat until the listing counts its player.
	_, err = r.rows.Commit(ctx, []backend.Write{put(ref, row.Rev, reservation{Used: true}, listingLifetime)})
	if errors.Is(err, backend.ErrConflict) {
		err = ErrBadTicket
	}
	if err != nil {
		return Traveller{}, err
	}
	select {
	case r.redeemed <- ref:
	case <-r.stopped:
	}
	return found.Traveller, nil
}

func sign(key []byte, nonce string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(nonce))
	return nonce + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}
