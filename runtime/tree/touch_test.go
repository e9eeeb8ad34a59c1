package tree

import (
	"math"
	"math/rand/v2"
	"testing"
)

// contacts follows the touches of one part.
type contacts struct {
	t   *testing.T
	now set
	all int
}

func (c *contacts) Notify(e Event) {
	if e.Kind != Touched && e.Kind != TouchEnded {
		return
	}
	if c.now.has(e.Subject) == (e.Kind == Touched) {
		c.t.Fatalf("event %d came twice in a row", e.Kind)
	}
	c.now.put(e.Subject, e.Kind == Touched)
	c.all++
}

func listen(t *testing.T, part *Instance) *contacts {
	c := &contacts{t: t}
	part.Watcher = c
	part.ListenForTouches()
	return c
}

func TestTouchesMatchAllPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	vec := func(scale float64) Vec3 {
		return Vec3{random.Float64(), random.Float64(), random.Float64()}.Scale(scale)
	}
	tr := New(0)
	model, shelf := add(t, tr.world, "Model"), add(t, tr.world, "ReplicatedStorage")
	parents := []*Instance{tr.world, tr.world, model, shelf}
	var parts []*Instance
	heard := map[*Instance]*contacts{}
	for n := range 80 {
		parts = append(parts, add(t, tr.world, "Part"))
		if n%3 == 0 {
			heard[parts[n]] = listen(t, parts[n])
		}
	}
	for range 200 {
		for range 10 {
			part := parts[random.IntN(len(parts))]
			switch random.IntN(8) {
			case 0:
				part.Set(PropSize, vec(math.Pow(4, float64(random.IntN(5)))))
			case 1:
				_ = part.SetParent(parents[random.IntN(len(parents))])
			case 2:
				part.Set(propCanTouch, Bool(random.IntN(4) > 0))
			case 3:
				model.Set(PropPosition, vec(5))
			default:
				turn := vec(6)
				part.Set(PropCFrame, At(vec(40).Sub(vec(40))).Mul(Angles(turn.X, turn.Y, turn.Z)))
			}
		}
		tr.FireTouches()
		if tr.TouchesPending() {
			t.Fatal("touches are still pending after FireTouches")
		}
		able := func(p *Instance) bool { return p.parent != shelf && p.Flag(propCanTouch) }
		for part, c := range heard {
			mine := newBox(part.WorldCFrame(), part.Get(PropSize).(Vec3))
			for _, other := range parts {
				theirs := newBox(other.WorldCFrame(), other.Get(PropSize).(Vec3))
				if want := part != other && able(part) && able(other) && mine.overlaps(&theirs); c.now.has(other) != want {
					t.Fatalf("touching is %v, want %v", !want, want)
				}
			}
		}
	}
	if heard[parts[0]].all == 0 {
		t.Fatal("the test made no touches")
	}
}

func TestRotatedBoxesAreNotTheirBounds(t *testing.T) {
	plank := newBox(Angles(0, math.Pi/4, 0), Vec3{10, 1, 1})
	for at, want := range map[Vec3]bool{{3, 0, -3}: true, {3, 0, 3}: false, {0, 1, 0}: false, {0, 0.99, 0}: true} {
		if cube := newBox(At(at), Vec3{1, 1, 1}); plank.overlaps(&cube) != want {
			t.Errorf("overlap at %v is not %v", at, want)
		}
	}
}

func newBody(t testing.TB, tr *Tree, at Vec3) *Instance {
	body := tr.Draft(Character, "body")
	body.Set(PropPosition, at)
	body.DraftChild(Part, "root").Set(PropSize, BodySize)
	if err := body.SetParent(tr.world); err != nil {
		t.Fatal(err)
	}
	return body
}

func TestWalking(t *testing.T) {
	for name, c := range map[string]struct {
		from, at, size Vec3
		collides       bool
		want           Vec3
		touches        int
	}{
		"drops to the ground":      {Vec3{0, 70, 0}, Vec3{0, 0, 50}, Vec3{1, 1, 1}, true, Vec3{10, 1, 0}, 0},
		"is stopped by a wall":     {Vec3{0, 1, 0}, Vec3{5, 2, 0}, Vec3{0.1, 4, 4}, true, Vec3{4.45, 1, 0}, 1},
		"crosses a thin sensor":    {Vec3{0, 1, 0}, Vec3{5, 2, 0}, Vec3{0.1, 4, 4}, false, Vec3{10, 1, 0}, 2},
		"steps onto a low slab":    {Vec3{0, 1, 0}, Vec3{10, 0.25, 0}, Vec3{4, 0.5, 4}, true, Vec3{10, 1.5, 0}, 1},
		"stays on a high floor":    {Vec3{0, 70, 0}, Vec3{0, 63, 0}, Vec3{99, 2, 99}, true, Vec3{10, 65, 0}, 1},
		"passes under a roof":      {Vec3{0, 1, 0}, Vec3{5, 4, 0}, Vec3{4, 1, 4}, true, Vec3{10, 1, 0}, 0},
		"escapes from inside rock": {Vec3{0, 1, 0}, Vec3{0, 2, 0}, Vec3{4, 4, 4}, true, Vec3{10, 1, 0}, 2},
	} {
		tr := New(0)
		part := add(t, tr.world, "Part")
		part.Set(PropPosition, c.at)
		part.Set(PropSize, c.size)
		part.Set(propCollides, Bool(c.collides))
		heard := listen(t, part)
		body := newBody(t, tr, c.from)
		tr.Walk(body, Vec3{X: 10})
		tr.FireTouches()
		at := body.WorldCFrame()
		if at.Position.Sub(c.want).Magnitude() > skin || heard.all != c.touches || at.Look().X < 0.99 {
			t.Errorf("%s: at %v with %d touch events, want %v with %d", name, at, heard.all, c.want, c.touches)
		}
	}
}

func BenchmarkTickOfWalkers(b *testing.B) {
	tr := New(0)
	for n := range 100_000 {
		part := add(b, tr.world, "Part")
		part.Set(PropPosition, Vec3{float64(n % 316 * 5), 0, float64(n / 316 * 5)})
		part.ListenForTouches()
	}
	var bodies []*Instance
	for n := range 1000 {
		bodies = append(bodies, newBody(b, tr, Vec3{float64(n), 1, float64(n)}))
	}
	tr.FireTouches()
	tr.Flush()
	step := 0.4
	for b.Loop() {
		step = -step
		for _, body := range bodies {
			tr.Walk(body, Vec3{X: step})
		}
		tr.FireTouches()
		tr.Flush()
	}
}

func TestAHeapOfListenersMakesBoundedWork(t *testing.T) {
	tr := New(0)
	heap := add(t, tr.world, "Folder")
	for range 20_000 {
		add(t, heap, "Part").ListenForTouches()
	}
	tr.FireTouches()
	if !tr.AtContactLimit() || tr.space.contacts != MaxContacts {
		t.Fatalf("%d pairs touch, want %d", tr.space.contacts, MaxContacts)
	}
	heap.ClearChildren()
	tr.FireTouches()
	heard := listen(t, add(t, heap, "Part"))
	add(t, heap, "Part")
	if tr.FireTouches(); tr.space.contacts != 1 || heard.all != 1 {
		t.Errorf("once the heap has gone, %d pairs touch and %d were heard, want 1 and 1", tr.space.contacts, heard.all)
	}
}
