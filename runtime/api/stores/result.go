package stores

import (
	"context"
	"errors"

	"moudserver/persist"
	"moudserver/persist/sessions"
	"moudserver/runtime/luau/vm"
)

var (
	errCancelled = errors.New("the load was cancelled")
	errNotHere   = errors.New("has no session open on this server")
	errPending   = errors.New("the change stands in the session, and is stored once the database answers")
)

// reasons names errors for scripts. The first that matches counts.
var reasons = []struct {
	err  error
	name string
}{
	{errCancelled, "cancelled"},
	{errNotHere, "notHere"},
	{errPending, "pending"},
	{sessions.ErrClosing, "closing"},
	{persist.ErrRefused, "refused"},
	{persist.ErrForeign, "foreign"},
	{persist.ErrNewerSchema, "newerSchema"},
	{persist.ErrMigration, "migration"},
	{persist.ErrSchema, "schema"},
	{sessions.ErrOutbid, "outbid"},
	{errLoadTimeout, "timeout"},
	{persist.ErrOpen, "open"},
	{persist.ErrInUse, "inUse"},
	{sessions.ErrEnded, "lost"},
	{sessions.ErrMailFull, "full"},
	{sessions.ErrNoVersion, "noVersion"},
	{context.Canceled, "closing"},
}

func reasonOf(err error) string {
	if _, raised := errors.AsType[*vm.Error](err); raised {
		return "error"
	}
	for _, reason := range reasons {
		if errors.Is(err, reason.err) {
			return reason.name
		}
	}
	return "failed"
}

// outcome returns { ok = true }, or { ok = false, reason, message } for an error.
func outcome(err error) *vm.Table {
	result := vm.NewTable(0, 3)
	result.SetField("ok", vm.Bool(err == nil))
	if err != nil {
		result.SetField("reason", vm.String(reasonOf(err)))
		result.SetField("message", vm.String(err.Error()))
	}
	return result
}
