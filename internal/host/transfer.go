package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"moudserver/admin/console"
	"moudserver/internal/transfer"
	"moudserver/persist"
	"moudserver/persist/backend"
)

// Export writes a game's data to the standard output.
func Export(ctx context.Context, options DataOptions, progress transfer.Progress) error {
	from, err := options.Settings(Read)
	if err != nil {
		return err
	}
	return transfer.Export(ctx, from, options.Stdout, progress)
}

// Backup writes a game's data to a new world.sqlite at path.
func Backup(ctx context.Context, options DataOptions, path string, progress transfer.Progress) error {
	from, err := options.Settings(Read)
	if err != nil {
		return err
	}
	return transfer.Backup(ctx, from, path, progress)
}

// ImportOptions are the settings of `moudserver data import`.
type ImportOptions struct {
	transfer.ReadOptions
	Overwrite bool
}

// Import stores all of a file in a game's data, or none of it. It returns the
// number of rows, and what the user should know of how they were read.
func Import(ctx context.Context, to DataOptions, file *os.File, options ImportOptions) (count int64, notes []string, err error) {
	if to.Catalog == "" && os.Mkdir(to.World, 0o755) == nil {
		defer os.Remove(to.World) //nolint:errcheck // it stays if anything was stored in it
	}
	data, err := to.Settings(Create)
	if err != nil {
		return 0, nil, err
	}
	data.Fleet = data.Catalog != ""
	options.MaxValue = data.WithDefaults().Limits.MaxValue
	batch, err := transfer.Read(ctx, file, options.ReadOptions)
	if err != nil {
		return 0, nil, withOutcome(fmt.Errorf("%s: %w", file.Name(), err))
	}
	defer batch.Close()

	server, err := to.Running()
	if err != nil {
		return 0, nil, err
	} else if server != nil {
		return batch.Count, batch.Notes, sendBatch(ctx, server, batch, options)
	}
	db, err := openData(ctx, data)
	if err != nil {
		return 0, nil, err
	}
	err = withOutcome(batch.Apply(ctx, db, options.Overwrite, options.Progress))
	return batch.Count, batch.Notes, errors.Join(err, db.Close())
}

func withOutcome(err error) error {
	if err == nil || errors.Is(err, backend.ErrUncertain) {
		return err
	}
	return fmt.Errorf("nothing was imported: %w", err)
}

const importPath = "/api/import"

func sendBatch(ctx context.Context, server *console.Client, batch *transfer.Batch, options ImportOptions) error {
	body, sender := io.Pipe()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		sender.CloseWithError(batch.Send(sender, options.Progress))
	}()
	reply, err := server.Post(ctx, fmt.Sprintf("%s?overwrite=%t", importPath, options.Overwrite), body)
	body.Close()
	<-sent
	if err != nil {
		return err
	}
	return reply.Close()
}

// receiveImport is the server's end of sendBatch.
func receiveImport(db *persist.DB) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		overwrite := r.URL.Query().Get("overwrite") == "true"
		batch, err := transfer.Receive(r.Body)
		if err == nil {
			defer batch.Close()
			err = batch.Apply(r.Context(), db, overwrite, func(string, int64, int64) {})
		}
		if err != nil {
			console.Fail(w, withOutcome(err))
			return
		}
		db.Log().Info("imported", "records", batch.Count, "overwrite", overwrite)
	}
}
