// Package travel moves players between the servers of a game. Each server lists
// itself in the catalog with its place, address and room, and a ticket holds one
// seat on one of them for one player.
package travel

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"moudserver/persist/backend"
)

const (
	announceEvery   = time.Second
	listingLifetime = 4 * time.Second

	// seating is how long a player with a ticket may take to be counted.
	seating = 100 * time.Millisecond
)

// listings returns the space that lists the servers of a place, by id.
func listings(place string) backend.Space {
	return backend.Space{Kind: backend.KindServer, Name: "place:" + place}
}

// A listing is what other servers know of one.
type listing struct {
	URL        string `json:"url"`
	Players    int    `json:"players"`
	MaxPlayers int    `json:"maxPlayers"`
	Key        []byte `json:"key"` // signs the tickets that this server accepts
}

// Options describe this server.
type Options struct {
	Place string
	URL   string // where clients reach it
	// Room returns how many players it has, and may have. It is called from any goroutine.
	Room func() (players, maxPlayers int)
	Log  *slog.Logger
}

// A Station is one server's part in teleports. It is safe for concurrent use.
type Station struct {
	rows    backend.Backend
	options Options
	id      string
	key     []byte

	issuing  chan struct{} // held while a seat is being reserved
	redeemed chan backend.Ref
	stop     context.CancelFunc
	stopped  <-chan struct{}
	running  sync.WaitGroup
}

// Open lists this server, and keeps it listed until Close.
func Open(ctx context.Context, rows backend.Backend, options Options) (*Station, error) {
	// A server that restarts at its address replaces the listing that it left behind.
	id := sha256.Sum256([]byte(options.URL))
	s := &Station{
		rows: rows, options: options, id: hex.EncodeToString(id[:16]), key: []byte(rand.Text()),
		issuing: make(chan struct{}, 1), redeemed: make(chan backend.Ref, 64),
	}
	if err := s.announce(ctx, nil); err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.Background())
	s.stop, s.stopped = stop, life.Done()
	s.running.Go(func() { s.keepListed(life) })
	return s, nil
}

// Close takes the server off the list, so that no more players are sent to it.
func (s *Station) Close() {
	s.stop()
	s.running.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), announceEvery)
	defer cancel()
	// If this fails, the listing soon expires.
	_, _ = s.rows.Commit(ctx, []backend.Write{removal(listings(s.options.Place).Ref(s.id))})
}

func (s *Station) keepListed(ctx context.Context) {
	timer := time.NewTimer(announceEvery)
	defer timer.Stop()
	var arriving []arrival
	failing := false
	for {
		select {
		case <-ctx.Done():
			return
		case ticket := <-s.redeemed:
			if arriving = append(arriving, arrival{ticket, time.Now()}); len(arriving) == 1 {
				timer.Reset(seating)
			}
			continue
		case <-timer.C:
		}
		var seated []backend.Ref
		for ; len(arriving) > 0 && time.Since(arriving[0].at) >= seating; arriving = arriving[1:] {
			seated = append(seated, arriving[0].ticket)
		}
		err := s.announce(ctx, seated)
		if err != nil && !failing && ctx.Err() == nil {
			s.options.Log.Warn("this server cannot list itself, so no player is sent here", "error", err)
		}
		failing = err != nil
		if timer.Reset(announceEvery); len(arriving) > 0 {
			timer.Reset(seating)
		}
	}
}

type arrival struct {
	ticket backend.Ref
	at     time.Time
}

// announce renews the listing. In the same step it drops the tickets of players
// whom it now counts, so that each seat is always counted once.
func (s *Station) announce(ctx context.Context, seated []backend.Ref) error {
	entry := listing{URL: s.options.URL, Key: s.key}
	entry.Players, entry.MaxPlayers = s.options.Room()
	writes := []backend.Write{record(listings(s.options.Place).Ref(s.id), backend.AnyRev, entry, listingLifetime)}
	for _, ticket := range seated {
		writes = append(writes, removal(ticket))
	}
	_, err := s.rows.Commit(ctx, writes)
	return err
}

func record[T listing | passage | struct{}](ref backend.Ref, expect backend.Rev, value T, lifetime time.Duration) backend.Write {
	text, _ := json.Marshal(value) // these types always encode
	return backend.Write{Ref: ref, Expect: expect, Value: text, TTL: lifetime}
}

func removal(ref backend.Ref) backend.Write {
	return backend.Write{Ref: ref, Op: backend.OpDelete, Expect: backend.AnyRev}
}
