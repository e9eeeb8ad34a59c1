package transfer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"

	"moudserver/internal/jsontext"
	"moudserver/persist/sessions"
)

// A foreignReader reads records of a key and a value, which a library may have wrapped.
type foreignReader struct {
	*reader
	library library

	locked, tagged int  // how many saves had a session open, and how many had MetaTags
	versioned      bool // some record has been through a migration
}

func (r *foreignReader) record(line []byte) error {
	f, err := parseLine(line)
	if err != nil {
		return err
	}
	if kind, _ := f.text("type"); kind == headerType || f.has("store") && Role(kind).Kind() != 0 {
		return errors.New("this is a moudserver export; leave out --format and --store")
	}
	save := Address{Role: RoleSave, Store: r.Store}
	if save.Key, err = f.key(); err != nil {
		return err
	}
	if f["value"] == nil {
		return errors.New(`"value" is missing`)
	}
	wrapper := f.object("value")
	switch title := libraryOf(wrapper).title; {
	case r.Format == formatRaw || title == "" && r.library.title == "":
		return r.addForeign(save, 0, f["value"])
	case title == r.library.title:
		return r.unwrap(save, wrapper)
	case r.Format == formatPlain:
		return fmt.Errorf("the value looks like %s, or --format %s to store it as it is", suggest(wrapper), formatRaw)
	}
	return fmt.Errorf("the value is not a save of %s, and looks like %s", r.library.title, suggest(wrapper))
}

// key returns the field "key". A number is its text, as in the store calls, and
// an id too long to be exact keeps its digits.
func (f fields) key() (string, error) {
	n, err := f.number("key")
	switch {
	case err != nil:
		return f.text("key")
	case bytes.ContainsAny(f["key"], ".eE"):
		return string(jsontext.AppendNumber(nil, n)), nil
	}
	return string(f["key"]), nil
}

func (r *reader) addForeign(address Address, schema int, text []byte) error {
	text, err := normalize(text)
	if err != nil {
		return err
	}
	return r.addValue(address, schema, text)
}

func (r *foreignReader) unwrap(save Address, f fields) error {
	l := r.library
	if l.locked(f) {
		r.locked++
	}
	if l.pendingMail != nil {
		if err := r.addMail(save, f); err != nil {
			return err
		}
		if !f.has(l.data) && f.metadata() == nil {
			return nil
		}
		if err := r.addProfile(save, f.metadata()); err != nil {
			return err
		}
	}
	if !f.has(l.data) {
		return fmt.Errorf("the save has no %q", l.data)
	}
	var version int64
	if l.version != "" {
		var err error
		if version, err = f.count(l.version, math.MaxInt32); err != nil {
			return err
		}
		if r.versioned = r.versioned || version > 0; !r.KeepVersions {
			version = 0
		}
	}
	if first := f[l.data][0]; first != '{' && first != '[' {
		return fmt.Errorf("%q is not a table; if the game compressed its saves, unpack them first", l.data)
	}
	return r.addForeign(save, int(version), f[l.data])
}

func (r *foreignReader) addProfile(address Address, meta fields) error {
	if tags, _ := jsontext.Parse(meta["MetaTags"]); len(tags.Fields()) > 0 {
		r.tagged++
	}
	loads, badCount := meta.count(r.library.loadCount, math.MaxInt32)
	created, _ := meta.number(r.library.created) // without it, the first load sets the time
	address.Role = RoleProfile
	return cmp.Or(badCount, r.addValue(address, 0, sessions.NewProfile(int(loads), int64(created))))
}

func (r *foreignReader) addMail(address Address, f fields) error {
	if !f.has("GlobalUpdates") {
		return nil
	}
	updates, err := jsontext.Parse(f["GlobalUpdates"])
	if err != nil {
		return fmt.Errorf(`"GlobalUpdates" cannot be read: %w`, err)
	}
	messages := r.library.pendingMail(updates)
	if len(messages) == 0 {
		return nil
	}
	address.Role = RoleMailbox
	if err := r.addValue(address, 0, strconv.AppendInt(nil, int64(len(messages)), 10)); err != nil {
		return err
	}
	for i, message := range messages {
		address.Role, address.Number = RoleMail, int64(i+1)
		if err := r.addValue(address, 0, jsontext.Append(nil, message)); err != nil {
			return err
		}
	}
	return nil
}

func (r *foreignReader) end() error {
	if r.locked > 0 {
		r.note("saves that were open on a server when the file was made, and may have changed since: %d", r.locked)
	}
	if r.tagged > 0 {
		r.note("saves whose MetaTags are left out: %d", r.tagged)
	}
	if r.versioned && !r.KeepVersions {
		r.note("%s is left out, so every migration of the store will run on these saves; --keep-versions keeps it", r.library.version)
	}
	return nil
}
