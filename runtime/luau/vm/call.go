package vm

import (
	"fmt"
	"slices"

	lua "github.com/Shopify/go-lua"
)

// An Error is a value that a script raised, and where.
type Error struct {
	Value     Value
	Traceback string // a line for each script frame, innermost first
	// Fatal marks the end of a thread that broke a limit or was closed. Scripts
	// cannot catch it. Go code that gets one should clean up and return, for the
	// thread raises it again as soon as it runs, waits or protects anything.
	Fatal bool
}

// Error returns the message, without the traceback.
func (e *Error) Error() string {
	if table, ok := e.Value.Table(); ok {
		if message, ok := table.Field("message").Str(); ok {
			return message
		}
	}
	return e.Value.String()
}

// Raise raises v as an error. It does not return.
func (t *Thread) Raise(v Value) { panic(&Error{Value: v}) }

// Errorf raises a message, after the file and line of the script that called
// the running Func. It does not return.
func (t *Thread) Errorf(format string, args ...any) {
	level := 1
	if ci := t.frameAt(0); ci != nil && t.isScript(ci) {
		level = 0
	}
	t.Raise(String(t.Where(level) + fmt.Sprintf(format, args...)))
}

// call calls the function at stack[at] with the values above it, and leaves the results in their place.
func (t *Thread) call(at, results int) {
	if t.nestedGoCallCount >= maxCallCount-2 {
		t.Errorf("C stack overflow")
	}
	if fn := t.stack[at]; !fn.IsFunction() && !t.Metamethod(fn, nameCall).IsFunction() {
		t.Raise(String(t.Where(0) + cannotCall(fn)))
	}
	t.lua().Call(t.top-at-1, results)
}

// Call calls fn and returns its results. Errors pass through.
func (t *Thread) Call(fn Value, args ...Value) []Value {
	at := t.top
	t.Return(fn)
	t.Return(args...)
	t.call(at, lua.MultipleReturns)
	results := copyOf(t.stack[at:t.top])
	t.top = at
	return results
}

// Call1 is Call for the first result alone. It does not allocate.
func (t *Thread) Call1(fn Value, args ...Value) Value {
	at := t.top
	t.Return(fn)
	t.Return(args...)
	t.call(at, 1)
	t.top = at
	return t.stack[at]
}

func copyOf(values []Value) []Value {
	if len(values) == 0 {
		return nil
	}
	return slices.Clone(values)
}

// PCall is Call under Protect.
func (t *Thread) PCall(fn Value, args ...Value) (results []Value, err *Error) {
	err = t.Protect(func() { results = t.Call(fn, args...) })
	return results, err
}

// Protect runs f and returns the error that it raises, if any. A Go panic in f becomes an error too.
func (t *Thread) Protect(f func()) *Error {
	if t.vm.Running() != t {
		defer t.vm.leave(t.vm.enter(t))
	}
	if l := &t.vm.limiter; l.paused {
		l.pause(false)
		defer l.pause(true)
	}
	return t.protect(t.top, f, t.addTraceback)
}

// maxTracedDepth is the most nested Go calls under which Protect gives a full traceback.
// Deeper ones get only the innermost frames, or an error at each level would take quadratic time.
const maxTracedDepth = 100

func (t *Thread) addTraceback(err *Error) {
	switch {
	case err.Traceback != "":
	case t.nestedGoCallCount-baseCallCount > maxTracedDepth:
		err.Traceback = t.listFrames(t.scriptFrames(0, tracebackEnds)) + "...\n"
	default:
		err.Traceback = t.Traceback()
	}
}

// protect runs f. If f raises, it calls inspect while the frames that raised
// are still there, and then cuts the stack back to top.
func (t *Thread) protect(top int, f func(), inspect func(*Error)) *Error {
	t.raiseIfStopped()
	ci, nested, noYield := t.callInfo, t.nestedGoCallCount, t.noYield
	err := t.catch(f)
	if err == nil {
		return nil
	}
	t.nestedGoCallCount, t.allowHook = nested, true
	if inspect != nil {
		inspect(err)
	}
	t.closeUpvalues(top)
	t.callInfo, t.top, t.noYield = ci, top, noYield
	if t.stopped() != nil {
		t.interrupt()
	}
	if len(t.stack) > maxStack && ci.top < maxStack-extraStack {
		// Take back the room that go-lua added for handling an overflow, so that it can do so again.
		t.stack, t.stackLast = t.stack[:maxStack], maxStack-extraStack
	}
	return err
}

func (t *Thread) catch(f func()) (err *Error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *Error:
			err = p
		case lua.RuntimeError:
			err = &Error{Value: String(t.Where(0) + t.explain(string(p)))}
		default:
			err = &Error{Value: String(fmt.Sprintf("internal error: %v", p))}
			// go-lua panics in other ways if the stack overflows while an overflow
			// is being handled, or in a hook before a function's first instruction.
			if len(t.stack) > maxStack {
				err.Value = String(t.Where(0) + "stack overflow")
			}
		}
	}()
	f()
	return nil
}
