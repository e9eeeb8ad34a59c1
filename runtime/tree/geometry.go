package tree

import "math"

// maxExtent bounds coordinates and sizes, so that sums and products of them stay finite.
const maxExtent = 1e12

// A Vec3 is a point or a direction. Y is up.
type Vec3 struct{ X, Y, Z float64 }

func (v Vec3) Add(w Vec3) Vec3      { return Vec3{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }
func (v Vec3) Sub(w Vec3) Vec3      { return Vec3{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }
func (v Vec3) Mul(w Vec3) Vec3      { return Vec3{v.X * w.X, v.Y * w.Y, v.Z * w.Z} }
func (v Vec3) Div(w Vec3) Vec3      { return Vec3{v.X / w.X, v.Y / w.Y, v.Z / w.Z} }
func (v Vec3) Scale(n float64) Vec3 { return Vec3{v.X * n, v.Y * n, v.Z * n} }
func (v Vec3) Neg() Vec3            { return Vec3{}.Sub(v) }
func (v Vec3) Dot(w Vec3) float64   { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }
func (v Vec3) Magnitude() float64   { return math.Sqrt(v.Dot(v)) }

func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{v.Y*w.Z - v.Z*w.Y, v.Z*w.X - v.X*w.Z, v.X*w.Y - v.Y*w.X}
}

// Lerp returns the point a fraction t of the way to w.
func (v Vec3) Lerp(w Vec3, t float64) Vec3 { return v.Add(w.Sub(v).Scale(t)) }

// Unit returns v with length 1. The zero vector stays zero, so that a direction
// from a client never turns into NaN.
func (v Vec3) Unit() Vec3 {
	length := v.Magnitude()
	if length == 0 {
		return Vec3{}
	}
	return v.Div(Vec3{length, length, length})
}

func (v Vec3) abs() Vec3        { return Vec3{math.Abs(v.X), math.Abs(v.Y), math.Abs(v.Z)} }
func (v Vec3) largest() float64 { return max(v.X, v.Y, v.Z) }

func (v Vec3) clamp(low, high float64) Vec3 {
	return Vec3{clamp(v.X, low, high), clamp(v.Y, low, high), clamp(v.Z, low, high)}
}

// A Quat is a rotation, as a quaternion of length 1.
type Quat struct{ X, Y, Z, W float64 }

func (q Quat) axis() Vec3 { return Vec3{q.X, q.Y, q.Z} }

func quat(axis Vec3, w float64) Quat { return Quat{axis.X, axis.Y, axis.Z, w} }

func axisAngle(axis Vec3, radians float64) Quat {
	sin, cos := math.Sincos(radians / 2)
	return quat(axis.Scale(sin), cos)
}

func (q Quat) unit() Quat {
	length := math.Sqrt(q.axis().Dot(q.axis()) + q.W*q.W)
	return Quat{q.X / length, q.Y / length, q.Z / length, q.W / length}
}

func (q Quat) mul(r Quat) Quat {
	a, b := q.axis(), r.axis()
	return quat(b.Scale(q.W).Add(a.Scale(r.W)).Add(a.Cross(b)), q.W*r.W-a.Dot(b))
}

// Rotate turns a vector.
func (q Quat) Rotate(v Vec3) Vec3 {
	twice := q.axis().Cross(v).Scale(2)
	return v.Add(twice.Scale(q.W)).Add(q.axis().Cross(twice))
}

// A CFrame is a position and a rotation. Unrotated, it looks along -Z.
type CFrame struct {
	Position Vec3
	Rotation Quat
}

// Identity is the CFrame that moves and turns nothing.
var Identity = At(Vec3{})

// At returns the unrotated CFrame at a position.
func At(position Vec3) CFrame { return CFrame{position, Quat{W: 1}} }

// Angles returns a rotation about Z, then Y, then X, in radians.
func Angles(x, y, z float64) CFrame {
	return CFrame{Rotation: axisAngle(Vec3{X: 1}, x).mul(axisAngle(Vec3{Y: 1}, y)).mul(axisAngle(Vec3{Z: 1}, z))}
}

// LookAt returns the upright CFrame at from that faces target.
func LookAt(from, target Vec3) CFrame {
	back := from.Sub(target)
	yaw := math.Atan2(back.X, back.Z)
	pitch := math.Atan2(target.Y-from.Y, math.Hypot(back.X, back.Z))
	return CFrame{from, axisAngle(Vec3{Y: 1}, yaw).mul(axisAngle(Vec3{X: 1}, pitch))}
}

// Mul returns other, which is relative to c, in c's own space.
func (c CFrame) Mul(other CFrame) CFrame {
	return CFrame{c.Apply(other.Position), c.Rotation.mul(other.Rotation)}
}

// Apply returns a point that is relative to c in c's own space.
func (c CFrame) Apply(point Vec3) Vec3 { return c.Position.Add(c.Rotation.Rotate(point)) }

// Inverse returns the CFrame that undoes c.
func (c CFrame) Inverse() CFrame {
	back := quat(c.Rotation.axis().Neg(), c.Rotation.W)
	return CFrame{back.Rotate(c.Position.Neg()), back}
}

func (c CFrame) Right() Vec3 { return c.Rotation.Rotate(Vec3{X: 1}) }
func (c CFrame) Up() Vec3    { return c.Rotation.Rotate(Vec3{Y: 1}) }
func (c CFrame) Look() Vec3  { return c.Rotation.Rotate(Vec3{Z: -1}) }

// A box is the space that a part fills.
type box struct {
	center Vec3
	half   Vec3    // half of the size along each of axes
	axes   [3]Vec3 // the part's own directions
	reach  Vec3    // half of the size of the upright box around it
}

func newBox(at CFrame, size Vec3) box {
	b := box{center: at.Position, half: size.Scale(0.5), axes: [3]Vec3{at.Right(), at.Up(), at.Look()}}
	b.reach = Vec3{b.radius(Vec3{X: 1}), b.radius(Vec3{Y: 1}), b.radius(Vec3{Z: 1})}
	return b
}

// radius returns how far the box reaches from its center along a direction.
func (b *box) radius(along Vec3) float64 {
	return b.half.Dot(Vec3{b.axes[0].Dot(along), b.axes[1].Dot(along), b.axes[2].Dot(along)}.abs())
}

func (b *box) top() float64 { return b.center.Y + b.reach.Y }

// overlaps reports whether the boxes share some volume. Faces that only meet do not count.
func (b *box) overlaps(other *box) bool {
	const slack = 1e-9 // absorbs rounding where faces meet
	apart := other.center.Sub(b.center)
	if apart.abs().Sub(b.reach).Sub(other.reach).largest() >= -slack {
		return false
	}
	separates := func(axis Vec3) bool {
		length := axis.Magnitude()
		return length > 1e-6 && math.Abs(apart.Dot(axis)) >= b.radius(axis)+other.radius(axis)-slack*length
	}
	for n, mine := range b.axes {
		if separates(mine) || separates(other.axes[n]) {
			return false
		}
		for _, theirs := range other.axes {
			if separates(mine.Cross(theirs)) {
				return false
			}
		}
	}
	return true
}
