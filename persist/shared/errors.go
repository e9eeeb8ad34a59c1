package shared

import (
	"errors"
	"fmt"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// An ErrorKind says why a call failed, in the word that scripts see.
type ErrorKind string

// Why a write fails.
const (
	OpFailed    ErrorKind = "opFailed"    // a path, type or index does not suit the data
	UnknownOp   ErrorKind = "unknownOp"   // no such operation, or not one that the store allows
	InvalidArgs ErrorKind = "invalidArgs" // an argument is wrong whatever the data
	Raised      ErrorKind = "error"       // a body or rule failed, or the rules did not converge
	Rejected    ErrorKind = "rejected"    // a guard refused, or the path is derived
	ReadOnly    ErrorKind = "readOnly"    // the transaction no longer takes writes
	Busy        ErrorKind = "busy"        // too many conflicts, or over the call budget
	Adapter     ErrorKind = "adapter"     // the backend failed
	Corrupt     ErrorKind = "corrupt"     // the row is not ours, or has a newer schema version
	TooLarge    ErrorKind = "tooLarge"
)

// Why a read fails.
const (
	InvalidKey   ErrorKind = "invalidKey"
	InvalidValue ErrorKind = "invalidValue" // as Corrupt
	Throttled    ErrorKind = "throttled"    // over the call budget
	Unavailable  ErrorKind = "unavailable"  // the backend failed
	Internal     ErrorKind = "internal"     // a derived field could not be computed
)

// An Error is the failure of a read or a write.
type Error struct {
	Kind    ErrorKind
	Message string
	Guard   string // the name of the guard that refused, if one did
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error of one kind.
func Errorf(kind ErrorKind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// classify gives err a kind, unless it has one.
func classify(kind ErrorKind, err error) *Error {
	if err == nil {
		return nil
	}
	if typed, ok := errors.AsType[*Error](err); ok {
		return typed
	}
	return &Error{Kind: kind, Message: err.Error()}
}

func writeError(err error) *Error {
	if errors.Is(err, backend.ErrConflict) || errors.Is(err, persist.ErrBudget) || errors.Is(err, persist.ErrNested) {
		return classify(Busy, err)
	}
	return classify(Adapter, err)
}

func readError(err error) *Error {
	switch failure := classify(Unavailable, err); {
	case errors.Is(err, persist.ErrBudget):
		return classify(Throttled, err)
	case failure.Kind == Corrupt:
		return &Error{Kind: InvalidValue, Message: failure.Message}
	default:
		return failure
	}
}
