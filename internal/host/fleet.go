package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"moudserver/internal/supervisor"
	"moudserver/persist/backend/single/sqlite"
	"moudserver/runtime/place"
)

// CatalogVariable is the environment variable that stands for --catalog.
const CatalogVariable = "MOUD_CATALOG"

// fleetFile is the catalog of a fleet that is given no other.
const fleetFile = "fleet.sqlite"

// portStep leaves room for a console beside each place.
const portStep = 2

// FleetOptions are the settings of `moudserver fleet`.
type FleetOptions struct {
	Output
	Stderr          io.Writer
	World           string
	Data            string // the folder of fleetFile; World by default
	Catalog         string
	Listen, Console string   // of the first place
	AnyConsole      bool     // as in RunOptions
	PublicURL       string   // in which {place} and {port} stand for those of each server
	RunFlags        []string // for every server
}

// Fleet runs a server process for each place of a world, until ctx ends.
func Fleet(ctx context.Context, options FleetOptions) error {
	children, err := options.children()
	if err != nil {
		return err
	}
	if options.Catalog == "" {
		if options.Catalog, err = options.defaultCatalog(); err != nil {
			return err
		}
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	// Any user can read a command line, and the catalog's address may hold a password.
	servers := &supervisor.Supervisor{
		Program: program, Env: []string{CatalogVariable + "=" + options.Catalog},
		Stdout: options.Stdout, Stderr: options.Stderr, Log: options.Log, Unnamed: options.JSONLog,
	}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer close(hangups)
	defer signal.Stop(hangups)
	go func() {
		for hangup := range hangups {
			servers.Signal(hangup)
		}
	}()
	return servers.Run(ctx, children)
}

func (o FleetOptions) children() ([]supervisor.Child, error) {
	for _, flag := range o.RunFlags {
		name, _, _ := strings.Cut(flag, "=")
		if slices.Contains([]string{"--catalog", "--data", "--listen", "--console", "--public-url", "--log-format"}, name) {
			return nil, fmt.Errorf("give %s before the --", name)
		}
		if slices.Contains([]string{"--place", "--memory", "--scratch"}, name) {
			return nil, fmt.Errorf("%s is for one server; use it with `moudserver run`", name)
		}
	}
	folder, err := ReadFolder(o.World)
	if err != nil {
		return nil, err
	}
	config, err := place.ReadConfig(folder)
	if err != nil {
		return nil, err
	}
	var children []supervisor.Child
	for i, name := range folder.Places(config) {
		listen, err := nthAddress(o.Listen, i)
		if err != nil {
			return nil, fmt.Errorf("--listen: %w", err)
		}
		console, err := nthAddress(o.Console, i)
		if err != nil {
			return nil, fmt.Errorf("--console: %w", err)
		}
		args := []string{"run", "--supervised", "--place", name, "--listen", listen, "--console", console}
		if o.AnyConsole {
			args = append(args, "--any-console")
		}
		if o.JSONLog {
			args = append(args, "--log-format", "json")
		}
		if o.PublicURL != "" {
			_, port, _ := net.SplitHostPort(listen)
			public := strings.NewReplacer("{place}", name, "{port}", port).Replace(o.PublicURL)
			if i > 0 && public == o.PublicURL {
				return nil, errors.New("each place needs a URL of its own: put {place} or {port} in --public-url")
			}
			args = append(args, "--public-url", public)
		}
		children = append(children, supervisor.Child{Name: name, Args: slices.Concat(args, o.RunFlags, []string{"--", o.World})})
	}
	return children, nil
}

// nthAddress returns where place n listens, if place 0 does on first.
func nthAddress(first string, n int) (string, error) {
	host, port, err := net.SplitHostPort(first)
	if err != nil || port == "0" {
		return first, err
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return "", fmt.Errorf("%q is not a port number", port)
	}
	return net.JoinHostPort(host, strconv.Itoa(int(number)+n*portStep)), nil
}

func (o FleetOptions) defaultCatalog() (string, error) {
	dir := cmp.Or(o.Data, o.World)
	path := filepath.Join(dir, fleetFile)
	if missing(path) && !missing(filepath.Join(dir, sqlite.FileName)) {
		o.Log.Warn("a fleet does not read world.sqlite; `moudserver data export` and `data import` bring its saves over", "catalog", path)
	}
	return path, os.MkdirAll(dir, 0o755)
}

// untilInputEnds returns a context that also ends with standard input, which is
// how a server learns that its fleet has stopped, or has been killed.
func untilInputEnds(ctx context.Context) context.Context {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin) // an error ends the input too
	}()
	return ctx
}
