package place

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

// MainPlace is the place that runs the world's own entry script.
const MainPlace = "main"

// A Place is one entry of the [places] table: a table, or just its entry script.
type Place struct {
	Entry      string `toml:"entry"`      // server/NAME.luau by default
	MaxPlayers int    `toml:"maxPlayers"` // the world's by default
}

// UnmarshalText reads the short form of a place.
func (p *Place) UnmarshalText(entry []byte) error {
	p.Entry = string(entry)
	return nil
}

// placesHint ends an error about key with how to write a place, if the key is in one.
func placesHint(key []string) string {
	if len(key) == 0 || key[0] != "places" {
		return ""
	}
	return "; a place is a table [places.NAME], with the optional keys entry and maxPlayers"
}

func validPlaceName(name string) bool {
	invalid := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	length := utf8.RuneCountInString(name)
	return length >= 1 && length <= 60 && !strings.ContainsFunc(name, invalid)
}

// readPlaces checks the places, and notes the order in which text lists them.
func (c *Config) readPlaces(text []byte) error {
	for name, p := range c.Places {
		if !validPlaceName(name) {
			return fmt.Errorf("the name of place %q must be 1 to 60 letters, digits, _ or -", name)
		}
		if p.MaxPlayers < 0 || p.MaxPlayers > 1e6 {
			return fmt.Errorf("places.%s.maxPlayers must be from 1 to 1000000, not %d", name, p.MaxPlayers)
		}
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			c.recordPlace(table, node)
		} else {
			table = c.recordPlace(nil, node)
		}
	}
	return nil
}

// recordPlace adds to placeOrder the places that a node inside table names, and returns its full key.
func (c *Config) recordPlace(table []string, node *unstable.Node) []string {
	key := slices.Clone(table)
	for parts := node.Key(); parts.Next(); {
		key = append(key, string(parts.Node().Data))
	}
	switch {
	case !strings.EqualFold(key[0], "places"):
	case len(key) > 1 && !slices.Contains(c.placeOrder, key[1]):
		c.placeOrder = append(c.placeOrder, key[1])
	case len(key) == 1 && node.Kind == unstable.KeyValue:
		for inline := node.Value().Children(); inline.Next(); {
			c.recordPlace(key, inline.Node())
		}
	}
	return key
}

// Places returns the names of the world's places. Players start in the first.
// That is MainPlace, unless the world has no entry of its own or a listed place runs it.
func (f Folder) Places(c *Config) []string {
	own, err := f.Startup(c)
	taken := slices.ContainsFunc(c.placeOrder, func(name string) bool {
		scripts, _ := f.Startup(c.forPlace(name))
		return name == MainPlace || len(scripts) > 0 && len(own) > 0 && scripts[0] == own[0]
	})
	if len(c.placeOrder) > 0 && (err != nil || taken) {
		return c.placeOrder
	}
	return append([]string{MainPlace}, c.placeOrder...)
}

// Enter returns the settings of one place, or of the first if name is empty.
func (f Folder) Enter(c *Config, name string) (*Config, error) {
	names := f.Places(c)
	name = cmp.Or(name, names[0])
	if !slices.Contains(names, name) {
		return nil, UnknownPlace(name, names)
	}
	entered := c.forPlace(name)
	entered.Place, entered.AllPlaces = name, names
	return entered, nil
}

// UnknownPlace is the error for a name that is not among a world's places.
func UnknownPlace(name string, names []string) error {
	return fmt.Errorf("the world has no place %q, only %s; add it under [places] in %s", name, strings.Join(names, ", "), ConfigFile)
}

// forPlace returns a copy of c with one place's overrides.
func (c *Config) forPlace(name string) *Config {
	at := *c
	if p, listed := c.Places[name]; listed {
		at.MaxPlayers = cmp.Or(p.MaxPlayers, c.MaxPlayers)
		if p.Entry != "" || name != MainPlace {
			at.Entry.Server = cmp.Or(p.Entry, "server/"+name)
		}
	}
	return &at
}
