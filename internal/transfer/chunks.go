package transfer

import (
	"errors"

	"moudserver/persist/backend"
)

// A chunk is full at either of these.
const (
	chunkRows  = 2048
	chunkBytes = 2 << 20
)

var errAbandoned = errors.New("no more chunks are wanted")

// inChunks groups the rows that visit adds, in order, for a bulk write. If they
// replace others, the rows that depended on those are cleared.
func inChunks(replace bool, visit func(add backend.Visitor) error) backend.Chunks {
	return func(yield func(backend.Chunk, error) bool) {
		var chunk backend.Chunk
		bytes := 0
		err := visit(func(space backend.Space, row backend.Row) error {
			if space != chunk.Space || len(chunk.Rows) == chunkRows || bytes >= chunkBytes {
				if len(chunk.Rows) > 0 && !yield(chunk, nil) {
					return errAbandoned
				}
				// checkConflicts has already allowed any system row that exists to be replaced.
				chunk, bytes = backend.Chunk{Space: space, Replace: replace || space.Kind == backend.KindSystem}, 0
			}
			chunk.Rows, bytes = append(chunk.Rows, row), bytes+len(row.Value)
			if !replace {
				return nil
			}
			address, err := addressOf(space.Ref(row.Key))
			chunk.Clear = append(chunk.Clear, address.Dependents()...)
			return err
		})
		if !errors.Is(err, errAbandoned) && (err != nil || len(chunk.Rows) > 0) {
			yield(chunk, err)
		}
	}
}
