package lib

import (
	"maps"
	"math"
	"sync"
	"weak"

	"moudserver/runtime/luau/vm"
)

type vector [3]float32

// A vectorBox is the one script value of its vector. Luau's vectors are values, not objects:
// equal ones are the same table key. Userdata are keys by identity, so equal vectors share one.
type vectorBox struct {
	vector
	value vm.Value
}

var vectorClass = vm.NewClass[*vectorBox]("vector").Primitive()

// liveVectors finds a vector's box, by its bits, for as long as any script holds it.
var liveVectors = struct {
	sync.Mutex
	boxes   map[[3]uint32]weak.Pointer[vectorBox]
	sweepAt int
}{boxes: map[[3]uint32]weak.Pointer[vectorBox]{}}

// newVector returns a value of Luau's vector type. It is safe for concurrent use.
func newVector(x, y, z float32) vm.Value {
	x, y, z = plainZero(x), plainZero(y), plainZero(z)
	key, live := [3]uint32{math.Float32bits(x), math.Float32bits(y), math.Float32bits(z)}, &liveVectors
	live.Lock()
	defer live.Unlock()
	box := live.boxes[key].Value()
	if box == nil {
		if len(live.boxes) >= live.sweepAt {
			maps.DeleteFunc(live.boxes, func(_ [3]uint32, p weak.Pointer[vectorBox]) bool { return p.Value() == nil })
			live.sweepAt = 2*len(live.boxes) + 1024
		}
		box = &vectorBox{vector: vector{x, y, z}}
		box.value = vectorClass.New(box)
		live.boxes[key] = weak.Make(box)
	}
	return box.value
}

// plainZero turns -0 into 0: the two are equal, so they must be one key.
func plainZero(f float32) float32 {
	if f == 0 {
		return 0
	}
	return f
}

// Vector returns the components of v, if it is of Luau's vector type.
func Vector(v vm.Value) ([3]float32, bool) {
	if box, ok := vectorClass.From(v); ok {
		return box.vector, true
	}
	return vector{}, false
}

func checkVector(t *vm.Thread, n int) vector { return vectorClass.Check(t, n).vector }

func returnVector(t *vm.Thread, v vector) int { return t.Return(newVector(v[0], v[1], v[2])) }

func (a vector) each(f func(float32) float32) vector { return vector{f(a[0]), f(a[1]), f(a[2])} }

func (a vector) with(b vector, f func(x, y float32) float32) vector {
	return vector{f(a[0], b[0]), f(a[1], b[1]), f(a[2], b[2])}
}

func init() {
	arithmetic("add", false, func(a, b float32) float32 { return a + b })
	arithmetic("sub", false, func(a, b float32) float32 { return a - b })
	arithmetic("mul", true, func(a, b float32) float32 { return a * b })
	arithmetic("div", true, func(a, b float32) float32 { return a / b })
	arithmetic("idiv", true, func(a, b float32) float32 { return float32(math.Floor(float64(a) / float64(b))) })
	vectorClass.Meta("__unm", eachComponent(func(f float64) float64 { return -f }))
	vectorClass.Meta("__eq", func(t *vm.Thread) int { return t.Return(vm.Bool(checkVector(t, 1) == checkVector(t, 2))) })
	vectorClass.Meta("__tostring", func(t *vm.Thread) int {
		var out []byte
		for _, f := range checkVector(t, 1) {
			out = vm.AppendNumber(append(out, ", "...), float64(f))
		}
		return t.Return(adopt(out[len(", "):]))
	})
	vectorClass.Fallback(func(t *vm.Thread, box *vectorBox, key vm.Value) (vm.Value, bool) {
		if name, _ := key.Str(); len(name) == 1 && (name[0]|' ')-'x' < 3 {
			return vm.Number(float64(box.vector[(name[0]|' ')-'x'])), true
		}
		return vm.Nil, false
	}, nil)
}

// arithmetic defines an operator on two vectors or, if it scales, on a vector and a number.
func arithmetic(name string, scales bool, f func(a, b float32) float32) {
	event := vm.NewName("__" + name)
	operand := func(v vm.Value) (vector, bool) {
		if n, ok := v.ToNumber(); ok {
			return vector{float32(n), float32(n), float32(n)}, scales
		}
		return Vector(v)
	}
	vectorClass.Meta("__"+name, func(t *vm.Thread) int {
		left, right := t.Arg(1), t.Arg(2)
		a, leftFits := operand(left)
		b, rightFits := operand(right)
		if leftFits && rightFits {
			return returnVector(t, a.with(b, f))
		}
		if handler := t.Metamethod(right, event); !rightFits && !handler.IsNil() {
			return t.Return(t.Call1(handler, left, right))
		}
		t.Errorf("attempt to perform arithmetic (%s) on %s and %s", name, left.TypeName(), right.TypeName())
		return 0
	})
}
