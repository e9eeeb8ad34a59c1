package shared

import (
	"fmt"
	"slices"

	"moudserver/internal/jsontext"
	"moudserver/persist/schema"
)

// An Op is a named operation made of others.
type Op struct {
	Args  []*schema.Schema // if not nil, the arguments must fit these
	Names []string         // of the arguments, for errors
	Run   func(tx *Tx, args []jsontext.Value) error
}

// builtins are the names of a Tx's own operations.
var builtins = []string{"set", "update", "clear", "merge", "increment", "decrement", "append", "insert", "remove"}

// Register makes an operation known to every store of the hub.
func (h *Hub) Register(name string, op *Op) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ops[name] != nil || slices.Contains(builtins, name) {
		return fmt.Errorf("there is already an operation named %q", name)
	}
	h.ops[name] = op
	return nil
}

func (h *Hub) op(name string) *Op {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.ops[name]
}

// Op runs a registered operation.
func (tx *Tx) Op(name string, args []jsontext.Value) {
	op, allowed := tx.store.hub.op(name), tx.store.config.Ops
	switch {
	case op == nil:
		tx.Fail(Errorf(UnknownOp, "there is no operation named %q", name))
	case allowed != nil && !slices.Contains(allowed, name):
		tx.Fail(Errorf(UnknownOp, "the operation %q is not in the ops of the shared store %q", name, tx.store.config.Name))
	default:
		tx.Fail(op.check(name, args))
	}
	if tx.begin(name, nil) {
		tx.Fail(op.Run(tx, args))
	}
}

func (op *Op) check(name string, args []jsontext.Value) error {
	if op.Args != nil && len(args) > len(op.Args) {
		return Errorf(InvalidArgs, "%s takes %d arguments, not %d", name, len(op.Args), len(args))
	}
	for i, arg := range op.Args {
		var given jsontext.Value
		if i < len(args) {
			given = args[i]
		}
		if err := arg.Check(given); err != nil {
			which := fmt.Sprint(i + 1)
			if i < len(op.Names) {
				which = op.Names[i]
			}
			return Errorf(InvalidArgs, "argument %s of %s: %v", which, name, err)
		}
	}
	return nil
}
