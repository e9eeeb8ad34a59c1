package players

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"moudserver/persist/backend"
)

// Bans is where bans are kept, by player id.
var Bans = backend.Space{Kind: backend.KindSystem, Name: "bans"}

// A Ban keeps a player out. As an error, it reads as what the player is told.
type Ban struct {
	Reason string    `json:"reason,omitempty"`
	Until  time.Time `json:"until,omitzero"` // zero for good
}

func (b *Ban) Error() string {
	text := "You are banned"
	if !b.Until.IsZero() {
		text += " until " + b.Until.UTC().Format("2006-01-02 15:04 UTC")
	}
	if b.Reason == "" {
		return text + "."
	}
	return text + ": " + b.Reason
}

// BanIn returns the ban in a row of Bans, or nil if there is none or it has expired.
// With an error, the ban holds what could be read.
func BanIn(row backend.Row, now time.Time) (*Ban, error) {
	if !row.Exists() {
		return nil, nil
	}
	var ban Ban
	err := json.Unmarshal(row.Value, &ban)
	if !ban.Until.IsZero() && !now.Before(ban.Until) {
		return nil, err
	}
	return &ban, err
}

var errBansUnreadable = errors.New("the server cannot check your account just now; try again in a moment")

// CheckBan returns the *Ban that keeps a player out, or nil. If it cannot tell,
// it logs why and returns another error. Any goroutine may call it.
func (h *Hub) CheckBan(ctx context.Context, id string) error {
	var ban *Ban
	row, err := h.host.DB.Backend().Read(ctx, Bans.Ref(id))
	if err == nil {
		ban, err = BanIn(row, h.host.DB.Now())
	}
	switch {
	case err != nil && errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err() // nobody waits for the answer
	case err != nil:
		h.host.Log.Error("cannot read a ban, so the player is refused", "player", id, "error", err)
		return errBansUnreadable
	case ban != nil:
		return ban
	}
	return nil
}

// Ban stores a ban, and then kicks the player from whichever server they are on. Any goroutine may call it.
func (h *Hub) Ban(ctx context.Context, id string, ban Ban) error {
	text, err := json.Marshal(ban)
	if err != nil {
		return err
	}
	if err := h.writeBan(ctx, backend.Write{Ref: Bans.Ref(id), Value: text}); err != nil {
		return err
	}
	h.bans.Add(1)
	h.host.Loop.Post(func() { h.Kick(id, ban.Error()) })
	// If the notice is lost, the ban still holds from the player's next connection.
	_ = h.host.DB.Backend().Notify(ctx, backend.Notice{Topic: banTopic, Payload: []byte(id)})
	return nil
}

const banTopic = "moud:ban"

// onNotice kicks a player whom a server says it has banned, if the ban is stored.
// A hub gets its own notices too, after the kick that Ban has posted.
func (h *Hub) onNotice(notice backend.Notice) {
	if notice.Topic != banTopic {
		return
	}
	id := string(notice.Payload)
	h.bans.Add(1)
	h.host.Loop.Post(func() {
		if seat := h.byID[id]; seat == nil || !seat.kickable() {
			return
		}
		h.host.DB.Go(func(ctx context.Context) {
			if ban, ok := errors.AsType[*Ban](h.CheckBan(ctx, id)); ok {
				h.host.Loop.Post(func() { h.Kick(id, ban.Error()) })
			}
		})
	})
}

// Unban lets a player in again. Any goroutine may call it.
func (h *Hub) Unban(ctx context.Context, id string) error {
	return h.writeBan(ctx, backend.Write{Ref: Bans.Ref(id), Op: backend.OpDelete})
}

func (h *Hub) writeBan(ctx context.Context, write backend.Write) error {
	write.Expect = backend.AnyRev
	_, err := h.host.DB.Backend().Commit(ctx, []backend.Write{write})
	return err
}
