package sessions

import (
	"context"
	"slices"
	"strings"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/boards"
)

// Erase removes all that is kept about key, in one commit: its value, history, mail
// and purchases, its scores in every window of the boards of the store's rules, and
// the name of the player whose id it is. A session that holds it, on any server,
// ends as Erased.
func (s Store) Erase(ctx context.Context, key string) error { return s.erase(ctx, key, s.windows()) }

// windows returns every window of the boards of the store's rules.
func (s Store) windows() (windows []backend.Space) {
	if s.Rules() != nil {
		for _, board := range s.Rules().Boards {
			windows = append(windows, board.Spaces()...)
		}
	}
	return windows
}

func (s Store) erase(ctx context.Context, key string, windows []backend.Space) error {
	if err := s.Admit(key); err != nil {
		return err
	}
	hold, err := s.db.Lock(ctx, s.Ref(backend.KindSave, key))
	if err != nil {
		return err
	}
	defer hold.Unlock()
	return backend.Retry(hold, func() error {
		writes := []backend.Write{
			remove(s.Ref(backend.KindSave, key)),
			remove(persist.PlayerNames.Ref(key)),
		}
		for _, window := range windows {
			writes = append(writes, remove(window.Ref(key)))
		}
		// Whatever adds a row to the family also changes one of these two.
		for _, head := range []backend.Ref{s.profileRef(key), s.Ref(backend.KindMail, FamilyKey(key))} {
			row, err := s.db.Backend().Read(hold, head)
			if err != nil {
				return err
			}
			writes = append(writes, backend.Write{Ref: head, Op: backend.OpDelete, Expect: row.Rev})
		}
		for _, kind := range []backend.Kind{backend.KindProfile, backend.KindMail, backend.KindVersion} {
			rows, err := s.db.ScanAll(hold, kind.Space(s.Name()), backend.Span{Prefix: FamilyKey(key) + "/", KeysOnly: true})
			if err != nil {
				return err
			}
			for _, row := range rows {
				writes = append(writes, remove(s.Ref(kind, row.Key)))
			}
		}
		return s.commitAndNotify(hold, key, writes, backend.OpDelete, requestErased)
	})
}

// links has a row for each leaderboard that a store's rules have ever named, for
// tools that have no script to ask.
var links = backend.KindSystem.Space("links")

func (s Store) linkPrefix() string { return FamilyKey(s.Name()) + "/" }

// Link notes, in the background, that the store's saves put scores on these boards.
func (s Store) Link(boards []persist.Board) {
	if len(boards) == 0 {
		return
	}
	s.db.Go(func(ctx context.Context) {
		// A script that ends at once may still have saved, so Close waits for this.
		if err := s.link(context.WithoutCancel(ctx), boards); err != nil {
			s.db.Log().Warn("a store's leaderboards were not noted, so `moudserver data erase` may miss them until the scripts next start",
				"store", s.Name(), "error", err)
		}
	})
}

func (s Store) link(ctx context.Context, boards []persist.Board) error {
	known, err := s.linked(ctx)
	var writes []backend.Write
	for _, board := range boards {
		if !slices.Contains(known, board.Name()) {
			writes = append(writes, backend.Write{Ref: links.Ref(s.linkPrefix() + board.Name()), Expect: backend.AnyRev, Value: []byte("true")})
		}
	}
	if err == nil && len(writes) > 0 {
		_, err = s.db.Backend().Commit(ctx, writes)
	}
	return err
}

// linked returns the names of the boards that Link has noted.
func (s Store) linked(ctx context.Context) (names []string, _ error) {
	rows, err := s.db.ScanAll(ctx, links, backend.Span{Prefix: s.linkPrefix(), KeysOnly: true})
	for _, row := range rows {
		names = append(names, strings.TrimPrefix(row.Key, s.linkPrefix()))
	}
	return names, err
}

// EraseLinked is Erase for a tool. It also removes the key from the boards that Link
// has noted, and returns the names of all the boards that it looked on, in byte order.
func (s Store) EraseLinked(ctx context.Context, key string) ([]string, error) {
	names, err := s.linked(ctx)
	if err != nil {
		return nil, err
	}
	if s.Rules() != nil {
		for _, board := range s.Rules().Boards {
			names = append(names, board.Name())
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)

	stored, err := s.db.Backend().Spaces(ctx, backend.KindBoard)
	if err != nil {
		return nil, err
	}
	windows := s.windows()
	for _, name := range stored {
		window := backend.KindBoard.Space(name)
		if board, _, ok := boards.SplitSpace(name); ok && slices.Contains(names, board) && !slices.Contains(windows, window) {
			windows = append(windows, window)
		}
	}
	return names, s.erase(ctx, key, windows)
}
