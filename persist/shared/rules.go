package shared

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"moudserver/internal/jsontext"
)

// A Rule keeps some fields right when others change, inside the transaction
// that changed them. A bundle watches the fields that it writes, and a reaction
// watches others.
type Rule struct {
	Name    string
	Watches []jsontext.Path
	Writes  []jsontext.Path // the only parts that Run may change
	Run     func(*Tx) error

	kind string // FromBundle or FromReaction
}

func (r *Rule) String() string { return fmt.Sprintf("the %s %q", r.kind, r.Name) }

// orderRules returns the bundles, and then each reaction after those that write what it watches.
func (c *Config) orderRules() ([]Rule, error) {
	var rules []Rule
	for i, r := range slices.Concat(c.Bundles, c.Reactions) {
		if r.kind = FromReaction; i < len(c.Bundles) {
			r.kind = FromBundle
		}
		var watched []string
		for _, path := range r.Watches {
			watched = append(watched, path.String())
		}
		r.Name = cmp.Or(r.Name, strings.Join(watched, ", "))
		if slices.ContainsFunc(r.Writes, func(path jsontext.Path) bool { return c.derivedAt(path) >= 0 }) {
			return nil, fmt.Errorf("%v writes a derived field", &r)
		}
		rules = append(rules, r)
	}

	reactions := slices.Clone(rules[len(c.Bundles):])
	rules = rules[:len(c.Bundles)]
	visited := make([]bool, len(reactions))
	var visit func(i int, stack []int) error
	visit = func(i int, stack []int) error {
		if start := slices.Index(stack, i); start >= 0 {
			var names []string
			for _, j := range append(stack[start:], i) {
				names = append(names, fmt.Sprintf("%q", reactions[j].Name))
			}
			return fmt.Errorf("reactions follow each other in a cycle: %s", strings.Join(names, " follows "))
		}
		if visited[i] {
			return nil
		}
		watched := c.stored(reactions[i].Watches)
		for j, other := range reactions {
			if overlap(other.Writes, watched) {
				if err := visit(j, append(stack, i)); err != nil {
					return err
				}
			}
		}
		visited[i] = true
		rules = append(rules, reactions[i])
		return nil
	}
	for i := range reactions {
		if err := visit(i, nil); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

// runRules runs each rule whose watched fields have changed since it last ran,
// round after round, until none has.
func (tx *Tx) runRules() {
	rules := tx.store.rules
	seen := slices.Repeat([]Snapshot{tx.before}, len(rules))
	for round, ran := 0, true; ran; round++ {
		ran = false
		for i := range rules {
			rule := &rules[i]
			if !slices.ContainsFunc(rule.Watches, func(path jsontext.Path) bool { return tx.differs(seen[i], tx.after, path) }) {
				continue
			}
			if round == tx.store.config.MaxRounds {
				tx.Fail(Errorf(Raised, "%v was still needed after %d rounds of bundles and reactions", rule, round))
			}
			if tx.err != nil {
				return
			}
			tx.rule = rule
			tx.runStage(rule.kind, rule.Run)
			seen[i], ran = tx.after, true
		}
	}
}
