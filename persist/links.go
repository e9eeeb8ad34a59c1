package persist

import (
	"context"
	"slices"
	"strings"

	"moudserver/persist/backend"
)

// links has a row for each leaderboard that a store's rules have ever named, for
// tools that have no script to ask.
var links = backend.KindSystem.Space("links")

func (s Store) linkPrefix() string { return family(s.name) + "/" }

// Link notes, in the background, that the store's saves put scores on these boards.
func (s Store) Link(boards []*Leaderboard) {
	if len(boards) == 0 {
		return
	}
	s.db.Go(func(ctx context.Context) {
		// A script that ends at once may still have saved, so Close waits for this.
		if err := s.link(context.WithoutCancel(ctx), boards); err != nil {
			s.db.Log().Warn("a store's leaderboards were not noted, so `moudserver data erase` may miss them until the scripts next start",
				"store", s.name, "error", err)
		}
	})
}

func (s Store) link(ctx context.Context, boards []*Leaderboard) error {
	known, err := s.linked(ctx)
	var writes []backend.Write
	for _, board := range boards {
		if !slices.Contains(known, board.name) {
			writes = append(writes, backend.Write{Ref: links.Ref(s.linkPrefix() + board.name), Expect: backend.AnyRev, Value: []byte("true")})
		}
	}
	if err == nil && len(writes) > 0 {
		_, err = s.db.backend.Commit(ctx, writes)
	}
	return err
}

// linked returns the names of the boards that Link has noted.
func (s Store) linked(ctx context.Context) (names []string, _ error) {
	rows, err := s.db.scanAll(ctx, links, backend.Span{Prefix: s.linkPrefix(), KeysOnly: true})
	for _, row := range rows {
		names = append(names, strings.TrimPrefix(row.Key, s.linkPrefix()))
	}
	return names, err
}

// EraseLinked is Erase for a tool. It also removes the key from the boards that Link
// has noted, and returns the names of all the boards that it looked on, in byte order.
func (s Store) EraseLinked(ctx context.Context, key string) ([]string, error) {
	boards, err := s.linked(ctx)
	if err != nil {
		return nil, err
	}
	if s.rules != nil {
		for _, board := range s.rules.Boards {
			boards = append(boards, board.name)
		}
	}
	slices.Sort(boards)
	boards = slices.Compact(boards)

	stored, err := s.db.backend.Spaces(ctx, backend.KindBoard)
	if err != nil {
		return nil, err
	}
	windows := s.windows()
	for _, name := range stored {
		window := backend.KindBoard.Space(name)
		if at, err := AddressOf(window.Ref(key)); err == nil && slices.Contains(boards, at.Store) && !slices.Contains(windows, window) {
			windows = append(windows, window)
		}
	}
	return boards, s.erase(ctx, key, windows)
}
