package operator

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"moudserver/internal/jsontext"
)

// ErrStale is returned for an edit of a part that the game has changed since the editor read it.
var ErrStale = errors.New("nothing was saved, because the game has changed the same part")

// A merger applies the difference between base and mine to the present value.
type merger struct {
	force     bool
	conflicts []string
}

func merge(base, mine, present jsontext.Value, force bool) (jsontext.Value, error) {
	m := merger{force: force}
	merged := m.part(nil, base, mine, present)
	if len(m.conflicts) > 0 {
		return merged, fmt.Errorf("%w: %s", ErrStale, summary(m.conflicts))
	}
	return merged, nil
}

func (m *merger) part(path jsontext.Path, base, mine, present jsontext.Value) jsontext.Value {
	switch {
	case jsontext.Equal(base, mine), jsontext.Equal(mine, present):
		return present
	case jsontext.Equal(base, present):
		return mine
	case isMap(base) && isMap(mine) && isMap(present):
		fields := map[string]jsontext.Value{}
		maps.Copy(fields, present.Fields())
		keys := append(base.Keys(), mine.Keys()...)
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			if fields[key] = m.part(path.Field(key), base.Field(key), mine.Field(key), present.Field(key)); fields[key].IsNil() {
				delete(fields, key)
			}
		}
		return jsontext.Map(fields)
	case isList(base) && isList(mine) && isList(present):
		if items, ok := mergeItems(base.Items(), mine.Items(), present.Items()); ok {
			return jsontext.List(items)
		}
	}
	if !m.force {
		m.conflicts = append(m.conflicts, fmt.Sprintf("%s was %s and is now %s", pathName(path), brief(base), brief(present)))
	}
	return mine
}

func isMap(v jsontext.Value) bool  { return v.Kind() == jsontext.KindMap }
func isList(v jsontext.Value) bool { return v.IsTable() && len(v.Fields()) == 0 }

// mergeItems merges an edit that only adds items, which then go last, or only
// removes some. Any other edit of a list depends on positions, which may have moved.
func mergeItems(base, mine, present []jsontext.Value) ([]jsontext.Value, bool) {
	if added, ok := subtract(base, mine); ok {
		return slices.Concat(present, added), true
	}
	removed, ok := subtract(mine, base)
	if !ok {
		return nil, false
	}
	unwanted, left := map[string]int{}, len(removed)
	for _, item := range removed {
		unwanted[item.String()]++
	}
	var kept []jsontext.Value
	for _, item := range present {
		if text := item.String(); unwanted[text] > 0 {
			unwanted[text]--
			left--
		} else {
			kept = append(kept, item)
		}
	}
	return kept, left == 0
}

// subtract returns long without the items of short, and whether short is a subsequence of it.
func subtract(short, long []jsontext.Value) (rest []jsontext.Value, ok bool) {
	for _, item := range long {
		if len(short) > 0 && jsontext.Equal(short[0], item) {
			short = short[1:]
		} else {
			rest = append(rest, item)
		}
	}
	return rest, len(short) == 0
}

// describe says in a line what a change did.
func describe(before, after jsontext.Value) string {
	var changes []string
	for _, d := range jsontext.Diff(before, after) {
		changes = append(changes, fmt.Sprintf("%s: %s -> %s", pathName(d.Path), brief(d.Old), brief(d.New)))
	}
	return summary(changes)
}

func summary(parts []string) string {
	const most = 8
	if len(parts) > most {
		parts = append(parts[:most], fmt.Sprintf("and %d more", len(parts)-most))
	}
	return strings.Join(parts, "; ")
}

func pathName(path jsontext.Path) string {
	if len(path) == 0 {
		return "the value"
	}
	return path.String()
}

func brief(v jsontext.Value) string {
	const most = 80
	text := v.String()
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "..."
	}
	return text
}

// parseInput reads JSON that a person wrote. It refuses a whole number that would
// be rounded, which is usually an id.
func parseInput(text Text) (jsontext.Value, error) {
	parsed, err := jsontext.Parse([]byte(text))
	if err != nil {
		return parsed, fmt.Errorf("the value is not JSON, in which text takes double quotes: %w", err)
	}
	tokens := json.NewDecoder(strings.NewReader(strings.TrimPrefix(string(text), "\ufeff")))
	tokens.UseNumber()
	for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
		if number, _ := token.(json.Number); rounded(number) {
			return parsed, fmt.Errorf("%s has more digits than a number can keep; write it as a string", number)
		}
	}
	return parsed, nil
}

func rounded(number json.Number) bool {
	const safeDigits = 15
	if len(number) <= safeDigits {
		return false
	}
	exact, whole := new(big.Int).SetString(string(number), 10)
	if !whole {
		return false
	}
	near, accuracy := exact.Float64()
	return accuracy != big.Exact && string(jsontext.AppendNumber(nil, near)) != string(number)
}
