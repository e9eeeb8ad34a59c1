package script_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
	"moudserver/runtime/luau"
	"moudserver/runtime/luau/compile"
	"moudserver/runtime/luau/lib"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
	"moudserver/runtime/script"
)

// A rig is one generation on data in memory. Its test runs in a synctest bubble, so the
// clock moves only when every goroutine is blocked.
type rig struct {
	*script.Env
	t       *testing.T
	sources map[string]string // modules by name
	seen    []string
	log     bytes.Buffer
}

func withRig(t *testing.T, fleet bool, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t}
		db := persist.New(journal.Memory(backend.Options{}), persist.Options{Fleet: fleet})
		defer db.Close()
		host := &script.Host{Loop: script.NewLoop(), DB: db, Out: script.NewOutputGate(db.Gate()), Log: slog.New(slog.NewTextHandler(&r.log, nil))}
		r.Env = script.NewEnv(host, luau.New(vm.Limits{}, lib.Host{}), place.Default(), r.load)
		test(r)
		if r.Context().Err() == nil {
			r.Teardown.Run(script.Shutdown)
		}
	})
}

func (r *rig) load(_, name string) (string, *compile.Chunk, error) {
	chunk, err := luau.Compile(name, []byte(r.sources[name]))
	return name, chunk, err
}

func (r *rig) note(parts ...any) { r.seen = append(r.seen, strings.TrimSpace(fmt.Sprintln(parts...))) }

// noter returns a script function that notes its name and arguments.
func (r *rig) noter(name string) vm.Value {
	return vm.NewFunc(name, func(t *vm.Thread) int {
		parts := []any{name}
		for _, arg := range t.Args() {
			parts = append(parts, arg)
		}
		r.note(parts...)
		return 0
	})
}

// expect checks what has been noted since it was last called.
func (r *rig) expect(want ...string) {
	r.t.Helper()
	if !slices.Equal(r.seen, want) {
		r.t.Fatalf("saw %q, want %q\n%s", r.seen, want, &r.log)
	}
	r.seen = nil
}
