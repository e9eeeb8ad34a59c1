package operator

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/sessions"
)

var errNoHistory = errors.New("only a plain store keeps versions; take a score away with remove")

// onHistory is onSave for an action that other kinds of stores do not have.
func onHistory[T any](ctx context.Context, s *Service, r Request, fn func(save) (T, error)) (none T, _ error) {
	kind, err := s.anyKind(ctx, r)
	if err != nil {
		return none, err
	} else if kind != Saves {
		return none, errNoHistory
	}
	return onSave(ctx, s, r, fn)
}

// A Version is an earlier value of a key.
type Version struct {
	Version int64     `json:"version"`
	At      time.Time `json:"at"`
}

// versions lists them oldest first.
func (s *Service) versions(ctx context.Context, r Request) ([]Version, error) {
	return onHistory(ctx, s, r, func(v save) ([]Version, error) {
		versions := []Version{}
		err := v.do(func(ctx context.Context, saves sessions.Store) error {
			kept, err := saves.Versions(ctx, v.key)
			for _, version := range kept {
				versions = append(versions, Version{version.Number, version.At.UTC()})
			}
			return err
		})
		return versions, err
	})
}

// An editSeries is consecutive partial edits to one key.
type editSeries struct {
	store, key Text
	began      time.Time
}

const longestSeries = 5 * time.Minute

// keepForEdit keeps one version for a series of edits. With one for each, restoring
// a dozen items one by one would evict the version that they come from.
func (s *Service) keepForEdit(v save, r Request, present []byte) error {
	series, now := s.edits.Load(), s.db.Now()
	if present == nil || r.Base != "" && series != nil && series.store == r.Store && series.key == r.Key && now.Sub(series.began) < longestSeries {
		return nil
	}
	err := v.keep()
	if err == nil && r.Base != "" {
		s.edits.Store(&editSeries{r.Store, r.Key, now})
	}
	return err
}

// A Restoration is the reply to "restore".
type Restoration struct {
	Restored int64 `json:"restored"`
	// PurchasesSince were granted after the version, and will not be granted again.
	PurchasesSince []Text `json:"purchasesSince"`
}

func (s *Service) restore(ctx context.Context, r Request) (Restoration, error) {
	return onHistory(ctx, s, r, func(v save) (Restoration, error) {
		var purchases []string
		err := v.do(func(ctx context.Context, saves sessions.Store) (err error) {
			purchases, err = saves.Restore(ctx, v.key, r.Version)
			return err
		})
		if errors.Is(err, persist.ErrOpen) && v.task != nil {
			purchases, err = restoreLive(v, r.Version)
		}
		if err == nil {
			s.record(r, slog.Int64("version", r.Version), slog.Int("purchasesSince", len(purchases)))
		}
		return Restoration{r.Version, texts(purchases)}, err
	})
}

// restoreLive puts a version into the open session.
func restoreLive(v save, version int64) (purchases []string, err error) {
	var data []byte
	if err := v.do(func(ctx context.Context, saves sessions.Store) (err error) {
		if data, err = saves.ReadVersion(ctx, v.key, version); err == nil {
			purchases, err = saves.PurchasesSince(ctx, v.key, version)
		}
		return err
	}); err != nil {
		return nil, err
	}
	if err := v.keep(); err != nil {
		return nil, err
	}
	_, err = v.edit(func([]byte) ([]byte, error) { return data, nil })
	return purchases, err
}

// An Erasure is the reply to "erase".
type Erasure struct {
	Done
	// Leaderboards are those linked to the store. None has a score for the key any more.
	Leaderboards []Text `json:"leaderboards,omitempty"`
}

func (s *Service) erase(ctx context.Context, r Request) (Erasure, error) {
	s.edits.Store(nil)
	return onHistory(ctx, s, r, func(v save) (Erasure, error) {
		var boards []string
		err := v.do(func(ctx context.Context, saves sessions.Store) (err error) {
			if err = s.checkUsed(ctx, r.Store); err == nil {
				boards, err = saves.EraseLinked(ctx, v.key)
			}
			return err
		})
		if err == nil {
			s.record(r)
		}
		return Erasure{Done{true}, texts(boards)}, err
	})
}

func texts(list []string) []Text {
	converted := make([]Text, len(list))
	for i, s := range list {
		converted[i] = Text(s)
	}
	return converted
}

// checkUsed refuses a store that has nothing of any key, so that a misspelt
// name cannot pass for a save that has been erased.
func (s *Service) checkUsed(ctx context.Context, store Text) error {
	for _, kind := range []backend.Kind{backend.KindSave, backend.KindProfile, backend.KindMail, backend.KindVersion, backend.KindLease} {
		rows, err := s.db.Backend().Scan(ctx, backend.Space{Kind: kind, Name: string(store)}, backend.Span{Limit: 1, KeysOnly: true})
		if err != nil || len(rows) > 0 {
			return err
		}
	}
	return fmt.Errorf("no store is named %q, or it is empty; nothing was erased", store)
}
