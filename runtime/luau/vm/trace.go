package vm

import (
	"fmt"
	"iter"
	"math"
	"strings"
)

// tracebackEnds is how many frames a traceback shows from each end of a deep stack.
const tracebackEnds = 10

// A Frame describes a function, or a call in progress.
type Frame struct {
	Func   Value
	Source string // the script's name, or "[C]" for a Go function
	Name   string // empty if anonymous
	Line   int    // the current line of a call, the first line of a function; -1 for Go
	Params int
	Vararg bool
}

// Describe returns what is known of the function fn.
func Describe(fn Value) Frame {
	if fn.tag() == nativeTag {
		return Frame{Func: fn, Source: "[C]", Name: pointee[native](fn).name, Line: -1, Vararg: true}
	}
	f := pointee[luaClosure](fn).compiled()
	return Frame{Func: fn, Source: f.Source, Name: f.Name, Line: f.Line, Params: f.Params, Vararg: f.Vararg}
}

func (t *Thread) isScript(ci *callInfo) bool { return t.stack[ci.function].tag() == closureTag }

// calls visits the calls in progress, innermost first.
func (t *Thread) calls() iter.Seq[*callInfo] {
	return func(yield func(*callInfo) bool) {
		for ci := t.callInfo; ci != nil && ci.previous != nil; ci = ci.previous {
			fn := t.stack[ci.function]
			if (fn.tag() == closureTag || fn.tag() == nativeTag && !pointee[native](fn).helper) && !yield(ci) {
				return
			}
		}
	}
}

func (t *Thread) frameAt(level int) *callInfo {
	for ci := range t.calls() {
		if level == 0 {
			return ci
		}
		level--
	}
	return nil
}

func (t *Thread) describe(ci *callInfo) Frame {
	f := Describe(t.stack[ci.function])
	if t.isScript(ci) {
		f.Line = int(t.closureAt(ci).prototype.lineInfo[max(ci.luaCallInfo.savedPC-1, 0)])
	}
	return f
}

// Frame returns the call at the given level: 0 is the running function, 1 its caller.
func (t *Thread) Frame(level int) (Frame, bool) {
	if uint(level) < uint(len(t.lastFrames)) {
		return t.lastFrames[level], true
	}
	ci := t.frameAt(level)
	if ci == nil {
		return Frame{}, false
	}
	return t.describe(ci), true
}

// keepFrames records where err ended t, before its stack is reused by another thread.
func (t *Thread) keepFrames(err *Error) {
	if err == errClosed {
		return
	}
	t.addTraceback(err)
	for ci := range t.calls() {
		if t.lastFrames = append(t.lastFrames, t.describe(ci)); len(t.lastFrames) == 2*tracebackEnds {
			return
		}
	}
}

// Where returns "file:line: " for the call at the given level, or "" if that is not a script's.
func (t *Thread) Where(level int) string {
	if f, ok := t.Frame(level); ok && f.Line >= 0 {
		return fmt.Sprintf("%s:%d: ", f.Source, f.Line)
	}
	return ""
}

// Traceback returns a line for each script frame, innermost first.
func (t *Thread) Traceback() string { return t.TracebackFrom(0) }

// TracebackFrom is Traceback without the calls below level. The middle of a
// deep stack is left out. A thread that died of an error shows where.
func (t *Thread) TracebackFrom(level int) string {
	if t.failure != nil {
		return t.failure.Traceback
	}
	return t.listFrames(t.scriptFrames(level, math.MaxInt))
}

// scriptFrames returns up to most calls of scripts, from a level outwards.
func (t *Thread) scriptFrames(level, most int) (scripts []*callInfo) {
	for ci := range t.calls() {
		if level--; level < 0 && t.isScript(ci) {
			if scripts = append(scripts, ci); len(scripts) == most {
				break
			}
		}
	}
	return scripts
}

func (t *Thread) listFrames(scripts []*callInfo) string {
	var b strings.Builder
	for i := 0; i < len(scripts); i++ {
		if skipped := len(scripts) - 2*tracebackEnds; i == tracebackEnds && skipped > 1 {
			fmt.Fprintf(&b, "... (+%d frames)\n", skipped)
			i += skipped
		}
		f := t.describe(scripts[i])
		fmt.Fprintf(&b, "%s:%d", f.Source, f.Line)
		if f.Name != "" {
			b.WriteString(" function " + f.Name)
		}
		b.WriteByte('\n')
	}
	return b.String()
}
