// Package travel moves players between the servers of a game. Each server lists
// itself in the catalog with its place, address and occupancy, and a ticket holds one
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
	renewEvery      = time.Second
	listingLifetime = 4 * time.Second

	// joinDelay is how long a player may take to be counted, once their ticket is redeemed.
	joinDelay = 100 * time.Millisecond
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
	// Occupancy returns how many players it has, and may have. It is called from any goroutine.
	Occupancy func() (players, maxPlayers int)
	Log       *slog.Logger
}

// A Registry keeps this server listed, and issues and redeems its tickets. It is safe for concurrent use.
type Registry struct {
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
func Open(ctx context.Context, rows backend.Backend, options Options) (*Registry, error) {
	// A server that restarts at its address replaces the listing that it left behind.
	id := sha256.Sum256([]byte(options.URL))
	r := &Registry{
		rows: rows, options: options, id: hex.EncodeToString(id[:16]), key: []byte(rand.Text()),
		issuing: make(chan struct{}, 1), redeemed: make(chan backend.Ref, 64),
	}
	if err := r.renew(ctx, nil); err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.Background())
	r.stop, r.stopped = stop, life.Done()
	r.running.Go(func() { r.heartbeat(life) })
	return r, nil
}

// Close takes the server off the list, so that no more players are sent to it.
func (r *Registry) Close() {
	r.stop()
	r.running.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), renewEvery)
	defer cancel()
	// If this fails, the listing soon expires.
	_, _ = r.rows.Commit(ctx, []backend.Write{removal(listings(r.options.Place).Ref(r.id))})
}

func (r *Registry) heartbeat(ctx context.Context) {
	timer := time.NewTimer(renewEvery)
	defer timer.Stop()
	var arriving []arrival
	failing := false
	for {
		select {
		case <-ctx.Done():
			return
		case ticket := <-r.redeemed:
			if arriving = append(arriving, arrival{ticket, time.Now()}); len(arriving) == 1 {
				timer.Reset(joinDelay)
			}
			continue
		case <-timer.C:
		}
		var seated []backend.Ref
		for ; len(arriving) > 0 && time.Since(arriving[0].at) >= joinDelay; arriving = arriving[1:] {
			seated = append(seated, arriving[0].ticket)
		}
		err := r.renew(ctx, seated)
		if err != nil && !failing && ctx.Err() == nil {
			r.options.Log.Warn("this server cannot list itself, so no player is sent here", "error", err)
		}
		failing = err != nil
		if timer.Reset(renewEvery); len(arriving) > 0 {
			timer.Reset(joinDelay)
		}
	}
}

type arrival struct {
	ticket backend.Ref
	at     time.Time
}

// renew rewrites the listing. In the same step it drops the tickets of players
// whom it now counts, so that each seat is always counted once.
func (r *Registry) renew(ctx context.Context, seated []backend.Ref) error {
	entry := listing{URL: r.options.URL, Key: r.key}
	entry.Players, entry.MaxPlayers = r.options.Occupancy()
	writes := []backend.Write{put(listings(r.options.Place).Ref(r.id), backend.AnyRev, entry, listingLifetime)}
	for _, ticket := range seated {
		writes = append(writes, removal(ticket))
	}
	_, err := r.rows.Commit(ctx, writes)
	return err
}

func put[T listing | reservation | struct{}](ref backend.Ref, expect backend.Rev, value T, lifetime time.Duration) backend.Write {
	text, _ := json.Marshal(value) // these types always encode
	return backend.Write{Ref: ref, Expect: expect, Value: text, TTL: lifetime}
}

func removal(ref backend.Ref) backend.Write {
	return backend.Write{Ref: ref, Op: backend.OpDelete, Expect: backend.AnyRev}
}
