package vm

import (
	"reflect"
	"testing"

	lua "github.com/Shopify/go-lua"
)

// TestLayout follows every mirrored field, and fails if go-lua's differs in name, offset or shape.
func TestLayout(t *testing.T) {
	// Only the heads of these are mirrored, for go-lua never reaches further into one of ours.
	heads := map[string]bool{"table": true, "globalState": true}
	seen := map[reflect.Type]bool{}
	var compare func(path string, ours, theirs reflect.Type)
	compare = func(path string, ours, theirs reflect.Type) {
		switch ours {
		case reflect.TypeFor[Value]():
			ours = reflect.TypeFor[any]()
		case reflect.TypeFor[Table]():
			ours = reflect.TypeFor[tableHead]()
		case reflect.TypeFor[struct{}]():
			return // the element of a slice that stays empty
		}
		if ours.Kind() == reflect.UnsafePointer && theirs.Kind() == reflect.Pointer {
			return
		}
		if ours.Kind() != theirs.Kind() || ours.Size() != theirs.Size() && !heads[theirs.Name()] {
			t.Errorf("%s is %v, but go-lua has %v", path, ours, theirs)
			return
		}
		switch ours.Kind() {
		case reflect.Interface:
			if ours.NumMethod() != theirs.NumMethod() {
				t.Errorf("%s is %v, but go-lua has %v", path, ours, theirs)
			}
		case reflect.Map:
			compare(path+" key", ours.Key(), theirs.Key())
			fallthrough
		case reflect.Pointer, reflect.Slice, reflect.Array:
			compare(path, ours.Elem(), theirs.Elem())
		case reflect.Struct:
			if seen[ours] {
				return
			}
			seen[ours] = true
			for i := range ours.NumField() {
				a, b := ours.Field(i), theirs.Field(i)
				if a.Name != b.Name || a.Offset != b.Offset {
					t.Errorf("%s has %s at %d, but go-lua has %s at %d", path, a.Name, a.Offset, b.Name, b.Offset)
				}
				compare(path+"."+a.Name, a.Type, b.Type)
			}
		}
	}
	compare("State", reflect.TypeFor[state](), reflect.TypeFor[lua.State]())
	for ours, theirs := range map[any]Value{
		new(Table): samples.table, new(luaClosure): samples.closure, new(goFunction): samples.native,
		new(userData): samples.userdata, stackLocation{}: samples.location,
	} {
		compare(reflect.TypeOf(theirs.v).String(), reflect.TypeOf(ours), reflect.TypeOf(theirs.v))
	}
}

// go-lua reads our map[Value]Value as its own map of interfaces, so the two must hash alike.
func TestGoLuaFindsOurKeys(t *testing.T) {
	table, l := newMap(0), lua.NewState()
	keys := []Value{Bool(true), table.Value(), nextFunc}
	for i := range 100 {
		keys = append(keys, Number(float64(i)+0.5), Int(-i), String(FormatNumber(float64(i))))
	}
	for i, key := range keys {
		table.Set(key, Int(i))
	}
	l.PushLightUserData(table.Value().v)
	for i, key := range keys {
		l.RawGetValue(1, key.v)
		if got, ok := l.ToInteger(-1); !ok || got != i {
			t.Errorf("go-lua finds %v, %v under %v, want %d", got, ok, key, i)
		}
		l.Pop(1)
	}
}
