package runtime_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
	"moudserver/runtime"
	"moudserver/runtime/place"
	"moudserver/runtime/script"
)

// A distantBackend takes seconds to read a save.
type distantBackend struct{ backend.Backend }

func (b distantBackend) Read(ctx context.Context, ref backend.Ref) (backend.Row, error) {
	if ref.Kind == backend.KindSave {
		time.Sleep(3 * time.Second)
	}
	return b.Backend.Read(ctx, ref)
}

func compile(t *testing.T, source string) *runtime.Program {
	t.Helper()
	program, err := runtime.Compile(place.Folder{"main.luau": []byte(source)}, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestASaveDuringTheFirstStoreCallsDoesNotProveTheCode(t *testing.T) {
	const (
		good   = `print("good", game.persist.by)`
		slow   = `game.persist.by = "slow" print("slow") store("saves"):get("ada") `
		broken = `print("broken") error("at once")`
	)
	for name, c := range map[string]struct {
		second, want string
		refused      bool // a fourth save, which does not compile, follows the third
	}{
		"it fails":              {second: slow + `error("late")`, want: "good nil slow good nil broken good nil"},
		"it works":              {second: slow, want: "good nil slow broken slow"},
		"it fails and is final": {second: slow + `error("late")`, want: "good nil slow good nil", refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var printed strings.Builder
				log := slog.New(slog.NewTextHandler(t.Output(), nil))
				db := persist.New(distantBackend{journal.Memory(backend.Options{})}, persist.Options{Fleet: true, Log: log})
				defer db.Close()
				world := runtime.New(runtime.Options{Loop: script.NewLoop(), DB: db, Stdout: &printed, Log: log})
				if err := world.Start(compile(t, good)); err != nil {
					t.Fatal(err)
				}
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				world.Interrupt(ctx)
				world.Submit(compile(t, c.second))
				third := compile(t, broken)
				time.AfterFunc(time.Second, func() { world.Submit(third) })
				if c.refused {
					time.AfterFunc(2*time.Second, func() { world.Refuse(errors.New("a syntax error")) })
				}
				world.Run()
				world.Stop()
				if got := strings.Join(strings.Fields(printed.String()), " "); got != c.want {
					t.Errorf("got %q, want %q", got, c.want)
				}
			})
		})
	}
}
