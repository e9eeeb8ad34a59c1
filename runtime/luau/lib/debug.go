package lib

import (
	"strings"

	"moudserver/runtime/luau/vm"
)

var debugFunctions = functions{"traceback": debugTraceback, "info": debugInfo}

// subjectThread returns the thread that a debug function is about, and the number of the argument after it.
func subjectThread(t *vm.Thread) (thread *vm.Thread, next int) {
	if other, ok := t.Arg(1).Thread(); ok {
		return other, 2
	}
	return t, 1
}

const negativeLevel = "level can't be negative"

func debugTraceback(t *vm.Thread) int {
	thread, n := subjectThread(t)
	message, level := "", 0
	if !t.Arg(n).IsNil() {
		message = beforeZero(t.CheckString(n)) + "\n"
	}
	if thread == t {
		level = 1
	}
	level = optInt(t, n+1, level)
	require(t, level >= 0, n+1, negativeLevel)
	return t.Return(adopt(add(t, add(t, nil, message), thread.TracebackFrom(level))))
}

func debugInfo(t *vm.Thread) int {
	thread, n := subjectThread(t)
	var frame vm.Frame
	found := true
	if level, ok := t.Arg(n).ToNumber(); ok {
		require(t, toInt(level) >= 0, n, negativeLevel)
		frame, found = thread.Frame(toInt(level))
	} else {
		require(t, t.Arg(1).IsFunction(), n, "function or level expected")
		frame = vm.Describe(t.Arg(1))
	}
	options := beforeZero(t.CheckString(n + 1))
	if !found {
		return 0
	}
	var results []vm.Value
	for i, option := range options {
		require(t, !strings.ContainsRune(options[:i], option), n+1, "duplicate option")
		switch option {
		case 's':
			results = append(results, vm.String(frame.Source))
		case 'l':
			results = append(results, vm.Int(frame.Line))
		case 'n':
			results = append(results, vm.String(frame.Name))
		case 'f':
			results = append(results, frame.Func)
		case 'a':
			results = append(results, vm.Int(frame.Params), vm.Bool(frame.Vararg))
		default:
			t.ArgError(n+1, "invalid option")
		}
	}
	return t.Return(results...)
}
