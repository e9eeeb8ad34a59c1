// Package hotreload reads the source files of a folder, and reports when their
// contents change. It suits any program that reloads itself on save.
package hotreload

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// MaxFileSize is the most bytes that a matched file may hold.
const MaxFileSize = 16 << 20

// A Snapshot holds the contents of each matched file, under its slash-separated
// path from the folder. Snapshots share their bytes, which must not be changed.
type Snapshot map[string][]byte

// Equal reports whether both hold the same files with the same contents.
func (s Snapshot) Equal(other Snapshot) bool { return maps.EqualFunc(s, other, bytes.Equal) }

// Scan reads the files below dir whose paths match, and opens no other file.
// It skips dot-folders and node_modules, and follows no link out of dir: a
// matched file that is such a link is an error, as is one over MaxFileSize.
func Scan(dir string, match func(rel string) bool) (Snapshot, error) {
	return (&scanner{dir: dir, match: match}).scan()
}

// A scanner remembers what it has read, so that a later scan opens only the
// files that may have changed.
type scanner struct {
	dir   string
	match func(rel string) bool
	enter func(folder string) error // if set, called before a folder is listed

	// timeStep is the resolution of modification times. A file that was read within
	// that of its last change may have changed again unseen, so it is not cached.
	timeStep time.Duration

	root  string          // dir, with its links resolved
	files map[string]file // by resolved path
	links map[string]bool // the links that the last scan met
}

type file struct {
	info     fs.FileInfo
	contents []byte
	read     time.Time
}

// A pass is the state of one scan.
type pass struct {
	*scanner
	found Snapshot
	seen  map[string]file
}

func (s *scanner) scan() (Snapshot, error) {
	root, err := filepath.Abs(s.dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, err
	}
	s.root, s.links = root, map[string]bool{}
	p := pass{s, make(Snapshot, len(s.files)), make(map[string]file, len(s.files))}
	if err := p.folder("", []string{root}); err != nil {
		return nil, err
	}
	s.files = p.seen
	return p.found, nil
}

// folder scans the last of ancestors, the resolved folders from the root down.
func (p pass) folder(rel string, ancestors []string) error {
	dir := ancestors[len(ancestors)-1]
	if p.enter != nil {
		if err := p.enter(dir); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		err := p.entry(path.Join(rel, entry.Name()), filepath.Join(dir, entry.Name()), entry.Type(), ancestors)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // it may be deleted during the scan
			return err
		}
	}
	return nil
}

func (p pass) entry(rel, abs string, mode fs.FileMode, ancestors []string) error {
	switch {
	case mode&fs.ModeSymlink != 0:
		return p.link(rel, abs, ancestors)
	case mode.IsDir() && !skipped(path.Base(rel)) && !slices.Contains(ancestors, abs):
		return p.folder(rel, append(ancestors, abs))
	case mode.IsRegular() && p.wanted(rel):
		return p.file(rel, abs)
	}
	return nil
}

func (p pass) link(rel, abs string, ancestors []string) error {
	p.links[abs] = true
	info, err := os.Stat(abs)
	if err != nil {
		return nil //nolint:nilerr // a link that dangles or loops holds nothing to read
	}
	target, err := filepath.EvalSymlinks(abs)
	if err != nil {
		return err
	}
	to, inside := p.relative(target)
	switch {
	case info.IsDir() && !inside, !info.IsDir() && !p.wanted(rel):
		return nil
	case !inside:
		return fmt.Errorf("%s is a link to a file outside the folder; copy the file in", rel)
	case !info.IsDir() && !p.match(to):
		return fmt.Errorf("%s is a link to %s, which is not a source file", rel, to)
	}
	return p.entry(rel, target, info.Mode(), ancestors)
}

func (p pass) file(rel, abs string) error {
	info, err := os.Stat(abs)
	if err != nil {
		return err
	}
	f, known := p.files[abs]
	if !known || !p.unchanged(f, info) {
		f = file{info: info, read: time.Now()}
		if f.contents, err = readLimited(rel, abs, info.Size()); err != nil {
			return err
		}
	}
	p.seen[abs], p.found[rel] = f, f.contents
	return nil
}

func (s *scanner) unchanged(f file, now fs.FileInfo) bool {
	return f.info.Size() == now.Size() && f.info.ModTime().Equal(now.ModTime()) &&
		os.SameFile(f.info, now) && f.read.Sub(now.ModTime()).Abs() >= s.timeStep
}

// relative returns the slash-separated path of abs from the root.
func (s *scanner) relative(abs string) (rel string, inside bool) {
	rel, err := filepath.Rel(s.root, abs)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// wanted leaves out Emacs's locks and macOS's attribute files, which keep the
// extension of the file that they belong to.
func (s *scanner) wanted(rel string) bool {
	name := path.Base(rel)
	return !strings.HasPrefix(name, ".#") && !strings.HasPrefix(name, "._") && s.match(rel)
}

func skipped(folder string) bool {
	return strings.HasPrefix(folder, ".") || folder == "node_modules" || folder == "lost+found"
}

func readLimited(rel, abs string, size int64) ([]byte, error) {
	if size > MaxFileSize {
		return nil, fmt.Errorf("%s holds %d bytes, and a source file may hold at most %d MiB", rel, size, MaxFileSize>>20)
	}
	f, err := os.Open(abs)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	contents := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = contents.ReadFrom(io.LimitReader(f, MaxFileSize))
	return contents.Bytes(), err
}
