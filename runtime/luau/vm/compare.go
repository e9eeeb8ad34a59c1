package vm

var nameEq, nameLess, nameLessEqual = NewName("__eq"), NewName("__lt"), NewName("__le")

// sharedMetamethod returns the metamethod that a and b share for an event, or Nil.
func (t *Thread) sharedMetamethod(a, b Value, event Name) Value {
	if handler := t.Metamethod(a, event); !handler.IsNil() && a.tag() == b.tag() && handler == t.Metamethod(b, event) {
		return handler
	}
	return Nil
}

// Equal returns a == b.
func (t *Thread) Equal(a, b Value) bool {
	if a.tag() == tableTag || a.tag() == userdataTag {
		if handler := t.sharedMetamethod(a, b, nameEq); !handler.IsNil() {
			return t.Call1(handler, a, b).Truthy()
		}
	}
	return a == b
}

// Less returns a < b.
func (t *Thread) Less(a, b Value) bool {
	if a.tag() == b.tag() {
		switch x := a.v.(type) {
		case float64:
			return x < b.v.(float64)
		case string:
			return x < b.v.(string)
		}
	}
	handler := t.sharedMetamethod(a, b, nameLess)
	if handler.IsNil() {
		t.Raise(String(t.Where(0) + cannotCompare(a, "<", b)))
	}
	return t.Call1(handler, a, b).Truthy()
}

// lessOrEqual returns a <= b, for operands that are not two numbers or two strings.
func (t *Thread) lessOrEqual(a, b Value) bool {
	if handler := t.sharedMetamethod(a, b, nameLessEqual); !handler.IsNil() {
		return t.Call1(handler, a, b).Truthy()
	}
	handler := t.sharedMetamethod(a, b, nameLess)
	if handler.IsNil() {
		t.Errorf("%s", cannotCompare(a, "<=", b))
	}
	return !t.Call1(handler, b, a).Truthy()
}
