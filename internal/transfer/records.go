package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// maxNumber is the highest number of a message or a version, which keys hold in twelve digits.
const maxNumber = 999_999_999_999

// extraFields lists what a record of each type may have beside its type, store and key.
var extraFields = map[Role][]string{
	RoleSave:     {"value", "schema"},
	RoleOrdered:  {"score"},
	RoleBoard:    {"score", "window"},
	RoleProfile:  {"value"},
	RolePurchase: {"value", "id"},
	RoleMailbox:  {"value"},
	RoleMail:     {"value", "number"},
	RoleVersion:  {"value", "number", "schema"},
	RoleShared:   {"value", "schema"},
	RoleSystem:   {"value"},
}

// An exportReader reads what Export writes.
type exportReader struct {
	*reader
	began, ended bool
	records      int64
}

func (r *exportReader) record(line []byte) error {
	f, err := parseLine(line)
	if err != nil {
		return err
	}
	kind, err := f.text("type")
	switch {
	case !r.began && kind == headerType:
		r.began = true
		return checkHeader(f)
	case !r.began && f.has("key") && f.has("value") && !f.has("store"):
		return fmt.Errorf("this is not an export, and looks like %s --store NAME", suggest(f.object("value")))
	case !r.began:
		return fmt.Errorf(`an export begins with {"type":%q,"version":%d}; other files need --format`, headerType, Version)
	case err != nil:
		return err
	case r.ended || kind == headerType:
		return errors.New("the file holds more than one export, or records after the end; import one export at a time")
	case kind == endType:
		r.ended = true
		return r.checkCount(f)
	}
	r.records++
	return r.row(Role(kind), f)
}

func checkHeader(f fields) error {
	version, err := f.number("version")
	if err == nil && version != Version {
		return fmt.Errorf("the export has version %v, and this moudserver reads version %d; upgrade it", version, Version)
	}
	return err
}

func (r *exportReader) checkCount(f fields) error {
	count, err := f.count("records", 1<<53)
	if err == nil && f.has("records") && count != r.records {
		return fmt.Errorf(`the export had %d records, and this file has %d; if that is meant, end it with {"type":%q} instead`, count, r.records, endType)
	}
	return err
}

func (r *exportReader) end() error {
	if !r.ended {
		return fmt.Errorf("the export is cut short: it stops at line %d, without its end record", r.line)
	}
	return nil
}

func (r *exportReader) row(role Role, f fields) error {
	extra, known := extraFields[role]
	if !known {
		return fmt.Errorf("there is no record type %q; the types are %s", role, slices.Sorted(maps.Keys(extraFields)))
	}
	for name := range f {
		if name != "type" && name != "store" && name != "key" && !slices.Contains(extra, name) {
			return fmt.Errorf("a record of type %q has no %q", role, name)
		}
	}
	address, err := f.address(role)
	if err != nil {
		return err
	}
	if role.Kind().Scored() {
		score, err := f.number("score")
		if err != nil {
			return err
		}
		return r.addScore(address, score)
	}
	if f["value"] == nil {
		return errors.New(`"value" is missing`)
	}
	schema, badSchema := f.count("schema", math.MaxInt32)
	text, badValue := r.texts.canonical(f["value"])
	if err := cmp.Or(badSchema, badValue); err != nil {
		return err
	}
	return r.addValue(address, int(schema), text)
}

func (f fields) address(role Role) (Address, error) {
	a := Address{Role: role}
	var badStore, badKey, badPart error
	a.Store, badStore = f.text("store")
	a.Key, badKey = f.text("key")
	switch role {
	case RoleBoard:
		a.Window, badPart = f.text("window")
	case RolePurchase:
		a.Purchase, badPart = f.text("id")
	default:
		a.Number, badPart = f.count("number", maxNumber)
	}
	return a, cmp.Or(badStore, badKey, badPart)
}
