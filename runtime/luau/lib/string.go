package lib

import (
	"slices"
	"strings"

	"moudserver/runtime/luau/vm"
)

func (s *state) stringFunctions() functions {
	return functions{
		"byte": stringByte, "char": stringChar, "len": stringLen, "rep": stringRep, "reverse": stringReverse,
		"split": stringSplit, "sub": stringSub, "lower": changeCase('A'), "upper": changeCase('a'),
		"find": s.find, "match": s.match, "gmatch": s.gmatch, "gsub": s.gsub, "format": stringFormat,
		"pack": stringPack, "packsize": stringPackSize, "unpack": stringUnpack,
	}
}

func stringLen(t *vm.Thread) int { return t.Return(vm.Int(len(t.CheckString(1)))) }

// slice returns the bytes of s from first to last, which count from 1 and may lie outside s.
func slice(s string, first, last int) string {
	first, last = max(first, 1), min(last, len(s))
	if first > last {
		return ""
	}
	return s[first-1 : last]
}

func stringSub(t *vm.Thread) int {
	s := t.CheckString(1)
	return t.Return(substring(slice(s, position(checkInt(t, 2), len(s)), position(optInt(t, 3, -1), len(s))), s))
}

func stringByte(t *vm.Thread) int {
	s := t.CheckString(1)
	first := position(optInt(t, 2, 1), len(s))
	s = slice(s, first, position(optInt(t, 3, first), len(s)))
	if len(s) == 1 {
		return t.Return(vm.Int(int(s[0])))
	}
	requireRoom(t, len(s), "string slice too long")
	results := make([]vm.Value, 0, 8)
	for i := range len(s) {
		results = append(results, vm.Int(int(s[i])))
	}
	return t.Return(results...)
}

func stringChar(t *vm.Thread) int {
	out := make([]byte, 0, 32)
	for i := range len(t.Args()) {
		c := checkInt(t, i+1)
		require(t, 0 <= c && c <= 255, i+1, "invalid value")
		out = append(out, byte(c))
	}
	return t.Return(substring(string(out), ""))
}

// changeCase makes a function that flips the case of the 26 letters that start at first.
func changeCase(first byte) vm.Func {
	return func(t *vm.Thread) int {
		s := t.CheckString(1)
		out := allocate(t, len(s))
		for i := range out {
			c := s[i]
			if c-first < 26 {
				c ^= ' '
			}
			out[i] = c
		}
		return t.Return(adopt(out))
	}
}

func stringReverse(t *vm.Thread) int {
	out := add(t, nil, t.CheckString(1))
	slices.Reverse(out)
	return t.Return(adopt(out))
}

func stringRep(t *vm.Thread) int {
	s, count := t.CheckString(1), min(max(t.CheckInt(2), 0), vm.MaxString+1)
	if len(s)*count > vm.MaxString {
		t.Errorf("resulting string too large")
	}
	t.Reserve(len(s) * count)
	return t.Return(vm.String(strings.Repeat(s, count)))
}

// pieceSize is the memory that one short string in a list takes.
const pieceSize = 32

func stringSplit(t *vm.Thread) int {
	s, separator := t.CheckString(1), t.OptString(2, ",")
	count := len(s)
	if separator != "" {
		count = strings.Count(s, separator) + 1
	}
	scan(t, len(s))
	t.Reserve(count * pieceSize)
	pieces, rest := make([]vm.Value, count), s
	for i := range pieces {
		var piece string
		if separator == "" {
			piece = s[i : i+1]
		} else {
			piece, rest, _ = strings.Cut(rest, separator)
		}
		pieces[i] = substring(piece, s)
	}
	return t.Return(vm.NewList(pieces).Value())
}
