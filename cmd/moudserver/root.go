package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// version is set for a release with -ldflags "-X main.version=...".
var version = "0.1.1"

func newRoot() *cobra.Command {
	root := newRun()
	root.Use = "moudserver WORLD"
	root.Short = "A game server for Luau scripts, with saves built in"
	root.Long = `moudserver runs a folder of Luau scripts as a game server. It keeps their
saves in world.sqlite, and reloads when a script is saved.

"moudserver WORLD" is short for "moudserver run WORLD".`
	root.Example = ""
	root.Version = version
	root.SilenceErrors, root.SilenceUsage, root.SuggestionsMinimumDistance = true, true, 2
	root.Args = worldOrCommand
	run := root.RunE
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		return run(cmd, args)
	}
	root.SetFlagErrorFunc(usageError)
	root.PersistentFlags().Var(new(logFormat("text")), logFormatFlag, "write the log as text or json")
	root.AddCommand(
		newInit(),
		newRun(),
		newExec(),
		newCheck(),
		newBots(),
		newFleet(),
		newTest(),
		newTypes(),
		newData(),
		newBackup(),
	)
	root.ValidArgsFunction = completeCommand
	completeFlags(root)
	return root
}

// worldOrCommand tells a misspelt command from a world.
func worldOrCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if _, err := os.Stat(args[0]); err != nil {
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return fmt.Errorf("there is no command or world folder %q; did you mean %q?", args[0], near[0])
		}
	}
	return takes("WORLD")(cmd, args)
}

// takes checks that a command has the named arguments.
func takes(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return usageError(cmd, fmt.Errorf("missing %s", strings.Join(names[len(args):], " and ")))
		} else if len(args) > len(names) {
			return usageError(cmd, fmt.Errorf("unexpected argument %q", args[len(names)]))
		}
		return nil
	}
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s\nsee %s --help", err, cmd.UseLine(), cmd.CommandPath())
}
