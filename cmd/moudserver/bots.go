package main

import (
	"time"

	"github.com/spf13/cobra"

	"moudserver/clients/bots"
)

func newBots() *cobra.Command {
	var options bots.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "bots URL",
		Short: "Connect many players, and report throughput and latency",
		Long: `Connect guests to the server whose play page is at URL.

By default they walk about, press the buttons that they can see and follow
teleports. With --remote they call that Remote or RemoteFunction instead. They
are real players, so their saves are kept unless the server runs with --memory
or --scratch.

The exit status is 1 if a bot was refused or lost its connection. If one of the
server's limits was the cause, the error names the setting to raise.`,
		Example: `  moudserver bots http://127.0.0.1:7777
  moudserver bots http://127.0.0.1:7777 -c 64 --remote buy --args '["boots"]' --rate 0`,
		Args:              takes("URL"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := bots.Run(cmd.Context(), args[0], options)
			if report != nil {
				report.Print(cmd.OutOrStdout(), asJSON)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.IntVarP(&options.Connections, "connections", "c", 10, "how many players to connect")
	flags.DurationVarP(&options.Duration, "duration", "d", 10*time.Second, "how long to play once all have joined")
	flags.Float64Var(&options.Rate, "rate", 5, "messages a second from each player; 0 calls a RemoteFunction again as soon as it answers")
	flags.StringVar(&options.Remote, "remote", "", "the `name` of a Remote or RemoteFunction to call")
	flags.StringVar(&options.Args, "args", "[]", "the arguments for --remote, as a JSON `array`")
	flags.BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}
