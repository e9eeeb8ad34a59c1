package vm

import (
	"slices"

	"moudserver/runtime/luau/compile"
)

// compiled returns the function that c was made from, which load keeps as the last constant.
func (c *luaClosure) compiled() *compile.Function {
	constants := c.prototype.constants
	return constants[len(constants)-1].v.(*compile.Function)
}

func (t *Thread) closureAt(ci *callInfo) *luaClosure {
	return pointee[luaClosure](t.stack[ci.function])
}

// A sharedVariable is an upvalue that stands for a stack slot until its scope ends.
type sharedVariable struct {
	upValue
	slot stackLocation
}

func (u *upValue) value() Value {
	if u.home.tag() == locationTag {
		slot := pointee[stackLocation](u.home)
		return slot.state.stack[slot.index]
	}
	return u.home
}

// closeUpvalues moves the shared variables from stack[level] up off the stack.
func (t *Thread) closeUpvalues(level int) {
	for n := len(t.shared) - 1; n >= 0 && t.shared[n].slot.index >= level; n-- {
		v := t.shared[n]
		v.home, v.slot.state = t.stack[v.slot.index], nil
		t.shared[n], t.shared = nil, t.shared[:n]
	}
}

// share returns the upvalue that stands for stack[index].
func (t *Thread) share(index int) *upValue {
	at := len(t.shared)
	for ; at > 0 && t.shared[at-1].slot.index >= index; at-- {
		if v := t.shared[at-1]; v.slot.index == index {
			return &v.upValue
		}
	}
	v := &sharedVariable{slot: stackLocation{&t.state, index}}
	v.home = tagged(locationTag, &v.slot)
	t.shared = slices.Insert(t.shared, at, v)
	return &v.upValue
}

func newClosure(upvalues int) *luaClosure {
	if upvalues > 4 {
		return &luaClosure{upValues: make([]*upValue, upvalues)}
	}
	c := new(struct {
		luaClosure
		room [4]*upValue
	})
	c.upValues = c.room[:upvalues]
	return &c.luaClosure
}

func helpClosure(t *Thread) int {
	ci, script, i := t.takeInstruction()
	parent := t.closureAt(ci)
	model := pointee[luaClosure](parent.prototype.constants[i.Bx()])
	captures := model.compiled().Captures
	c := newClosure(len(captures))
	c.prototype = model.prototype
	for n, capture := range captures {
		switch capture.Kind {
		case compile.CaptureValue:
			c.upValues[n] = &upValue{script.frame[capture.Index]}
		case compile.CaptureShared:
			c.upValues[n] = t.share(ci.base() + capture.Index)
		case compile.CaptureUpvalue:
			c.upValues[n] = parent.upValues[capture.Index]
		case compile.CaptureSelf:
			c.upValues[n] = &upValue{tagged(closureTag, c)}
		}
	}
	script.frame[i.A()] = tagged(closureTag, c)
	return 0
}

func helpClose(t *Thread) int {
	ci, _, i := t.takeInstruction()
	t.closeUpvalues(ci.base() + i.A())
	return 0
}

func helpReturn(t *Thread) int {
	t.closeUpvalues(t.callInfo.previous.base())
	return len(t.Args())
}
