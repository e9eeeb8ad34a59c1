// Package starter writes a new world, and the files that teach an editor the script API.
package starter

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"moudserver/hotreload"
	"moudserver/runtime/place"
)

//go:embed world
var world embed.FS

// A file is something to put in a world's folder.
type file struct {
	name, text string
	// If the file exists already and lacks the text required, advice is printed.
	required, advice string
}

const (
	definitionsFile = ".moud/api.d.luau"

	alias    = `"moud": "./.moud"`
	settings = `	"luau-lsp.platform.type": "standard",
	"luau-lsp.sourcemap.enabled": false,
	"luau-lsp.fflags.enableNewSolver": false,
	"luau-lsp.types.definitionFiles": { "@moud": "` + definitionsFile + `" }`
	ignored = "world.sqlite*\nworld.lock\nworld.console\nfleet.sqlite*"
)

var gitignore = file{".gitignore", "# Saves, and the secrets that are kept with them\n" + ignored + "\n",
	"world.sqlite", "add these lines, to keep saves out of git:\n" + ignored}

// editorSettings are the user's to change.
var editorSettings = []file{
	{".luaurc", "{\n\t\"languageMode\": \"strict\",\n\t\"aliases\": { " + alias + `, "server": "./server", "shared": "./shared" }` + "\n}\n",
		".moud", "add this to its aliases:\n\t" + alias},
	{".vscode/settings.json", "{\n" + settings + "\n}\n", definitionsFile, "add these settings:\n" + settings},
}

// typeDefinitions are the server's to replace. It never runs them.
func typeDefinitions() []file {
	module := func(kind string) string { return header + "return (nil :: any) :: " + kind + "\n" }
	return []file{
		{name: definitionsFile, text: definitions()},
		{name: ".moud/schema.luau", text: module("SchemaModule")},
		{name: ".moud/shared.luau", text: module("SharedModule")},
	}
}

// Init writes a starter world into dir, which it makes if need be, and lists the
// files on out. It refuses a folder that holds a world, and replaces no file.
func Init(dir string, out io.Writer) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	found, err := hotreload.Scan(dir, func(name string) bool { return place.IsScript(name) || name == place.ConfigFile })
	if err != nil {
		return err
	}
	if len(found) > 0 {
		return fmt.Errorf("%s already holds a world's files, so nothing was written; `moudserver types` adds editor types to a world", dir)
	}
	files, err := worldFiles(dir)
	if err != nil {
		return err
	}
	files = append(append(append(files, gitignore), editorSettings...), typeDefinitions()...)
	return createAll(dir, files, out)
}

// Types writes the present type definitions into the world in dir, adds the
// editor settings that it lacks, and lists the files on out.
func Types(dir string, out io.Writer) error {
	if _, err := os.Stat(dir); err != nil {
		return fmt.Errorf("there is no world folder %s; `moudserver init` makes one", dir)
	}
	definitions := typeDefinitions()
	for _, f := range definitions {
		if err := os.Remove(filepath.Join(dir, f.name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return createAll(dir, append(definitions, editorSettings...), out)
}

func worldFiles(dir string) ([]file, error) {
	config, err := placeConfig(dir)
	if err != nil {
		return nil, err
	}
	files := []file{{name: place.ConfigFile, text: config}}
	err = fs.WalkDir(world, "world", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := world.ReadFile(name)
		files = append(files, file{name: strings.TrimPrefix(name, "world/"), text: string(text)})
		return err
	})
	return files, err
}

// placeConfig returns a place.toml for a world named after its folder.
func placeConfig(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	name := strings.ToValidUTF8(filepath.Base(path), "")
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
	if len(words) == 0 {
		words = []string{"game"}
	}
	text, err := toml.Marshal(struct {
		Name       string `toml:"name"`
		ID         string `toml:"id" comment:"Keeps this game's saves apart in a fleet's catalog. Do not change it once there are any."`
		MaxPlayers int    `toml:"maxPlayers"`
	}{name, strings.Join(words, "-"), place.Default().MaxPlayers})
	return string(text), err
}

// createAll writes the files that are not there yet.
func createAll(dir string, files []file, out io.Writer) error {
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		switch err := create(path, f.text); {
		case err == nil:
			fmt.Fprintln(out, "wrote", path)
		case !errors.Is(err, fs.ErrExist):
			return err
		case fileContains(path, f.required):
			fmt.Fprintln(out, "kept ", path)
		default:
			fmt.Fprintf(out, "kept  %s; %s\n", path, f.advice)
		}
	}
	return nil
}

func create(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

func fileContains(path, required string) bool {
	text, _ := os.ReadFile(path) // one that cannot be read gets the advice
	return strings.Contains(string(text), required)
}
