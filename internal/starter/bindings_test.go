package starter

import (
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend/single/journal"
	"moudserver/runtime"
	"moudserver/runtime/api/scene"
	"moudserver/runtime/api/schemas"
	"moudserver/runtime/api/sharedstores"
	"moudserver/runtime/luau"
	"moudserver/runtime/luau/lib"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/place"
	"moudserver/runtime/script"
	"moudserver/runtime/tree"
	_ "moudserver/runtime/worldtest" // for its class
)

// typeNames are the classes whose types go by another name than typeof gives.
var typeNames = map[string]string{"cframe": "CFrameLibrary", "udim2": "UDim2Library"}

func typeName(class string) string {
	if name, ok := typeNames[class]; ok {
		return name
	}
	return class
}

// requireSame reports the names that only the bindings, or only the definitions, have.
func requireSame(t *testing.T, of string, bound, declared []string) {
	t.Helper()
	for _, name := range bound {
		if !slices.Contains(declared, name) {
			t.Errorf("%s: internal/starter/types lacks %s", of, name)
		}
	}
	for _, name := range declared {
		if !slices.Contains(bound, name) {
			t.Errorf("%s: internal/starter/types has %s, which scripts do not", of, name)
		}
	}
}

// spell writes a member as a script reaches it, so that a method differs from a field.
func spell(name string, method bool) string {
	if method {
		return ":" + name
	}
	return "." + name
}

func spellBound(members []vm.Member) (names []string) {
	for _, m := range members {
		names = append(names, spell(m.Name, m.Method))
	}
	return names
}

// spellDeclared lists a type's own and inherited members, without its operators.
func spellDeclared(types map[string]*declaration, name string) (names []string) {
	for d := types[name]; d != nil; d = types[d.base] {
		for _, m := range d.members {
			if !strings.HasPrefix(m.name, "__") {
				names = append(names, spell(m.name, m.isMethod()))
			}
		}
	}
	return names
}

func spellTable(v vm.Value) (names []string) {
	table, _ := v.Table()
	for key := range table.All() {
		names = append(names, spell(key.String(), false))
	}
	return names
}

// liveGlobals returns the globals that a running world has and plain Luau has not.
func liveGlobals(t *testing.T) map[string]vm.Value {
	log := slog.New(slog.DiscardHandler)
	data := persist.Options{Log: log}
	db := persist.New(journal.Memory(data.Backend()), data)
	world := runtime.New(runtime.Options{Loop: script.NewVirtualLoop(time.Unix(0, 0)), DB: db, Stdout: io.Discard, Log: log})
	program, err := runtime.Compile(place.Folder{"main.luau": nil}, "", nil)
	if err == nil {
		err = world.Start(program)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { world.Stop(); _ = db.Close() })

	plain := luau.New(vm.Limits{}, lib.Host{Now: time.Now, Clock: func() float64 { return 0 }})
	defer plain.Close()
	globals := map[string]vm.Value{}
	for name, v := range world.Env().VM.Globals().All() {
		if plain.Globals().Get(name).IsNil() && name.String() != "require" {
			globals[name.String()] = v
		}
	}
	return globals
}

func TestGlobalsAreDeclared(t *testing.T) {
	_, types := outline(t)
	globals := liveGlobals(t)
	var declared []string
	for name, d := range types {
		if d.global {
			declared = append(declared, name)
		}
	}
	requireSame(t, "globals", append(slices.Collect(maps.Keys(globals)), "test"), declared)

	for name, v := range globals {
		switch d := types[name]; {
		case d == nil:
		case v.Kind() == vm.KindTable:
			requireSame(t, name, spellTable(v), spellDeclared(types, name))
		case v.IsFunction() != strings.HasPrefix(d.rest, "("), !v.IsFunction() && d.rest != ": "+typeName(v.TypeName()):
			t.Errorf("%s is a %s, and is declared as %s%s", name, v.TypeName(), name, d.rest)
		}
	}
}

func TestModulesAreDeclared(t *testing.T) {
	_, types := outline(t)
	shared, _ := sharedstores.Module().Table()
	for name, module := range map[string]vm.Value{
		"SchemaModule": schemas.Module(), "SharedModule": shared.Value(), "Guards": shared.Field("guard"),
	} {
		requireSame(t, name, spellTable(module), spellDeclared(types, name))
	}
}

func TestClassesAreDeclared(t *testing.T) {
	_, types := outline(t)
	bound := map[string][]string{}
	for name, members := range vm.Classes() {
		if name != "vector" && name != "buffer" { // Luau's own
			bound[typeName(name)] = spellBound(members)
		}
	}
	for _, name := range tree.ClassNames() {
		class := tree.ClassNamed(name)
		bound[name] = spellBound(scene.Members(class))
		if d := types[name]; d != nil && class.Base != nil && d.base != class.Base.Name {
			t.Errorf("%s extends %s, not %q", name, class.Base.Name, d.base)
		}
	}
	bound["Character"] = append(bound["Character"], ".root", ".humanoid") // its children

	declared := []string{"Signal"} // a table type, since an extern one cannot be generic
	for name, d := range types {
		if d.extern {
			declared = append(declared, name)
		}
	}
	requireSame(t, "classes", slices.Collect(maps.Keys(bound)), declared)
	for name, members := range bound {
		requireSame(t, name, members, spellDeclared(types, name))
	}
}

var (
	// optionsRead matches the calls with which bindings list the keys of a table of options.
	optionsRead = regexp.MustCompile(`(?:options\.Read\(t, [^,]+|\.Nested\("\w+"|limits\(t)((?:,\s*"\w+")+)\)`)
	word        = regexp.MustCompile(`\w+`)
	innermost   = regexp.MustCompile(`\([^(){}]*\)|\{[^(){}]*\}`)
	field       = regexp.MustCompile(`(\w+):`)
)

func keySet(keys []string) string {
	slices.Sort(keys)
	return "options { " + strings.Join(keys, ", ") + " }"
}

// fieldsOf returns the names of the fields in the text of a table type.
func fieldsOf(table string) (names []string) {
	table = strings.Trim(table, " =")
	for table = table[1 : len(table)-1]; innermost.MatchString(table); {
		table = innermost.ReplaceAllString(table, "")
	}
	for _, m := range field.FindAllStringSubmatch(table, -1) {
		names = append(names, m[1])
	}
	return names
}

func TestOptionsAreDeclared(t *testing.T) {
	var bound, declared []string
	err := filepath.WalkDir("../../runtime", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, call := range optionsRead.FindAllStringSubmatch(string(source), -1) {
			bound = append(bound, keySet(word.FindAllString(call[1], -1)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	_, types := outline(t)
	for name, d := range types {
		if strings.HasSuffix(name, "Options") {
			declared = append(declared, keySet(fieldsOf(d.rest)))
		}
	}
	requireSame(t, "option tables", bound, declared)
}
