package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"moudserver/internal/host"
	"moudserver/internal/transfer"
)

func newImport(data *host.DataOptions) *cobra.Command {
	var options host.ImportOptions
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Store an export, a moud.db, or saves from a Roblox library",
		Long: `Store all of FILE, or none of it. "-" is the standard input.

An export or a moud.db needs no flags. JSON Lines of {"key", "value"} records
need --format and --store. Nothing is overwritten without --overwrite, and a key
with an open session never is.`,
		Example: `  moudserver data import my-game.jsonl --world my-game --catalog postgres://moud@localhost/moud
  moudserver data import old-world/moud.db --world my-game
  moudserver data import dump.jsonl --format profilestore --store players --world my-game`,
		Args: takes("FILE"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			file := os.Stdin
			if args[0] != "-" {
				if file, err = os.Open(args[0]); err != nil {
					return err
				}
				defer file.Close()
			}
			progress := progressMeter(cmd)
			options.Progress = progress.Show
			count, notes, err := host.Import(cmd.Context(), *data, file, options)
			if progress.Clear(); err != nil {
				return err
			}
			for _, note := range notes {
				data.Log.Warn(note)
			}
			_, err = fmt.Fprintf(data.Stdout, `{"imported":%d}`+"\n", count)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Format, "format", "", "what FILE holds: "+strings.Join(transfer.Formats, ", "))
	flags.StringVar(&options.Store, "store", "", "the `name` of the store that keys and values go into")
	flags.BoolVar(&options.Overwrite, "overwrite", false, "replace what is stored under the same keys")
	flags.BoolVar(&options.KeepSecret, "keep-secret", false, "keep the destination's secret for guest tokens, and leave out the export's")
	flags.BoolVar(&options.KeepVersions, "keep-versions", false, "take Lapis's or DocumentService's count of migrations as the schema version")
	return cmd
}
