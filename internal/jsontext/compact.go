package jsontext

// compactEnd returns where the value at text[i:] ends, if it is valid and has the
// commonest form: no white space, escapes, exponents, long numbers or null.
// Otherwise it returns -1, which says nothing of its validity. It is three times
// as quick as a Scanner. depth is the number of tables around the value.
func compactEnd(text []byte, i, depth int) int {
	if i >= len(text) || text[i]|0x20 != '{' {
		return scalarEnd(text, i)
	}
	keyed, closer := text[i] == '{', text[i]+2
	if i++; depth == MaxDepth || i == len(text) {
		return -1
	} else if text[i] == closer {
		return i + 1
	}
	for ; i < len(text); i++ {
		if keyed {
			if text[i] != '"' {
				return -1
			}
			if i = literalEnd(text, i+1) + 2; i >= len(text) || text[i-2] != '"' || text[i-1] != ':' {
				return -1
			}
		}
		if text[i]|0x20 == '{' {
			i = compactEnd(text, i, depth+1)
		} else {
			i = scalarEnd(text, i)
		}
		switch {
		case uint(i) >= uint(len(text)):
			return -1
		case text[i] == closer:
			return i + 1
		case text[i] != ',':
			return -1
		}
	}
	return -1
}

// scalarEnd is compactEnd for anything but a table.
func scalarEnd(text []byte, i int) int {
	const longest = 300 // digits, of a number that cannot overflow
	if i >= len(text) {
		return -1
	}
	switch rest := text[i:]; rest[0] {
	case '"':
		if i = literalEnd(text, i+1); i < len(text) && text[i] == '"' {
			return i + 1
		}
		return -1
	case 't', 'f':
		if len(rest) >= 4 && string(rest[:4]) == "true" {
			return i + 4
		} else if len(rest) >= 5 && string(rest[:5]) == "false" {
			return i + 5
		}
		return -1
	case '-':
		i++
	}
	_, end := digits(text, i, 0)
	if end == i || end > i+1 && text[i] == '0' || end-i > longest {
		return -1
	}
	if point := end; point < len(text) && text[point] == '.' {
		if _, end = digits(text, point+1, 0); end == point+1 {
			return -1
		}
	}
	return end
}
