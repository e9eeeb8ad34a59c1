package identity

import (
	"context"
	"encoding/json"
	"hash/crc32"
	"strings"
	"unicode"

	"moudserver/internal/jsontext"
	"moudserver/persist"
	"moudserver/persist/backend"
)

// longestName is the most characters in a player's name.
const longestName = 32

// Name returns the name that a player last chose, or else DefaultName.
func Name(ctx context.Context, rows backend.Backend, id string) (string, error) {
	row, err := rows.Read(ctx, persist.PlayerNames.Ref(id))
	if err != nil || !row.Exists() {
		return DefaultName(id), err
	}
	var name string
	err = json.Unmarshal(row.Value, &name)
	return name, err
}

// SetName records the name that a player chose.
func SetName(ctx context.Context, rows backend.Backend, id, name string) error {
	_, err := rows.Commit(ctx, []backend.Write{{
		Ref: persist.PlayerNames.Ref(id), Expect: backend.AnyRev, Value: jsontext.AppendString(nil, name),
	}})
	return err
}

// CleanName returns name as one short line without invisible characters, which
// could disguise it or reorder the text around it. The result may be empty.
func CleanName(name string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsGraphic(r) {
			return r
		}
		return -1
	}, name)
	runes := []rune(strings.Join(strings.Fields(visible), " "))
	return strings.TrimSpace(string(runes[:min(len(runes), longestName)]))
}

// A guest who chooses no name has no row, so these lists must never change.
var (
	adjectives = strings.Fields(`Amber Bold Brave Breezy Bright Calm Clever Cosmic Daring Dizzy Eager Fancy Fuzzy Gentle Giddy Golden
		Happy Jolly Keen Lucky Mellow Merry Misty Nimble Plucky Quiet Rapid Rosy Snowy Sunny Swift Witty`)
	animals = strings.Fields(`Badger Beaver Bison Crane Dingo Falcon Ferret Finch Fox Gecko Heron Ibis Koala Lemur Llama Lynx
		Marten Mole Moose Newt Otter Owl Panda Puffin Quail Raven Robin Seal Tapir Toucan Walrus Wren`)
)

// DefaultName returns the name of a player who has chosen none.
func DefaultName(id string) string {
	sum := crc32.ChecksumIEEE([]byte(id))
	return adjectives[sum%uint32(len(adjectives))] + " " + animals[sum>>16%uint32(len(animals))]
}

// DefaultNames lists every name that DefaultName can return.
func DefaultNames() (names []string) {
	for _, adjective := range adjectives {
		for _, animal := range animals {
			names = append(names, adjective+" "+animal)
		}
	}
	return names
}
