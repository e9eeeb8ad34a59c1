package shared

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"moudserver/internal/jsontext"
)

// A Derived is a top-level field that is computed from others and never stored.
type Derived struct {
	Name    string
	Deps    []jsontext.Path // may name derived fields that come earlier
	Compute func(state jsontext.Value) (jsontext.Value, error)
}

// derivedAt returns the index in Derived of the field that path is in, or -1.
func (c *Config) derivedAt(path jsontext.Path) int {
	return slices.IndexFunc(c.Derived, func(d Derived) bool { return len(path) > 0 && path[0].Text() == d.Name })
}

func (c *Config) checkDerived() error {
	for i, d := range c.Derived {
		if c.derivedAt(jsontext.Path{{Key: d.Name}}) < i || !c.Template.Field(d.Name).IsNil() {
			return fmt.Errorf("the derived field %q is already in the template, or is derived twice", d.Name)
		}
		for _, dep := range d.Deps {
			if len(dep) == 0 || c.derivedAt(dep) >= i {
				return fmt.Errorf("the derived field %q can depend only on stored fields and on those derived before it", d.Name)
			}
		}
	}
	return nil
}

// stored returns the stored paths on which some paths depend.
func (c *Config) stored(paths []jsontext.Path) []jsontext.Path {
	var found []jsontext.Path
	visited := make([]bool, len(c.Derived))
	for pending := slices.Clone(paths); len(pending) > 0; pending = pending[1:] {
		if i := c.derivedAt(pending[0]); i < 0 {
			found = append(found, pending[0])
		} else if !visited[i] {
			visited[i] = true
			pending = append(pending, c.Derived[i].Deps...)
		}
	}
	return found
}

// A memo keeps the last two results of each derived field of one key: enough
// for the values before and after a change.
type memo struct {
	mu      sync.Mutex
	results map[string][2]*result
}

type result struct {
	deps  []jsontext.Value
	value jsontext.Value
}

func (m *memo) find(name string, deps []jsontext.Value) *result {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.results[name] {
		if r != nil && slices.EqualFunc(r.deps, deps, jsontext.Equal) {
			return r
		}
	}
	return nil
}

func (m *memo) add(name string, r *result) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.results == nil {
		m.results = map[string][2]*result{}
	}
	m.results[name] = [2]*result{r, m.results[name][0]}
}

// A Snapshot is the value of a key at one moment, with its derived fields.
type Snapshot struct {
	Stale bool // a newer value may exist, and could not be read

	store *Store
	memo  *memo
	data  jsontext.Value
}

func (s *Store) snapshot(e *entry, doc *document) Snapshot {
	return Snapshot{store: s, memo: &e.memo, data: doc.data}
}

// At returns the part at path. It fails only if a derived field does.
func (s Snapshot) At(path jsontext.Path) (jsontext.Value, error) {
	derived := s.store.config.Derived
	if len(path) == 0 {
		return s.with(derived)
	}
	i := s.store.config.derivedAt(path)
	if i < 0 {
		return s.data.At(path), nil
	}
	v, err := s.derive(derived[i])
	return v.At(path[1:]), err
}

// with returns the data with some derived fields added.
func (s Snapshot) with(derived []Derived) (jsontext.Value, error) {
	if len(derived) == 0 || s.data.Kind() == jsontext.KindList {
		return s.data, nil
	}
	fields := make(map[string]jsontext.Value, s.data.Len()+len(derived))
	maps.Copy(fields, s.data.Fields())
	for _, d := range derived {
		v, err := s.derive(d)
		if err != nil {
			return jsontext.Value{}, err
		}
		if delete(fields, d.Name); !v.IsNil() {
			fields[d.Name] = v
		}
	}
	return jsontext.Map(fields), nil
}

func (s Snapshot) derive(d Derived) (jsontext.Value, error) {
	config := &s.store.config
	deps := make([]jsontext.Value, len(d.Deps))
	var needed []Derived
	for i, dep := range d.Deps {
		var err error
		if deps[i], err = s.At(dep); err != nil {
			return jsontext.Value{}, err
		}
		if index := config.derivedAt(dep); index >= 0 {
			needed = append(needed, config.Derived[index])
		}
	}
	if r := s.memo.find(d.Name, deps); r != nil {
		return r.value, nil
	}
	state, err := s.with(needed)
	if err != nil {
		return jsontext.Value{}, err
	}
	v, err := d.Compute(state)
	if err != nil {
		return jsontext.Value{}, fmt.Errorf("the derived field %q: %w", d.Name, err)
	}
	s.memo.add(d.Name, &result{deps, v})
	return v, nil
}
