package tree

import "math"

// BodySize is the size of a body. Its position is its center.
var BodySize = Vec3{1, 2, 1}

const (
	stepHeight = 1.0 // the tallest ledge that a body walks onto
	stride     = 0.5 // the farthest a body goes between collision checks
)

// Walk moves a body over the ground by a displacement in X and Z, and turns it
// that way. It slides along colliding parts that are too tall to step onto, and
// stands on the highest one beneath it, or at height 0. What it passes on the
// way is reported by the next FireTouches.
func (t *Tree) Walk(body *Instance, by Vec3) {
	strides := math.Ceil(by.Magnitude() / stride)
	facing := LookAt(Vec3{}, by).Rotation
	for range int(strides) {
		if body.Destroyed() { // by a watcher
			return
		}
		t.space.update()
		at := body.WorldCFrame().Position
		at = t.space.slide(at, Vec3{X: by.X / strides})
		at = t.space.slide(at, Vec3{Z: by.Z / strides})
		at.Y = t.space.ground(at) + BodySize.Y/2
		body.Set(PropWorldCFrame, CFrame{at, facing})
	}
}

// slide returns how far a body at from gets along a displacement. A part that it
// is already inside does not block it.
func (s *space) slide(from, by Vec3) Vec3 {
	if by == (Vec3{}) {
		return from
	}
	start := upperBody(from)
	blocked := func(fraction float64) bool {
		moved := start
		moved.center = start.center.Add(by.Scale(fraction))
		for part := range s.scenery.overlapping(&moved) {
			if part.Flag(propCollides) && !part.shape.box.overlaps(&start) {
				return true
			}
		}
		return false
	}
	if !blocked(1) {
		return from.Add(by)
	}
	free := 0.0
	for gap := 0.5; gap*stride > skin/4; gap /= 2 {
		if !blocked(free + gap) {
			free += gap
		}
	}
	return from.Add(by.Scale(free))
}

// upperBody returns the box of a body above the step height, which is what collides.
func upperBody(center Vec3) box {
	return newBox(At(center.Add(Vec3{Y: stepHeight / 2})), BodySize.Sub(Vec3{Y: stepHeight}))
}

// ground returns the height that a body at center comes to stand on.
func (s *space) ground(center Vec3) float64 {
	feet := center.Y - BodySize.Y/2
	highest := feet + stepHeight
	floor := 0.0
	if highest < 0 {
		floor = feet // it was put below the ground, and stays there
	}
	column := newBox(At(Vec3{center.X, (floor + highest) / 2, center.Z}), Vec3{BodySize.X, highest - floor, BodySize.Z})
	for part := range s.scenery.overlapping(&column) {
		if top := part.shape.box.top(); top <= highest+skin && part.Flag(propCollides) {
			floor = max(floor, top)
		}
	}
	return floor
}
