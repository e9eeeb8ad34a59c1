package codec

import (
	"moudserver/internal/jsontext"
	"moudserver/runtime/luau/vm"
)

// ToPlain returns v as it would be stored, under the rules of Encode, except
// that nil is nil.
func ToPlain(v vm.Value) (jsontext.Value, error) {
	if original, ok := originalOf(v); ok {
		return original, nil
	}
	text, err := Encode(v)
	if err != nil {
		return jsontext.Value{}, err
	}
	return jsontext.Parse(text)
}

// EncodeForeign returns the JSON of what ToPlain gives, for other programs to read.
func EncodeForeign(v vm.Value) ([]byte, error) {
	if original, ok := originalOf(v); ok {
		return jsontext.Append(nil, original), nil
	}
	return Encode(v)
}

// originalOf returns the original of nil, and of a table from FromPlain or
// DecodeForeign that is still lazy. A list in such a table keeps its
// nulls, where Encode would write it with keys.
func originalOf(v vm.Value) (jsontext.Value, bool) {
	if t, ok := v.Table(); ok {
		switch src := t.Pending().(type) {
		case *plain:
			return src.value, true
		case *span:
			if src.foreign {
				original, err := jsontext.Parse(src.text)
				return original, err == nil
			}
		}
	}
	return jsontext.Value{}, v.IsNil()
}

// FromPlain returns a script's own copy of v. It takes no longer for a large
// value, and nor does freezing the result.
func FromPlain(v jsontext.Value) vm.Value {
	if f, ok := v.Number(); ok {
		return vm.Number(f)
	} else if s, ok := v.Str(); ok {
		return vm.String(s)
	} else if b, ok := v.Bool(); ok {
		return vm.Bool(b)
	} else if v.IsTable() {
		return vm.NewLazyTable(&plain{value: v}).Value()
	}
	return vm.Nil
}

// wideTable is the number of entries from which a frozen table is worth caching.
const wideTable = 64

// Frozen returns v as scripts may read it and not change it. A wide table is
// converted once, however often it is read.
func Frozen(v jsontext.Value) vm.Value {
	convert := func() vm.Value { return Freeze(FromPlain(v)) }
	if v.Len() < wideTable {
		return convert()
	}
	return jsontext.View(v, convert)
}

// A plain is the source of a lazy table: a jsontext.Value.
type plain struct {
	value  jsontext.Value
	frozen bool // the tables in it are frozen too
}

func (src *plain) freeze() { src.frozen = true }

// Fill implements vm.Source.
func (src *plain) Fill(t *vm.Table) {
	convert := FromPlain
	if src.frozen {
		convert = Frozen
	}
	items := make([]vm.Value, len(src.value.Items()))
	for i, item := range src.value.Items() {
		items[i] = convert(item)
	}
	t.AdoptList(items)
	for key, field := range src.value.Fields() {
		t.SetField(key, convert(field))
	}
}

// Freeze makes v and every table in it read-only to scripts, and returns v.
func Freeze(v vm.Value) vm.Value {
	var seen map[*vm.Table]bool // tables that were frozen already, and may hold some that are not
	var todo []*vm.Table
	visit := func(v vm.Value) {
		t, ok := v.Table()
		if !ok || seen[t] {
			return
		}
		if t.Frozen() {
			if seen == nil {
				seen = map[*vm.Table]bool{}
			}
			seen[t] = true
		}
		t.Freeze()
		if src, ok := t.Pending().(interface{ freeze() }); ok {
			src.freeze()
		} else {
			todo = append(todo, t)
		}
	}
	for visit(v); len(todo) > 0; {
		t := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for _, v := range Entries(t) {
			visit(v)
		}
	}
	return v
}
