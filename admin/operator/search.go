package operator

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"moudserver/gateway/identity"
	"moudserver/internal/jsontext"
	"moudserver/persist"
	"moudserver/persist/backend"
)

var idPattern = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// idIn returns the player id inside a key, such as "player_" .. id, or "".
func idIn(key string) string { return idPattern.FindString(key) }

// A search collects the players whose name contains some text, or whose id starts with it.
type search struct {
	text  string // lowercase
	limit int
	seen  map[string]bool
	found []Player
}

// offer reports whether there is room for more. An exact name always gets in, and goes first.
func (f *search) offer(p Player) bool {
	name := strings.ToLower(p.Name)
	switch {
	case f.seen[p.ID]:
	case name == f.text:
		f.found, f.seen[p.ID] = slices.Insert(f.found, 0, p), true
		f.found = f.found[:min(len(f.found), f.limit)]
	case len(f.found) < f.limit && (strings.Contains(name, f.text) || strings.HasPrefix(p.ID, f.text)):
		f.found, f.seen[p.ID] = append(f.found, p), true
	}
	return len(f.found) < f.limit
}

// players lists those who are connected or, given some text, finds anyone by it.
func (s *Service) players(ctx context.Context, r Request) ([]Player, error) {
	limit, bad := r.limit(usualRows, mostRows)
	online, err := s.online(ctx)
	if err := cmp.Or(bad, err); err != nil {
		return nil, err
	}
	f := &search{strings.ToLower(strings.TrimSpace(r.Player)), limit, map[string]bool{}, []Player{}}
	for _, p := range online {
		f.offer(p)
	}
	switch id := idIn(f.text); {
	case id != "":
		f.text = id
		f.offer(Player{ID: id, Name: s.ownerName(ctx, id)})
	case f.text != "":
		err = s.searchStored(ctx, f)
	}
	return f.found, err
}

func (s *Service) searchStored(ctx context.Context, f *search) error {
	err := s.db.Visit(ctx, persist.PlayerNames, backend.Span{}, func(row backend.Row) bool {
		stored, _ := jsontext.Parse(row.Value)
		name, _ := stored.Str()
		f.offer(Player{ID: row.Key, Name: name})
		return true
	})
	// A guest who chose no name is known only by the keys of their saves.
	matches := func(name string) bool { return strings.Contains(strings.ToLower(name), f.text) }
	if err != nil || !slices.ContainsFunc(identity.DefaultNames(), matches) {
		return err
	}
	stores, err := s.db.Backend().Spaces(ctx, backend.KindSave)
	for _, store := range stores {
		err = cmp.Or(err, s.db.Visit(ctx, Saves.space(Text(store)), backend.Span{KeysOnly: true}, func(row backend.Row) bool {
			id := idIn(row.Key)
			return id == "" || !matches(identity.DefaultName(id)) || f.offer(Player{ID: id, Name: s.ownerName(ctx, id)})
		}))
	}
	return err
}

// savesOf finds a player's keys: the id itself, and those in the format of a store's first keys.
// Open saves come first, and then those of stores that have had sessions.
func (s *Service) savesOf(ctx context.Context, id string) (saves []SaveName, err error) {
	rows := s.db.Backend()
	for _, kind := range []backend.Kind{backend.KindLease, backend.KindProfile, backend.KindSave} {
		stores, err := rows.Spaces(ctx, kind)
		if err != nil {
			return nil, err
		}
		for _, store := range stores {
			space := backend.Space{Kind: kind, Name: store}
			if kind == backend.KindProfile {
				space.Kind = backend.KindSave
			}
			samples, err := rows.Scan(ctx, space, backend.Span{Limit: 20, KeysOnly: true})
			if err != nil {
				return nil, err
			}
			for _, key := range candidateKeys(id, samples) {
				row, err := rows.Read(ctx, space.Ref(key))
				if err != nil {
					return nil, err
				}
				if name := (SaveName{Text(store), Text(key)}); row.Exists() && !slices.Contains(saves, name) {
					saves = append(saves, name)
				}
			}
		}
	}
	return saves, nil
}

func candidateKeys(id string, samples []backend.Row) []string {
	keys := []string{id}
	for _, sample := range samples {
		if other := idIn(sample.Key); other != "" {
			keys = append(keys, strings.Replace(sample.Key, other, id, 1))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
