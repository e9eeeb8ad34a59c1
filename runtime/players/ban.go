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

var errBansUnreadable = errors.New("the server cannot check your account just now; try again in a moment")

// CheckBan returns the *Ban that keeps a player out, or nil. If it cannot tell,
// it logs why and returns another error. Any goroutine may call it.
func (h *Hub) CheckBan(ctx context.Context, id string) error {
	row, err := h.host.DB.Backend().Read(ctx, Bans.Ref(id))
	if err == nil && !row.Exists() {
		return nil
	}
	var ban Ban
	if err == nil {
		err = json.Unmarshal(row.Value, &ban)
	}
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err() // nobody waits for the answer
	} else if err != nil {
		h.host.Log.Error("cannot read a ban, so the player is refused", "player", id, "error", err)
		return errBansUnreadable
	}
	if !ban.Until.IsZero() && !h.host.DB.Now().Before(ban.Until) {
		return nil
	}
	return &ban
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
	if h.host.DB.Fleet() {
		// If the notice is lost, the ban still holds from the player's next connection.
		_ = h.host.DB.Backend().Notify(ctx, backend.Notice{Topic: banTopic, Payload: []byte(id)})
	}
	return nil
}

const banTopic = "moud:ban"

// hear kicks a player whom another server says it has banned, if the ban is stored.
func (h *Hub) hear(notice backend.Notice) {
	if notice.Topic != banTopic {
		return
	}
	id := string(notice.Payload)
	h.bans.Add(1)
	h.host.Loop.Post(func() {
		if h.byID[id] == nil {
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

// Kick disconnects the player with an id, and any connection that waits to replace theirs.
func (h *Hub) Kick(id, reason string) {
	seat := h.byID[id]
	if seat == nil {
		return
	}
	seat.Kick(reason)
	seat.turnAwayHeir(reason)
}
