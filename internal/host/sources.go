package host

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"moudserver/hotreload"
	"moudserver/runtime"
	"moudserver/runtime/place"
)

// sources follows a world's folder, and compiles it when it changes or SIGHUP asks.
type sources struct {
	dir      string
	place    string
	watcher  *hotreload.Watcher // nil under --no-watch
	hangup   chan os.Signal
	previous *runtime.Program
}

// A version is the folder at one moment.
type version struct {
	folder  place.Folder
	program *runtime.Program
	err     error
}

// followSources returns the folder's sources, and their first version.
func followSources(options RunOptions) (*sources, version, error) {
	s := &sources{dir: options.World, place: options.Place, hangup: make(chan os.Signal, 1)}
	err := checkFolder(s.dir)
	if err == nil && !options.NoWatch {
		s.watcher, err = hotreload.Watch(s.dir, hotreload.Options{Match: place.RunsOnServer, Poll: options.Poll})
	}
	if err != nil {
		return nil, version{}, err
	}
	signal.Notify(s.hangup, syscall.SIGHUP)
	if s.watcher == nil {
		return s, s.scan(), nil
	}
	return s, s.compile(<-s.watcher.Changes()), nil
}

// next waits for the next version. ok is false once ctx has ended.
func (s *sources) next(ctx context.Context) (v version, ok bool) {
	var changes <-chan hotreload.Change
	if s.watcher != nil {
		changes = s.watcher.Changes()
	}
	for {
		select {
		case change, open := <-changes:
			return s.compile(change), open
		case <-s.hangup:
			if s.watcher == nil {
				return s.scan(), true
			}
			s.watcher.Rescan()
		case <-ctx.Done():
			return version{}, false
		}
	}
}

// forward gives each further version to the world, until ctx ends.
func (s *sources) forward(ctx context.Context, world *runtime.World) {
	for v, ok := s.next(ctx); ok; v, ok = s.next(ctx) {
		if v.err != nil {
			world.Refuse(v.err)
		} else {
			world.Submit(v.program)
		}
	}
}

func (s *sources) scan() version {
	snapshot, err := hotreload.Scan(s.dir, place.RunsOnServer)
	return s.compile(hotreload.Change{Snapshot: snapshot, Err: err})
}

func (s *sources) compile(change hotreload.Change) version {
	v := version{folder: place.Folder(change.Snapshot), err: change.Err}
	if v.err == nil {
		v.program, v.err = runtime.Compile(v.folder, s.place, s.previous)
	}
	if v.err == nil {
		s.previous = v.program
	}
	return v
}

func (s *sources) close() {
	if s.watcher != nil {
		s.watcher.Close()
	}
}
