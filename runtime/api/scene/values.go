package scene

import (
	"strings"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/tree"
)

// The value types. They are immutable, and belong to no VM.
var (
	vec3Class   = newValueClass(string(tree.TypeVec3), tree.Vec3.Numbers, "x", "y", "z")
	colorClass  = newValueClass(string(tree.TypeColor), tree.Color.Numbers, "r", "g", "b", "a")
	quatClass   = newValueClass("Quat", func(q tree.Quat) []float64 { return []float64{q.X, q.Y, q.Z, q.W} }, "x", "y", "z", "w")
	udim2Class  = newValueClass(string(tree.TypeUDim2), tree.UDim2.Numbers, "xScale", "xOffset", "yScale", "yOffset")
	cframeClass = newValueClass(string(tree.TypeCFrame), tree.CFrame.Numbers, "x", "y", "z")
)

// newValueClass returns a class that compares by value and prints as its
// numbers, the first of which are its fields.
func newValueClass[T comparable](name string, numbers func(T) []float64, fields ...string) *vm.Class[T] {
	class := vm.NewClass[T](name)
	for at, field := range fields {
		class.Field(field, func(_ *vm.Thread, self T) vm.Value { return vm.Number(numbers(self)[at]) })
	}
	class.Meta("__eq", func(t *vm.Thread) int {
		a, okA := class.From(t.Arg(1))
		b, okB := class.From(t.Arg(2))
		return t.Return(vm.Bool(okA && okB && a == b))
	})
	return class.Meta("__tostring", func(t *vm.Thread) int {
		var texts []string
		for _, n := range numbers(class.Check(t, 1)) {
			texts = append(texts, vm.FormatNumber(n+0)) // adding 0 turns -0 into 0
		}
		return t.Return(vm.String(strings.Join(texts, ", ")))
	})
}

// toTree returns v as the tree holds it, and reports whether it can.
func toTree(t *vm.Thread, v vm.Value) (tree.Value, bool) {
	if n, ok := v.Number(); ok {
		return tree.Number(n), true
	}
	if s, ok := v.Str(); ok {
		return tree.String(s), true
	}
	if b, ok := v.Bool(); ok {
		return tree.Bool(b), true
	}
	if n, ok := instanceClass.From(v); ok {
		n.checkCurrent(t)
		return n.Instance, true
	}
	if vector, ok := vec3Class.From(v); ok {
		return vector, true
	}
	if color, ok := colorClass.From(v); ok {
		return color, true
	}
	if udim, ok := udim2Class.From(v); ok {
		return udim, true
	}
	if frame, ok := cframeClass.From(v); ok {
		return frame, true
	}
	return nil, v.IsNil()
}

func (s *Scene) fromTree(v tree.Value) vm.Value {
	switch v := v.(type) {
	case tree.Number:
		return vm.Number(float64(v))
	case tree.String:
		return vm.String(string(v))
	case tree.Bool:
		return vm.Bool(bool(v))
	case tree.Vec3:
		return vec3Class.New(v)
	case tree.Color:
		return colorClass.New(v)
	case tree.UDim2:
		return udim2Class.New(v)
	case tree.CFrame:
		return cframeClass.New(v)
	case *tree.Instance:
		return s.wrap(v)
	}
	return vm.Nil
}

// constructor returns a global that can be called, and that also has members.
// The script's arguments to call start at 1.
func constructor(name string, call vm.Func, members map[string]vm.Value) vm.Value {
	fn := vm.NewFunc(name, call)
	members["new"] = fn
	class := vm.NewClass[struct{}](name)
	for member, v := range members {
		class.Field(member, func(*vm.Thread, struct{}) vm.Value { return v })
	}
	return class.Meta("__call", func(t *vm.Thread) int { return t.Return(t.Call1(fn, t.Args()[1:]...)) }).New(struct{}{})
}

var (
	colorGlobal = vm.NewFunc("color", func(t *vm.Thread) int {
		return t.Return(colorClass.New(tree.NewColor(t.CheckNumber(1), t.CheckNumber(2), t.CheckNumber(3), t.OptNumber(4, 1))))
	})
	udimGlobal = udim2Func("udim", func(scale, offset float64) tree.UDim2 {
		return tree.UDim2{XScale: scale, XOffset: offset, YScale: scale, YOffset: offset}
	})
	udim2Global = constructor("udim2", func(t *vm.Thread) int {
		return t.Return(udim2Class.New(tree.UDim2{
			XScale: t.OptNumber(1, 0), XOffset: t.OptNumber(2, 0), YScale: t.OptNumber(3, 0), YOffset: t.OptNumber(4, 0),
		}))
	}, map[string]vm.Value{
		"fromScale":  udim2Func("fromScale", func(x, y float64) tree.UDim2 { return tree.UDim2{XScale: x, YScale: y} }),
		"fromOffset": udim2Func("fromOffset", func(x, y float64) tree.UDim2 { return tree.UDim2{XOffset: x, YOffset: y} }),
	})
)

func udim2Func(name string, make func(a, b float64) tree.UDim2) vm.Value {
	return vm.NewFunc(name, func(t *vm.Thread) int {
		return t.Return(udim2Class.New(make(t.OptNumber(1, 0), t.OptNumber(2, 0))))
	})
}

func init() {
	colorClass.Method("lerp", func(t *vm.Thread, c tree.Color) int {
		return t.Return(colorClass.New(c.Lerp(colorClass.Check(t, 2), t.CheckNumber(3))))
	})
	for event, sign := range map[string]float64{"__add": 1, "__sub": -1} {
		udim2Class.Meta(event, func(t *vm.Thread) int {
			return t.Return(udim2Class.New(operand(t, udim2Class, 1, event).Add(operand(t, udim2Class, 2, event), sign)))
		})
	}
}

// operand unwraps one side of an operator, or raises the error that Luau would.
func operand[T any](t *vm.Thread, class *vm.Class[T], side int, event string) T {
	v, ok := class.From(t.Arg(side))
	if !ok {
		t.Errorf("attempt to perform arithmetic (%s) on %s and %s", event[len("__"):], t.Arg(1).TypeName(), t.Arg(2).TypeName())
	}
	return v
}
