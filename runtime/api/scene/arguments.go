package scene

import (
	"errors"
	"fmt"
	"math"

	"moudserver/internal/jsontext"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/players"
	"moudserver/runtime/tree"
	"moudserver/runtime/wire"
)

const (
	maxArguments = 100     // in a message from a client
	maxMessage   = 1 << 20 // bytes of arguments to a client
)

// EncodeArguments returns values as the JSON array that travels to or from a
// player's client, or raises.
func EncodeArguments(t *vm.Thread, p *players.Player, values []vm.Value) []byte {
	e := encoder{viewer: p.Audience()}
	e.encode(t, values)
	return e.text
}

// DecodeArguments appends to list the items of such an array.
func (s *Scene) DecodeArguments(list []vm.Value, p *players.Player, text []byte) ([]vm.Value, error) {
	d := decoder{Scanner: jsontext.NewScanner(text), scene: s, viewer: p.Audience()}
	return d.arguments(list)
}

// An encoder writes script values for one viewer. Unlike stored values they may hold
// instances and vectors, and their keys stay in the order of pairs.
type encoder struct {
	viewer *tree.Audience
	text   []byte
	// answering is the RemoteFunction that returned the values, if any. Errors name it, since they have no script line.
	answering *node

	unsent  bool             // the text names an instance that clients get only with the next patch
	private []*tree.Audience // the private audiences of the instances that the text names
}

// encode sets e.text to a JSON array of values, or raises with the path of one
// that cannot be sent.
func (e *encoder) encode(t *vm.Thread, values []vm.Value) {
	e.text = append(make([]byte, 0, 64), '[')
	for at, v := range values {
		if at > 0 {
			e.text = append(e.text, ',')
		}
		if err := e.value(t, v, wire.MaxNesting); err != nil {
			e.fail(t, err.Under(jsontext.Step{Key: fmt.Sprint("value", at+1)}).Error())
		}
	}
	e.text = append(e.text, ']')
}

func (e *encoder) fail(t *vm.Thread, why string) {
	if e.answering != nil {
		why += ", in the answer of " + e.answering.describe()
	}
	t.Errorf("cannot send: %s", why)
}

// value appends v, which may be depth tables deep.
func (e *encoder) value(t *vm.Thread, v vm.Value, depth int) *jsontext.PathError {
	t.Poll()
	if text, _ := v.Str(); len(e.text)+len(text) > maxMessage {
		e.fail(t, fmt.Sprintf("the values take more than %d MiB", maxMessage>>20))
	}
	if table, ok := v.Table(); ok {
		return e.table(t, table, depth)
	}
	plain, ok := toTree(t, v)
	switch {
	case !ok:
		return &jsontext.PathError{Reason: "is a " + v.TypeName()}
	case plain != nil && !plain.Finite():
		return &jsontext.PathError{Reason: "is not finite"}
	}
	if i, ok := plain.(*tree.Instance); ok {
		i.Mention()
		e.unsent = e.unsent || i.Unsent()
		if a := i.Audience(); a.Private() {
			e.private = append(e.private, a)
		}
	}
	e.text = tree.AppendJSON(e.text, plain, e.viewer)
	return nil
}

func (e *encoder) table(t *vm.Thread, table *vm.Table, depth int) *jsontext.PathError {
	if depth == 0 {
		return &jsontext.PathError{Reason: fmt.Sprintf("is more than %d tables deep, or holds itself", wire.MaxNesting)}
	}
	isList := codec.Items(table) != nil
	brackets := "{}"
	if isList {
		brackets = "[]"
	}

	e.text = append(e.text, brackets[0])
	at := 0
	for key, item := range table.All() {
		if at++; at > 1 {
			e.text = append(e.text, ',')
		}
		step := jsontext.Step{Index: at}
		if !isList {
			name, status := codec.KeyName(table, key)
			switch {
			case status == codec.KeyWrongType:
				return &jsontext.PathError{Reason: "has a " + key.TypeName() + " as a key"}
			case status == codec.KeyDuplicate:
				return &jsontext.PathError{Reason: "has " + name + " as a key twice, as a number and as text"}
			case tree.IsTag(name):
				return &jsontext.PathError{Reason: "has the key " + name + ", which the protocol keeps for itself"}
			}
			step, e.text = jsontext.Step{Key: name}, append(jsontext.AppendString(e.text, name), ':')
		}
		if err := e.value(t, item, depth-1); err != nil {
			return err.Under(step)
		}
	}
	e.text = append(e.text, brackets[1])
	return nil
}

// A decoder reads what one viewer sends.
type decoder struct {
	jsontext.Scanner
	scene  *Scene
	viewer *tree.Audience
	err    error
}

// arguments appends the items of a JSON array to list.
func (d *decoder) arguments(list []vm.Value) ([]vm.Value, error) {
	most := len(list) + maxArguments
	for d.Enter(); d.err == nil && d.More(); {
		if len(list) == most {
			return nil, fmt.Errorf("it has more than %d arguments", maxArguments)
		}
		list = append(list, d.value())
	}
	if d.err != nil {
		return nil, d.err
	}
	return list, d.End()
}

func (d *decoder) value() vm.Value {
	switch d.Peek() {
	case jsontext.KindBool:
		return vm.Bool(d.Bool())
	case jsontext.KindNumber:
		return vm.Number(d.Number())
	case jsontext.KindString:
		return vm.String(string(d.Text()))
	case jsontext.KindList:
		list, at := vm.NewTable(0, 0), 0
		for d.Enter(); d.err == nil && d.More(); {
			at++
			list.SetAt(at, d.value())
		}
		return list.Value()
	case jsontext.KindMap:
		return d.object()
	}
	d.Null()
	return vm.Nil
}

func (d *decoder) object() vm.Value {
	table, first := vm.NewTable(0, 0), true
	for d.Enter(); d.err == nil && d.More(); first = false {
		key := string(d.Key())
		if !tree.IsTag(key) {
			table.SetField(key, d.value())
			continue
		}
		typed, err := d.tagged(key)
		if err == nil && (!first || d.More()) {
			err = errors.New("it has other keys beside " + key)
		}
		d.err = err
		return typed
	}
	return table.Value()
}

func (d *decoder) tagged(tag string) (vm.Value, error) {
	if tag == tree.InstanceTag && d.Peek() == jsontext.KindNumber {
		if id := d.Number(); id >= 0 && id <= 1<<53 && id == math.Trunc(id) {
			i, err := d.scene.stage.Tree.Lookup(tree.ID(id), d.viewer)
			return d.scene.wrap(i), err
		}
	} else if d.Peek() == jsontext.KindList {
		const longest = 7
		numbers := make([]float64, 0, longest)
		for d.Enter(); d.More() && len(numbers) <= longest; {
			numbers = append(numbers, d.Number())
		}
		if typed := tree.FromTagged(tag, numbers); typed != nil && d.Err() == nil {
			return d.scene.fromTree(typed), nil
		}
	}
	return vm.Nil, errors.New("it has a malformed " + tag)
}

// mismatch says how arguments fail to be what a remote accepts, or returns "".
func mismatch(accepts tree.Accepts, args []vm.Value) string {
	if accepts == nil {
		return ""
	}
	for at := len(accepts); at < len(args); at++ {
		if !args[at].IsNil() {
			return fmt.Sprintf("argument %d is one too many", at+1)
		}
	}
	for at, want := range accepts {
		arg := vm.Nil
		if at < len(args) {
			arg = args[at]
		}
		if !fits(arg, want) {
			return fmt.Sprintf("argument %d must be %s, got %s", at+1, want.Type, arg.TypeName())
		}
	}
	return ""
}

func fits(arg vm.Value, want tree.Parameter) bool {
	switch {
	case want.Type == "any":
		return true
	case arg.IsNil():
		return want.Optional
	case want.Type == "integer":
		n, ok := arg.Number()
		return ok && n == math.Trunc(n) && math.Abs(n) <= 1<<53
	}
	return arg.TypeName() == want.Type
}
