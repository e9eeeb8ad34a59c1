package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"moudserver/internal/host"
	"moudserver/internal/transfer"
	"moudserver/runtime"
)

// flagChoices are the flags that take one of a few words.
var flagChoices = map[string][]string{
	"format":     transfer.Formats,
	"kind":       {"store", "ordered", "leaderboard", "shared"},
	"log-format": {"text", "json"},
	"window":     {"all", "day", "week", "yesterday", "lastWeek"},
}

// completeFlags tells shells what the flags of cmd and of its commands take.
// A flag whose help calls its value a `folder` or a `file` is offered those.
func completeFlags(cmd *cobra.Command) {
	register := func(flag *pflag.Flag) {
		complete := cobra.NoFileCompletions
		switch value, _ := pflag.UnquoteUsage(flag); {
		case flagChoices[flag.Name] != nil:
			complete = cobra.FixedCompletions(flagChoices[flag.Name], cobra.ShellCompDirectiveNoFileComp)
		case flag.Name == "place":
			complete = completePlace
		case value == "folder":
			complete = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
		case value == "file", flag.Name == "catalog":
			return // files are the default
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // fails only for a flag that was visited already
	}
	cmd.Flags().VisitAll(register)
	cmd.PersistentFlags().VisitAll(register)
	for _, inner := range cmd.Commands() {
		completeFlags(inner)
	}
}

// completeFolder has shells offer folders as the first argument, and files after it.
func completeFolder(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// completeCommand completes the root's argument, a command or a world. It cannot filter
// for folders, since shells would take the commands' names for the folder to look in.
// Shells offer files when no command matches.
var completeCommand = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)

// completePlace offers the places of the world that is named before the flag.
func completePlace(_ *cobra.Command, args []string, _ string) (places []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		if folder, err := host.ReadFolder(args[0]); err == nil {
			if program, err := runtime.Compile(folder, "", nil); err == nil {
				places = program.Config.AllPlaces
			}
		}
	}
	return places, cobra.ShellCompDirectiveNoFileComp
}
