package tree

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// attributes holds an instance's attributes, in no order. Most have a few, for which a map
// would be larger than the instance.
type attributes struct {
	list   []attribute
	byName map[string]int // positions in list, once it has held more than fewAttributes
}

const fewAttributes = 8

type attribute struct {
	name  string
	value Value
}

// index returns the position of an attribute in the list, or -1.
func (a *attributes) index(name string) int {
	if a.byName == nil {
		return slices.IndexFunc(a.list, func(one attribute) bool { return one.name == name })
	}
	if at, ok := a.byName[name]; ok {
		return at
	}
	return -1
}

func (a *attributes) put(name string, v Value) {
	if at := a.index(name); at >= 0 {
		a.list[at].value = v
		return
	}
	a.list = append(a.list, attribute{name, v})
	if a.byName == nil && len(a.list) > fewAttributes {
		a.byName = map[string]int{}
	}
	for at := len(a.byName); a.byName != nil && at < len(a.list); at++ {
		a.byName[a.list[at].name] = at
	}
}

// remove takes out an attribute that is there.
func (a *attributes) remove(name string) {
	at, last := a.index(name), len(a.list)-1
	if a.byName != nil {
		a.byName[a.list[last].name] = at
		delete(a.byName, name)
	}
	a.list[at] = a.list[last]
	a.list = slices.Delete(a.list, last, last+1)
}

// sorted returns the attributes in byte order. The caller must not change them.
func (a *attributes) sorted() []attribute {
	order := func(a, b attribute) int { return strings.Compare(a.name, b.name) }
	if slices.IsSortedFunc(a.list, order) {
		return a.list
	}
	list := slices.Clone(a.list)
	slices.SortFunc(list, order)
	return list
}

func (a *attributes) clone() attributes {
	list := slices.Clone(a.list)
	for at := range list {
		list[at].value = unshared(list[at].value)
	}
	return attributes{list, maps.Clone(a.byName)}
}

// Attribute returns an attribute, or nil.
func (i *Instance) Attribute(name string) Value {
	if at := i.attributes.index(name); at >= 0 {
		return i.attributes.list[at].value
	}
	return nil
}

// AttributeNames lists the attributes in byte order.
func (i *Instance) AttributeNames() (names []string) {
	for _, one := range i.attributes.sorted() {
		names = append(names, one.name)
	}
	return names
}

// CheckAttributeName says why a name cannot be that of an attribute.
func CheckAttributeName(name string) error {
	const longest = 100
	invalid := func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	if name == "" || len(name) > longest || strings.ContainsFunc(name, invalid) {
		return fmt.Errorf("an attribute's name is 1 to %d letters, digits or underscores, got %.120q", longest, name)
	}
	return nil
}

// SetAttribute changes an attribute. Nil removes it.
func (i *Instance) SetAttribute(name string, v Value) error {
	if err := CheckAttributeName(name); err != nil {
		return err
	}
	if err := checkText(v); err != nil {
		return fmt.Errorf("attribute %s: %w", name, err)
	}
	switch {
	case v == i.Attribute(name):
		return nil
	case v == nil:
		i.attributes.remove(name)
	case v.Type() == TypeInstance:
		return fmt.Errorf("attribute %s cannot hold an Instance; an ObjectValue can", name)
	case !v.Finite():
		return fmt.Errorf("attribute %s cannot hold NaN or an infinity", name)
	default:
		i.attributes.put(name, unshared(v))
	}
	i.mark(changedAttributes)
	i.notify(Event{Kind: AttributeChanged, Name: name})
	return nil
}
