package operator

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"moudserver/internal/jsontext"
	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/sessions"
)

// ErrNoValue is returned for a key that holds nothing.
var ErrNoValue = errors.New("has no value")

// About returns err, which is the end of a sentence, with the request's key as its subject.
func (r Request) About(err error) error {
	return fmt.Errorf("key %q of store %q %w", r.Key, r.Store, err)
}

// An Entry is what a key holds.
type Entry struct {
	Value   json.RawMessage `json:"value,omitempty"`   // absent if it holds nothing
	Name    string          `json:"name,omitempty"`    // of the player whose key it is
	Problem string          `json:"problem,omitempty"` // why the scripts cannot load it
	Session *Session        `json:"session,omitempty"`
}

func (s *Service) get(ctx context.Context, r Request) (entry Entry, err error) {
	kind, err := s.anyKind(ctx, r)
	if err != nil {
		return entry, err
	}
	if kind == Saves {
		entry, err = s.getSave(ctx, r)
	} else {
		entry.Value, err = s.readRow(ctx, kind, r)
	}
	entry.Name = s.ownerName(ctx, string(r.Key))
	return entry, err
}

func (s *Service) getSave(ctx context.Context, r Request) (Entry, error) {
	entry, err := onSave(ctx, s, r, func(v save) (Entry, error) {
		data, problem, err := v.read(r.Version)
		if problem != nil {
			return Entry{Value: data, Problem: problem.Error()}, err
		}
		return Entry{Value: data}, err
	})
	if err != nil {
		return entry, err
	}
	if r.Version != 0 && entry.Value == nil {
		return entry, r.About(fmt.Errorf("%w: %d", sessions.ErrNoVersion, r.Version))
	}
	entry.Session, err = s.session(ctx, r)
	return entry, err
}

// readRow returns a score, or the data of a shared store.
func (s *Service) readRow(ctx context.Context, kind Kind, r Request) ([]byte, error) {
	if r.Version != 0 {
		return nil, errNoHistory
	}
	row, err := s.db.Backend().Read(ctx, kind.space(r.Store).Ref(string(r.Key)))
	if err != nil || !row.Exists() {
		return nil, err
	}
	if kind != Shared {
		return jsontext.AppendNumber(nil, row.Score), nil
	}
	text, err := backend.Unpack(row.Value)
	document, bad := jsontext.Parse(text)
	return jsontext.Append(nil, document.Field("data")), cmp.Or(err, bad)
}

// set returns what was stored.
func (s *Service) set(ctx context.Context, r Request) (json.RawMessage, error) {
	wanted, bad := parseInput(r.Value)
	kind, err := s.anyKind(ctx, r)
	switch err := cmp.Or(bad, err); {
	case err != nil:
		return nil, err
	case wanted.IsNil():
		return nil, errors.New("null is no value; remove the key instead")
	case kind != Saves:
		return s.setScore(ctx, kind, r, wanted)
	}
	var base jsontext.Value
	if r.Base != "" {
		if base, err = jsontext.Parse([]byte(r.Base)); err != nil {
			return nil, fmt.Errorf("the base is not JSON: %w", err)
		}
	}
	return onSave(ctx, s, r, func(v save) (json.RawMessage, error) {
		present, problem, err := v.read(0)
		if err != nil {
			return nil, err
		}
		var before, after jsontext.Value
		change := func(old []byte) (_ []byte, err error) {
			before, _ = jsontext.Parse(old) // a missing key gives nil
			after = wanted
			if r.Base != "" && (present != nil || !base.IsNil()) { // a new key has only the template to conflict with
				after, err = merge(base, wanted, before, r.Force)
			}
			return jsontext.Append(nil, after), err
		}
		if _, err := change(present); err != nil { // first, so that a conflict adds no version
			return nil, err
		}
		if err := s.keepForEdit(v, r, present); err != nil {
			return nil, err
		}
		stored, err := v.update(problem != nil, change)
		if err == nil {
			s.record(r, slog.String("change", describe(before, after)))
		}
		return stored, err
	})
}

func (s *Service) setScore(ctx context.Context, kind Kind, r Request, wanted jsontext.Value) (json.RawMessage, error) {
	store, err := s.scores(ctx, kind, r.Store)
	if err != nil {
		return nil, err
	}
	score, ok := wanted.Number()
	if !ok {
		return nil, fmt.Errorf("%q holds only numbers, not %s", r.Store, wanted.Kind())
	}
	if err := store.Set(ctx, string(r.Key), score); err != nil {
		return nil, err
	}
	s.record(r, slog.Float64("score", score))
	return jsontext.Append(nil, wanted), nil
}

// Removal is the reply to "remove".
type Removal struct {
	Removed bool `json:"removed"` // false if there was nothing
}

func (s *Service) remove(ctx context.Context, r Request) (Removal, error) {
	kind, err := s.anyKind(ctx, r)
	if err != nil {
		return Removal{}, err
	}
	var was []byte
	if kind == Saves {
		was, err = onSave(ctx, s, r, removeSave)
	} else {
		was, err = s.removeScore(ctx, kind, r)
	}
	if err == nil && was != nil {
		old, _ := jsontext.Parse(was)
		s.record(r, slog.String("was", brief(old)))
	}
	return Removal{was != nil}, err
}

func removeSave(v save) (was []byte, err error) {
	if was, err = v.live(); was != nil || err != nil {
		return nil, cmp.Or(err, v.plain.About(v.key, persist.ErrOpen))
	}
	if was, _, err = v.read(0); was == nil || err != nil {
		return nil, err
	}
	if err := v.keep(); err != nil {
		return nil, err
	}
	return was, v.do(func(ctx context.Context, saves sessions.Store) error { return saves.Remove(ctx, v.key) })
}

func (s *Service) removeScore(ctx context.Context, kind Kind, r Request) (was []byte, err error) {
	store, err := s.scores(ctx, kind, r.Store)
	if err != nil {
		return nil, err
	}
	if was, err = s.readRow(ctx, kind, r); err != nil {
		return nil, err
	}
	return was, store.Remove(ctx, string(r.Key))
}
