package transfer

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/boards"
	"moudserver/persist/sessions"
)

// A Role says what a stored row is to the game. Exports spell roles as they are here.
type Role string

// The roles.
const (
	RoleSave     Role = "save"
	RoleOrdered  Role = "ordered"
	RoleBoard    Role = "board"
	RoleProfile  Role = "profile"
	RolePurchase Role = "purchase"
	RoleMailbox  Role = "mailbox" // the number of the last message sent to a key
	RoleMail     Role = "mail"
	RoleVersion  Role = "version"
	RoleShared   Role = "shared"
	RoleSystem   Role = "system"
)

var roleKinds = map[Role]backend.Kind{
	RoleSave: backend.KindSave, RoleOrdered: backend.KindOrdered, RoleBoard: backend.KindBoard, RoleProfile: backend.KindProfile, RolePurchase: backend.KindProfile,
	RoleMailbox: backend.KindMail, RoleMail: backend.KindMail, RoleVersion: backend.KindVersion, RoleShared: backend.KindShared, RoleSystem: backend.KindSystem,
}

// Kind returns the kind of the rows that have the role, or 0 if it is not one.
func (r Role) Kind() backend.Kind { return roleKinds[r] }

// maxSharedName allows for a name whose every character is escaped, and its scope.
const maxSharedName = 3*persist.MaxStoreName + 1 + persist.MaxStoreName

// An Address names a stored row in the game's terms, where a Ref does in the backend's.
type Address struct {
	Role       Role
	Store, Key string
	Window     string // of a board: all, day-2024-01-03 or week-2024-01-01
	Purchase   string // the id of a purchase
	Number     int64  // of a message or a version
}

// addressOf returns the address of a row that is not volatile.
func addressOf(ref backend.Ref) (Address, error) {
	a := Address{Store: ref.Name, Key: ref.Key}
	ok := true
	switch ref.Kind {
	case backend.KindSave:
		a.Role = RoleSave
	case backend.KindOrdered:
		a.Role = RoleOrdered
	case backend.KindShared:
		a.Role = RoleShared
	case backend.KindSystem:
		a.Role = RoleSystem
	case backend.KindBoard:
		a.Role = RoleBoard
		a.Store, a.Window, ok = boards.SplitSpace(ref.Name)
	default:
		ok = a.readFamily(ref)
	}
	if !ok {
		return a, fmt.Errorf("the row %q of %q, of kind %d, is not one that this version stores", ref.Key, ref.Name, ref.Kind)
	}
	return a, nil
}

func (a *Address) readFamily(ref backend.Ref) bool {
	digits, rest, _ := strings.Cut(ref.Key, ":")
	length, err := strconv.Atoi(digits)
	if err != nil || length < 0 || length > len(rest) {
		return false
	}
	a.Key = rest[:length]
	member, isMember := strings.CutPrefix(rest[length:], "/")
	switch {
	case ref.Kind == backend.KindProfile && isMember:
		a.Role, a.Purchase = RolePurchase, member
	case ref.Kind == backend.KindProfile:
		a.Role = RoleProfile
	case ref.Kind == backend.KindMail && !isMember:
		a.Role = RoleMailbox
	case ref.Kind == backend.KindMail:
		a.Role = RoleMail
		a.Number, err = strconv.ParseInt(member, 10, 64)
	case ref.Kind == backend.KindVersion:
		a.Role = RoleVersion
		a.Number, err = strconv.ParseInt(member, 10, 64)
	}
	return a.Role != "" && err == nil && (isMember || member == "")
}

// Ref returns the row at the address, or says which rule of the store calls the address breaks.
func (a Address) Ref() (backend.Ref, error) {
	ref := a.Role.Kind().Space(a.Store).Ref(a.Key)
	var err error
	switch a.Role {
	case RoleBoard:
		ref.Name += "@" + a.Window
		err = boards.CheckWindow(a.Window)
	case RoleProfile, RoleMailbox:
		ref.Key = sessions.FamilyKey(a.Key)
	case RolePurchase:
		ref.Key = sessions.FamilyKey(a.Key) + "/" + a.Purchase
		err = persist.CheckLength("a purchase id", a.Purchase, sessions.MaxPurchaseID)
	case RoleMail, RoleVersion:
		ref.Key = sessions.NumberedKey(a.Key, a.Number)
		if a.Number < 1 {
			err = fmt.Errorf("a %s record needs a number from 1", a.Role)
		}
	}
	return ref, errors.Join(a.checkName(ref.Kind), persist.CheckKey(a.Key), err)
}

func (a Address) checkName(kind backend.Kind) error {
	switch {
	case kind.OfSave():
		return persist.CheckSaveStoreName(a.Store)
	case kind == backend.KindBoard:
		return persist.CheckLength("a board name", a.Store, persist.MaxBoardName)
	case kind == backend.KindShared:
		return persist.CheckLength("a shared store's name and scope", a.Store, maxSharedName)
	}
	return persist.CheckStoreName(a.Store)
}

// Dependents returns the key prefixes of the rows that mean nothing once the row
// at the address is replaced: a profile's purchases and versions, or a mailbox's mail.
func (a Address) Dependents() []backend.Ref {
	prefix := sessions.FamilyKey(a.Key) + "/"
	switch a.Role {
	case RoleProfile:
		return []backend.Ref{backend.KindProfile.Space(a.Store).Ref(prefix), backend.KindVersion.Space(a.Store).Ref(prefix)}
	case RoleMailbox:
		return []backend.Ref{backend.KindMail.Space(a.Store).Ref(prefix)}
	}
	return nil
}

// CheckRecord refuses JSON that the server could not read back from one of the
// rows that it keeps about a save. Other roles take any value.
func (a Address) CheckRecord(text []byte) error {
	switch a.Role {
	case RoleProfile:
		return sessions.CheckProfile(text)
	case RolePurchase, RoleMailbox:
		return json.Unmarshal(text, new(uint32))
	}
	return nil
}

// String describes the row, as the subject of a sentence.
func (a Address) String() string {
	key := fmt.Sprintf("key %q of store %q", a.Key, a.Store)
	switch a.Role {
	case RoleSave:
		return key
	case RoleBoard:
		return fmt.Sprintf("key %q of leaderboard %q (%s)", a.Key, a.Store, a.Window)
	case RoleProfile, RoleMailbox:
		return fmt.Sprintf("the %s of %s", a.Role, key)
	case RolePurchase:
		return fmt.Sprintf("purchase %q of %s", a.Purchase, key)
	case RoleMail, RoleVersion:
		return fmt.Sprintf("%s %d of %s", a.Role, a.Number, key)
	}
	return fmt.Sprintf("key %q of %s store %q", a.Key, a.Role, a.Store)
}
