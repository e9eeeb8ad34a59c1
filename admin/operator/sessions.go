package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"moudserver/persist"
	"moudserver/persist/sessions"
)

// A Session is an open save and its holder.
type Session struct {
	Store   Text      `json:"store"`
	Key     Text      `json:"key"`
	Name    string    `json:"name,omitempty"` // of the player whose key it is
	Server  string    `json:"server"`         // host/process/run
	Since   time.Time `json:"since"`
	Here    bool      `json:"here"`
	Beating bool      `json:"beating"` // if not, the server has probably died
}

func sessionOf(h sessions.Holder) Session {
	return Session{Store: Text(h.Store), Key: Text(h.Key), Server: h.Server, Since: h.Since.UTC(), Here: h.Here, Beating: h.Beating}
}

// A Page is the first rows of a longer list.
type Page[T any] struct {
	Rows  []T `json:"rows"`
	Total int `json:"total"`
}

const usualRows, mostRows = 100, 1000

// sessions lists those whose key starts with the prefix.
func (s *Service) sessions(ctx context.Context, r Request) (Page[Session], error) {
	limit, bad := r.limit(usualRows, mostRows)
	holders, err := sessions.Of(s.db).Holders(ctx)
	page := Page[Session]{Rows: []Session{}}
	for _, holder := range holders {
		if !strings.HasPrefix(holder.Key, string(r.Prefix)) {
			continue
		}
		if page.Total++; page.Total <= limit {
			session := sessionOf(holder)
			session.Name = s.ownerName(ctx, holder.Key)
			page.Rows = append(page.Rows, session)
		}
	}
	return page, cmp.Or(bad, err)
}

// session returns the one on a request's key, or nil.
func (s *Service) session(ctx context.Context, r Request) (*Session, error) {
	holder, held, err := sessions.Of(s.db).HolderOf(ctx, string(r.Store), string(r.Key))
	if !held {
		return nil, err
	}
	return new(sessionOf(holder)), nil
}

// explainHeld says what to do about a session that is in the way.
func explainHeld(err error) error {
	if errors.Is(err, persist.ErrOpen) {
		return fmt.Errorf("%w; kick its player first, or erase it", err)
	}
	if errors.Is(err, persist.ErrInUse) {
		return fmt.Errorf("%w; make the change in that server's console, or once the player has left", err)
	}
	return err
}
