package stores

import (
	"context"
	"fmt"

	"moudserver/internal/jsontext"
	"moudserver/persist"
	"moudserver/persist/sessions"
	"moudserver/runtime/codec"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

// Do runs fn on a store of a running world, under the options that its scripts
// gave. t is a task, which may wait; fn may run on another goroutine.
func Do(t *vm.Thread, name string, fn func(ctx context.Context, saves sessions.Store) error) error {
	st, err := registries.Of(script.EnvOf(t)).store(name)
	if err != nil {
		return err
	}
	return st.call(t, fn)
}

// Live returns the JSON of the session that is open on a key here, or nil.
func Live(t *vm.Thread, name, key string) ([]byte, error) {
	st := registries.Of(script.EnvOf(t)).stores[name]
	if st == nil || st.open[key] == nil {
		return nil, nil
	}
	encoded, err := st.open[key].encode()
	return encoded.Text, err
}

// Edit is a script's store:edit, for a tool. fn gets the JSON of the save, from
// the live session if one is open here, and returns any JSON table to put in its
// place. It runs on the script thread, perhaps more than once. Edit returns what
// was stored, or persist.ErrInUse if another server holds the key.
func Edit(t *vm.Thread, name, key string, fn func(old []byte) ([]byte, error)) ([]byte, error) {
	st, err := registries.Of(script.EnvOf(t)).store(name)
	if err != nil {
		return nil, err
	}
	var refused error
	data, err := st.edit(t, key, func(t *vm.Thread, data vm.Value) {
		refused = st.replace(key, data, fn)
		script.Check(t, refused)
	})
	if refused != nil {
		return nil, refused
	}
	return data, err
}

func (st *store) replace(key string, data vm.Value, fn func(old []byte) ([]byte, error)) error {
	table, _ := data.Table()
	tracker := new(codec.Tracker) // which leaves bad values out, as a save does
	if s := st.open[key]; s != nil && s.data == table {
		tracker = &s.tracker
	}
	encoded, err := tracker.Snapshot(table)
	if err != nil {
		return err
	}
	old, err := jsontext.Parse(encoded.Text)
	if err != nil {
		return err
	}
	text, err := fn(encoded.Text)
	if err != nil {
		return err
	}
	wanted, err := jsontext.Parse(text)
	if err != nil {
		return err
	}
	if !wanted.IsTable() {
		return st.saves.About(key, fmt.Errorf("%w: a profile must be a table", persist.ErrRefused))
	}
	patch(table, old, wanted)
	return nil
}

// patch makes table, which is stored as old, equal to wanted. It writes only what
// differs, so that the scripts' references into the table stay good.
func patch(table *vm.Table, old, wanted jsontext.Value) {
	part := func(key vm.Value, old, wanted jsontext.Value) {
		inner, ok := table.Get(key).Table()
		switch {
		case jsontext.Equal(old, wanted):
		case ok && !inner.Frozen() && old.IsTable() && wanted.IsTable():
			patch(inner, old, wanted)
		default:
			table.Set(key, codec.FromPlain(wanted))
		}
	}
	// A list with something left out, or one that becomes a map, has no places to keep.
	if old.Kind() != wanted.Kind() || old.Kind() == jsontext.KindList && old.Len() != table.Len() {
		table.Clear()
		old = jsontext.Value{}
	}
	for i := len(old.Items()); i > len(wanted.Items()); i-- {
		table.SetAt(i, vm.Nil)
	}
	for i, item := range wanted.Items() {
		var was jsontext.Value
		if i < len(old.Items()) {
			was = old.Items()[i]
		}
		part(vm.Int(i+1), was, item)
	}
	for name, was := range old.Fields() {
		part(liveKey(table, name), was, wanted.Field(name))
	}
	for name, field := range wanted.Fields() {
		if old.Field(name).IsNil() {
			part(vm.String(name), jsontext.Value{}, field)
		}
	}
}

// liveKey returns the key of table that is stored as name: that text, or a number.
func liveKey(table *vm.Table, name string) vm.Value {
	if n, ok := vm.ParseNumber(name); ok && table.Field(name).IsNil() {
		return vm.Number(n)
	}
	return vm.String(name)
}
