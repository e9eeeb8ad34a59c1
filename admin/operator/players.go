package operator

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"moudserver/gateway/identity"
	"moudserver/persist/backend"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/players"
)

// A Player is someone who is connected, or has been.
type Player struct {
	ID     string       `json:"id"`
	Name   string       `json:"name"`
	Online bool         `json:"online"` // on this server
	PingMS float64      `json:"pingMs,omitempty"`
	Ban    *players.Ban `json:"ban,omitempty"`
	Saves  []SaveName   `json:"saves,omitempty"`
}

// A SaveName is where something of a player's is kept.
type SaveName struct {
	Store Text `json:"store"`
	Key   Text `json:"key"`
}

// ownerName returns the name of the player whose id is in a key, or "". The name
// is only for display, so a failure to read it does not fail the action.
func (s *Service) ownerName(ctx context.Context, key string) (name string) {
	if id := idIn(key); id != "" {
		name, _ = identity.Name(ctx, s.db.Backend(), id)
	}
	return name
}

// online returns the connected players, in the order they came.
func (s *Service) online(ctx context.Context) ([]Player, error) {
	if s.world == nil {
		return nil, nil
	}
	return inWorld(ctx, s, func(*vm.Thread) (found []Player, _ error) {
		for _, seat := range s.world.Players().Seats() {
			if !seat.Gone() {
				found = append(found, Player{ID: seat.ID, Name: seat.Name, Online: true, PingMS: seat.Ping() * 1000})
			}
		}
		return found, nil
	})
}

// player returns all that is known of the one with an id.
func (s *Service) player(ctx context.Context, r Request) (Player, error) {
	online, err := s.online(ctx)
	if err := cmp.Or(checkID(r.Player), err); err != nil {
		return Player{}, err
	}
	p := Player{ID: r.Player, Name: s.ownerName(ctx, r.Player)}
	if i := slices.IndexFunc(online, func(p Player) bool { return p.ID == r.Player }); i >= 0 {
		p = online[i]
	}
	row, err := s.db.Backend().Read(ctx, players.Bans.Ref(p.ID))
	if err != nil {
		return p, err
	}
	p.Ban, _ = players.BanIn(row, s.db.Now()) // a damaged ban keeps its player out too
	p.Saves, err = s.savesOf(ctx, p.ID)
	return p, err
}

func checkID(id string) error {
	if id == "" || idIn(id) != id {
		return fmt.Errorf("%q is not a player's id", id)
	}
	return nil
}

func (s *Service) bans(ctx context.Context, r Request) (Page[Player], error) {
	limit, bad := r.limit(usualRows, mostRows)
	page := Page[Player]{Rows: []Player{}}
	err := s.db.Visit(ctx, players.Bans, backend.Span{}, func(row backend.Row) bool {
		if ban, _ := players.BanIn(row, s.db.Now()); ban != nil {
			if page.Total++; page.Total <= limit {
				page.Rows = append(page.Rows, Player{ID: row.Key, Name: s.ownerName(ctx, row.Key), Ban: ban})
			}
		}
		return true
	})
	return page, cmp.Or(bad, err)
}

func (s *Service) kick(ctx context.Context, r Request) (Done, error) {
	reason := cmp.Or(strings.TrimSpace(r.Reason), "An operator disconnected you.")
	return inWorld(ctx, s, func(*vm.Thread) (Done, error) {
		hub := s.world.Players()
		if !slices.ContainsFunc(hub.Seats(), func(seat *players.Seat) bool { return seat.ID == r.Player }) {
			return Done{}, fmt.Errorf("the player %q is not on this server", r.Player)
		}
		s.record(r, slog.String("reason", reason))
		hub.Kick(r.Player, reason)
		return Done{true}, nil
	})
}

func (s *Service) hubFor(id string) (*players.Hub, error) {
	if s.world == nil {
		return nil, errNoWorld
	}
	return s.world.Players(), checkID(id)
}

func (s *Service) ban(ctx context.Context, r Request) (Done, error) {
	const century = 100 * 365 * 24 * 60 * 60
	hub, err := s.hubFor(r.Player)
	if err != nil {
		return Done{}, err
	} else if r.Seconds < 0 || r.Seconds > century {
		return Done{}, fmt.Errorf("a ban lasts from 0 seconds, which is for good, to 100 years; not %g seconds", r.Seconds)
	}
	ban := players.Ban{Reason: strings.TrimSpace(r.Reason)}
	if r.Seconds > 0 {
		ban.Until = s.db.Now().Add(time.Duration(r.Seconds * float64(time.Second))).UTC()
	}
	if err = hub.Ban(ctx, r.Player, ban); err == nil {
		s.record(r, slog.String("reason", ban.Reason), slog.Float64("seconds", r.Seconds))
	}
	return Done{true}, err
}

func (s *Service) unban(ctx context.Context, r Request) (Done, error) {
	hub, err := s.hubFor(r.Player)
	if err != nil {
		return Done{}, err
	}
	if err = hub.Unban(ctx, r.Player); err == nil {
		s.record(r)
	}
	return Done{true}, err
}
