package transfer

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"moudserver/internal/jsontext"
)

// fields is a JSON object, as the text of each of its values. Tables among them are not validated.
type fields map[string][]byte

var errNotObject = errors.New("it is not a JSON object")

func parseFields(text []byte) (fields, error) {
	in := jsontext.NewScanner(text)
	if in.Peek() != jsontext.KindMap {
		return nil, errNotObject
	}
	f := fields{}
	for in.Enter(); in.More(); {
		name := string(in.Key())
		if _, twice := f[name]; twice && in.Err() == nil {
			return nil, fmt.Errorf("it has %q twice", name)
		}
		f[name] = in.Skip()
	}
	return f, in.End()
}

// parseLine is parseFields, with the likely cause of a line that is no record.
func parseLine(line []byte) (fields, error) {
	f, err := parseFields(line)
	switch {
	case err == nil:
		return f, nil
	case line[0] == '[' || string(line) == "{":
		return nil, errors.New("this is one JSON document, and not JSON Lines, which has a whole record on each line; " +
			"`jq -c '.[]'` converts a list of records, and `jq -c 'to_entries[]'` a map from keys to values")
	case bytes.Contains(line, []byte("}\r{")):
		return nil, errors.New("lines must end with LF or CRLF, and these end with CR alone")
	case !errors.Is(err, errNotObject) && !bytes.HasSuffix(line, []byte("}")) && !bytes.HasSuffix(line, []byte(",")):
		return nil, fmt.Errorf("the record is cut short: %w", err)
	}
	return nil, fmt.Errorf("the record cannot be read: %w", err)
}

// has reports whether the field is there, and not null.
func (f fields) has(name string) bool { return f[name] != nil && string(f[name]) != "null" }

// object returns the fields of a field, or none if that is not an object.
func (f fields) object(name string) fields {
	inner, _ := parseFields(f[name])
	return inner
}

func (f fields) need(name, what string, kind jsontext.Kind) (jsontext.Scanner, error) {
	in := jsontext.NewScanner(f[name])
	if f[name] == nil {
		return in, fmt.Errorf("%q is missing", name)
	} else if in.Peek() != kind {
		return in, fmt.Errorf("%q must be %s", name, what)
	}
	return in, nil
}

func (f fields) text(name string) (string, error) {
	in, err := f.need(name, "text", jsontext.KindString)
	return string(in.Text()), err
}

func (f fields) number(name string) (float64, error) {
	in, err := f.need(name, "a number", jsontext.KindNumber)
	return in.Number(), err
}

// count returns a field that holds a whole number from 0 to most, or 0 if it is absent.
func (f fields) count(name string, most int64) (int64, error) {
	if !f.has(name) {
		return 0, nil
	}
	n, err := f.number(name)
	if err == nil && (n < 0 || n > float64(most) || n != math.Trunc(n)) {
		return 0, fmt.Errorf("%q must be a whole number from 0 to %d", name, most)
	}
	return int64(n), err
}
