package tree

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// A mirror is a strict client: it fails on any operation that names what it does not hold.
type mirror struct {
	t     *testing.T
	nodes map[ID]*node
}

type node struct {
	id       ID
	class    string
	props    map[string]string
	parent   *node
	children []*node
}

func newMirror(t *testing.T, ops []byte) *mirror {
	m := &mirror{t, map[ID]*node{WorldID: {id: WorldID, class: "Spatial", props: map[string]string{}}}}
	m.apply(ops)
	return m
}

func joined(runs [][]byte) []byte { return bytes.Join(runs, []byte(",")) }

func decode[T any](t *testing.T, text []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(text, &v); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

func (m *mirror) node(id json.RawMessage) *node {
	n := m.nodes[decode[ID](m.t, id)]
	if n == nil {
		m.t.Fatalf("the client does not hold %s", id)
	}
	return n
}

func (m *mirror) apply(ops []byte) {
	for _, op := range decode[[][]json.RawMessage](m.t, fmt.Appendf(nil, "[%s]", ops)) {
		switch decode[string](m.t, op[0]) {
		case "add":
			n := &node{id: decode[ID](m.t, op[1]), class: decode[string](m.t, op[3]), props: map[string]string{}}
			if m.nodes[n.id] != nil {
				m.t.Fatalf("%d is added twice", n.id)
			}
			m.nodes[n.id] = n
			m.attach(n, m.node(op[2]))
			m.set(n, op[4])
		case "set":
			m.set(m.node(op[1]), op[2])
		case "move":
			m.attach(m.node(op[1]), m.node(op[2]))
		case "del":
			n := m.node(op[1])
			m.attach(n, nil)
			m.forget(n)
		}
	}
}

func (m *mirror) set(n *node, props []byte) {
	for name, v := range decode[map[string]json.RawMessage](m.t, props) {
		n.props[name] = string(v)
	}
}

func (m *mirror) attach(n, parent *node) {
	for above := parent; above != nil; above = above.parent {
		if above == n {
			m.t.Fatalf("moving %d makes a cycle", n.id)
		}
	}
	if n.parent != nil {
		n.parent.children = slices.DeleteFunc(n.parent.children, func(c *node) bool { return c == n })
	}
	if n.parent = parent; parent != nil {
		parent.children = append(parent.children, n)
	}
}

func (m *mirror) forget(n *node) {
	delete(m.nodes, n.id)
	for _, child := range n.children {
		m.forget(child)
	}
}

// sees is the rule for visibility, worked out from the ancestors alone.
func sees(viewer *Audience, i *Instance) bool {
	for ; i != nil && i.class.Name != "ServerStorage"; i = i.parent {
		if i == viewer.gui || i == i.tree.world {
			return true
		}
	}
	return false
}

// check compares a client's node with the instance that it stands for.
func (m *mirror) check(n *node, i *Instance, viewer *Audience) {
	if n.id != i.ID() || n.class != i.class.Name {
		m.t.Fatalf("the client has %s %d for %s %d", n.class, n.id, i.FullName(), i.ID())
	}
	usual := map[string]string{"name": `"` + n.class + `"`, "attributes": "{}", "tags": "[]"}
	if n.id == WorldID {
		usual["name"] = `"World"`
	}
	byName := map[string]Value{}
	for _, name := range i.AttributeNames() {
		byName[name] = i.Attribute(name)
	}
	attributes, _ := json.Marshal(byName)
	tags, _ := json.Marshal(append([]string{}, i.tags...))
	want := map[string]string{"name": `"` + i.name + `"`, "attributes": string(attributes), "tags": string(tags)}
	if p := i.class.Property("value"); p != nil {
		usual["value"], want["value"] = string(AppendJSON(nil, p.Default, nil)), string(AppendJSON(nil, i.Get(p), viewer))
		if target := i.referent(); target != nil && (!sees(viewer, target) || target.Audience().Private() && !i.Audience().Private()) {
			want["value"] = "null"
		}
	}
	if i.IsA(Spatial) {
		usual["cframe"], want["cframe"] = string(AppendJSON(nil, Identity, nil)), string(AppendJSON(nil, i.cframe(), nil))
	}
	maps.Copy(usual, n.props)
	if !reflect.DeepEqual(usual, want) {
		m.t.Fatalf("%s: the client has %v, want %v", i.FullName(), usual, want)
	}

	shown := slices.DeleteFunc(slices.Collect(i.Children()), func(c *Instance) bool { return !sees(viewer, c) })
	children := slices.Clone(n.children)
	if at := slices.IndexFunc(children, func(c *node) bool { return c.class == "PlayerGui" }); at >= 0 {
		m.check(children[at], viewer.gui, viewer)
		children = slices.Delete(children, at, at+1)
	}
	if len(children) != len(shown) {
		m.t.Fatalf("%s: the client has %d children, want %d", i.FullName(), len(children), len(shown))
	}
	for at, child := range children {
		m.check(child, shown[at], viewer)
	}
}

// mutator changes the tree while it is notified of changes.
type mutator struct{ act func() }

func (m mutator) Notify(Event) { m.act() }

func TestClientsFollowRandomChanges(t *testing.T) {
	kinds := []string{"Folder", "Folder", "Part", "NumberValue", "ObjectValue", "ObjectValue", "ServerStorage", "ReplicatedStorage"}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		tr := New(0)
		viewers := []*Audience{tr.NewAudience(), tr.NewAudience()}
		mirrors := []*mirror{newMirror(t, nil), newMirror(t, nil)}
		all := []*Instance{tr.world, viewers[0].gui, viewers[1].gui}
		pick := func() *Instance {
			all = slices.DeleteFunc(all, (*Instance).Destroyed)
			return all[random.IntN(len(all))]
		}
		word := func() string { return string(rune('a' + random.IntN(3))) }

		var mentioned []ID
		deliver := func() {
			everyone, private := tr.Flush()
			for n, m := range mirrors {
				m.apply(joined(everyone))
				for _, patch := range private {
					if patch.Audience == viewers[n] {
						m.apply(joined(patch.Runs))
					}
				}
				m.check(m.nodes[WorldID], tr.world, viewers[n])
			}
			for _, id := range mentioned {
				if mirrors[0].nodes[id] == nil && mirrors[1].nodes[id] == nil {
					t.Fatalf("a message names %d, which no client holds", id)
				}
			}
			mentioned = nil
		}
		tr.OnRetire = deliver

		var change func()
		nested := 0
		meddle := mutator{func() {
			if nested < 2 && random.IntN(6) == 0 {
				nested++
				change()
				nested--
			}
		}}
		change = func() {
			i := pick()
			switch random.IntN(14) {
			case 0, 1, 2, 3:
				if child, err := i.Add(ClassNamed(kinds[random.IntN(len(kinds))])); err == nil {
					child.Watcher = meddle
					all = append(all, child)
				}
			case 4, 5, 6:
				_ = i.SetParent(pick())
			case 7:
				_ = i.Destroy()
			case 8:
				if len(all) < 60 {
					if c, err := i.Clone(pick()); err == nil {
						all = slices.AppendSeq(all, c.subtree())
					}
				}
			case 9:
				i.Set(PropName, String(word()))
				_ = i.SetAttribute(word(), []Value{nil, Number(1), String("x")}[random.IntN(3)])
			case 10:
				i.AddTag(word())
				i.RemoveTag(word())
			case 11:
				if i.Mention(); i.ID() != 0 {
					mentioned = append(mentioned, i.ID())
				}
			default:
				switch i.class.Name {
				case "ObjectValue":
					i.Set(i.class.reference, pick())
				case "NumberValue":
					i.Set(i.class.Property("value"), Number(random.IntN(2)))
				case "Part":
					i.Set(PropPosition, Vec3{X: float64(random.IntN(3))})
				}
			}
		}

		for range 25 {
			for range random.IntN(14) {
				change()
			}
			deliver()
			late := newMirror(t, tr.Snapshot())
			late.check(late.nodes[WorldID], tr.world, &Audience{})

			for _, i := range all {
				if !i.Destroyed() {
					checkIndexes(t, i, word())
				}
			}
		}
	}
}

func checkIndexes(t *testing.T, i *Instance, word string) {
	var first *Instance
	for child := range i.Children() {
		if first == nil && child.name == word {
			first = child
		}
	}
	if i.Find(word) != first {
		t.Fatalf("%s finds the wrong %q", i.FullName(), word)
	}
	if slices.Contains(i.tree.Tagged(word), i) != slices.Contains(i.tags, word) {
		t.Fatalf("the index of tag %q is wrong about %s", word, i.FullName())
	}
}

func add(t testing.TB, parent *Instance, class string) *Instance {
	t.Helper()
	child, err := parent.Add(ClassNamed(class))
	if err != nil {
		t.Fatal(err)
	}
	return child
}

func TestChangesInOneTickAreCoalesced(t *testing.T) {
	tr := New(0)
	score := add(t, tr.world, "NumberValue")
	stats := tr.Draft(Leaderstats, "Ada")
	_ = stats.SetParent(tr.world)
	flush := func(want string) {
		t.Helper()
		if got, _ := tr.Flush(); string(joined(got)) != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	flush(`["add",2,1,"NumberValue",{}]`)

	for n := range 100 {
		score.Set(score.class.Property("value"), Number(n))
		_ = add(t, tr.world, "Part").Destroy()
	}
	flush(`["set",2,{"value":99}]`)
	flush(``)

	add(t, stats, "BoolValue")
	flush(`["add",103,1,"Leaderstats",{"name":"Ada"}],["add",104,103,"BoolValue",{}]`)
}

func TestAClientFollowsALargeBranch(t *testing.T) {
	tr := New(0)
	folder := add(t, tr.world, "Folder")
	for n := range 5000 {
		add(t, folder, "Part").Set(PropPosition, Vec3{X: float64(n)})
	}
	if !tr.Skip() || tr.Skip() {
		t.Fatal("Skip does not tell whether there were changes")
	}
	m := newMirror(t, tr.Snapshot())
	copied, _ := folder.Clone(folder.first)
	_ = folder.last.Destroy()
	runs, _ := tr.Flush()
	if len(runs) < 2 {
		t.Fatalf("the patch has %d runs", len(runs))
	}
	m.apply(joined(runs))
	m.check(m.nodes[WorldID], tr.world, &Audience{})

	ids := slices.Collect(maps.Keys(m.nodes))
	_ = copied.Destroy()
	_ = folder.last.Destroy()
	runs, _ = tr.Flush()
	m.apply(joined(runs))
	for _, id := range ids {
		if i, err := tr.Lookup(id, nil); err != nil || (i != nil) != (m.nodes[id] != nil) || i != nil && i.ID() != id {
			t.Fatalf("looking up %d gives %p, %v", id, i, err)
		}
	}
}

func TestLookupTellsRacesFromForgeries(t *testing.T) {
	tr := New(40)
	ada, bob := tr.NewAudience(), tr.NewAudience()
	button, gone, hidden := add(t, ada.gui, "TextButton"), add(t, tr.world, "Remote"), add(t, tr.world, "Remote")
	tr.Flush()
	goneID, hiddenID := gone.ID(), hidden.ID()
	_ = gone.Destroy()
	_ = hidden.SetParent(add(t, tr.world, "ServerStorage"))
	unsent := add(t, tr.world, "Remote")

	for name, c := range map[string]struct {
		id     ID
		viewer *Audience
		want   *Instance
		err    error
	}{
		"own gui":         {button.ID(), ada, button, nil},
		"another's gui":   {button.ID(), bob, nil, ErrForged},
		"just destroyed":  {goneID, ada, nil, nil},
		"just hidden":     {hiddenID, ada, nil, nil},
		"before a reload": {17, ada, nil, nil},
		"not yet sent":    {unsent.ID(), ada, nil, ErrForged},
		"never given out": {tr.LastID() + 1, ada, nil, ErrForged},
		"zero":            {0, ada, nil, ErrForged},
	} {
		if got, err := tr.Lookup(c.id, c.viewer); got != c.want || err != c.err {
			t.Errorf("%s: got %p, %v", name, got, err)
		}
	}
}

func TestEveryClassFitsItsChangeBits(t *testing.T) {
	for name, class := range classes {
		if changedSlot<<class.slots == 0 {
			t.Errorf("%s has too many properties", name)
		}
	}
}

func BenchmarkBuildFindDestroy(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				tr := New(0)
				folder := add(b, tr.world, "Folder")
				for n := range count {
					name := fmt.Sprint("part", n)
					part, _ := folder.Add(Part)
					part.Set(PropName, String(name))
					if folder.Find(name) != part {
						b.Fatal("lost a child")
					}
				}
				tr.Flush()
				_ = folder.Destroy()
				tr.Flush()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/instance")
		})
	}
}
