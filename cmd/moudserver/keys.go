package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"moudserver/admin/operator"
	"moudserver/internal/host"
)

// keyCommands returns the data commands that work on one store or key.
func keyCommands(data *host.DataOptions) []*cobra.Command {
	ask := func(access host.Access) runRequest {
		return func(ctx context.Context, r operator.Request) error { return data.Ask(ctx, access, r) }
	}
	stores, _ := keyCommand("stores", "List the stores and leaderboards", ask(host.Read))
	versions, _ := keyCommand("versions STORE KEY", "List the earlier values that are kept of a key", ask(host.Read))
	restore, _ := keyCommand("restore STORE KEY VERSION", "Bring an earlier value back", ask(host.Change))
	remove, _ := keyCommand("remove STORE KEY", "Remove a value or a score, and keep its history", ask(host.Change))
	erase, _ := keyCommand("erase STORE KEY", "Remove a save for good, with its history, mail, purchases and linked scores", ask(host.Change))
	erase.Long = `Remove the save under KEY for good, with its history, mail and purchases.

Its scores go from each leaderboard that the store's "leaderboards" option has
named, and the reply lists those. Scripts note them as they give the option, so
on a world last run by version 0.1.0, run it once first. Scores that a script
wrote by itself stay: take them away with "data remove BOARD KEY".`

	players, r := keyCommand("players [NAME]", "Find players by name or id, or list those who are connected",
		func(ctx context.Context, r operator.Request) error { return data.Players(ctx, r) })
	players.Flags().IntVar(&r.Limit, "limit", 20, "list at most this many")

	keys, r := keyCommand("keys STORE", "List the keys of a store", func(ctx context.Context, r operator.Request) error { return data.Keys(ctx, r) })
	keys.Flags().StringVar((*string)(&r.Prefix), "prefix", "", "list only keys that start with this `text`")
	keys.Flags().StringVar((*string)(&r.After), "after", "", "start after this `key`")
	keys.Flags().IntVar(&r.Limit, "limit", 0, "list at most this many (default all)")

	get, r := keyCommand("get STORE KEY", "Print a value", func(ctx context.Context, r operator.Request) error { return data.Get(ctx, r) })
	get.Flags().Int64Var(&r.Version, "version", 0, "print the earlier value with this `number`")

	top, r := keyCommand("top STORE", "Print the best scores of an ordered store or a leaderboard", ask(host.Read))
	top.Flags().IntVar(&r.Limit, "limit", 10, "list at most this many")
	top.Flags().StringVar(&r.Window, "window", "", "a leaderboard's `window`: all, day, week, yesterday or lastWeek (default all)")
	top.Flags().BoolVar(&r.Ascending, "ascending", false, "list an ordered store lowest first")

	return []*cobra.Command{stores, players, keys, get, newSet(data), remove, top, versions, restore, erase}
}

func newSet(data *host.DataOptions) *cobra.Command {
	var baseFile string
	cmd, r := keyCommand("set STORE KEY [VALUE]", "Store a value", func(ctx context.Context, r operator.Request) error {
		if baseFile != "" {
			base, err := os.ReadFile(baseFile)
			if err != nil {
				return err
			}
			r.Base = operator.Text(base)
		}
		return data.Ask(ctx, host.Create, r)
	})
	cmd.Long = `Store the JSON VALUE under KEY, and print what was stored. If VALUE is left out
or is "-", it is read from standard input. The old value is kept as a version.

With --base, only the difference between that file and VALUE is applied, so what
the player has done since the file was made stays.`
	cmd.Example = `  moudserver data set settings motd '"Welcome"'
  moudserver data get players KEY | tee old.json | jq '.bag += ["sword"]' > new.json
  moudserver data set players KEY --base old.json < new.json`
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usageError(cmd, fmt.Errorf("%w (a negative number goes last, after --)", err))
	})
	cmd.Flags().StringVar(&baseFile, "base", "", "the `file` that holds the value which VALUE was made from")
	cmd.Flags().BoolVar(&r.Force, "force", false, "with --base, overwrite the parts that the game has changed too")
	return cmd
}

type runRequest func(context.Context, operator.Request) error

// keyCommand returns a command that builds a request from its usage line: the action, then the names of its arguments.
func keyCommand(usage, short string, run runRequest) (*cobra.Command, *operator.Request) {
	words := strings.Fields(usage)
	r, names := &operator.Request{Action: words[0]}, words[1:]
	cmd := &cobra.Command{
		Use: usage, Short: short, ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < len(names) && strings.HasSuffix(usage, "]") {
				return takes(names[:len(names)-1]...)(cmd, args)
			}
			return takes(names...)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			for i, name := range names {
				if err := setArgument(r, name, args[min(i, len(args)):], cmd.InOrStdin()); err != nil {
					return err
				}
			}
			return run(cmd.Context(), *r)
		},
	}
	if strings.Contains(usage, "STORE") {
		cmd.Flags().StringVar((*string)(&r.Kind), "kind", "", "the `kind` of STORE, if it is new or shares its name: store, ordered, leaderboard or shared")
	}
	return cmd, r
}

// setArgument stores the argument that the usage calls name in r. It is rest[0], or was left out if rest is empty.
func setArgument(r *operator.Request, name string, rest []string, stdin io.Reader) (err error) {
	switch {
	case name == "[VALUE]" && (len(rest) == 0 || rest[0] == "-"):
		text, err := io.ReadAll(stdin)
		r.Value = operator.Text(text)
		return err
	case len(rest) == 0:
	case name == "STORE":
		r.Store = operator.Text(rest[0])
	case name == "KEY":
		r.Key = operator.Text(rest[0])
	case name == "[VALUE]":
		r.Value = operator.Text(rest[0])
	case name == "[NAME]":
		r.Player = rest[0]
	case name == "VERSION":
		if r.Version, err = strconv.ParseInt(rest[0], 10, 64); err != nil {
			return fmt.Errorf("%q is not the number of a version; `moudserver data versions` lists them", rest[0])
		}
	}
	return nil
}
