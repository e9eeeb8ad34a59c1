package journal

import (
	"context"

	"moudserver/persist/backend"
)

// A Source holds the rows that are not in memory. It is safe for concurrent use,
// and its methods mean what they do in backend.Backend.
type Source interface {
	Read(ctx context.Context, ref backend.Ref) (backend.Row, error)
	Scan(ctx context.Context, space backend.Space, span backend.Span) ([]backend.Row, error)
	Spaces(ctx context.Context, kind backend.Kind) ([]string, error)
	Close() error
}

// A Disk is a Source with a journal. A group of changes is durable once it is in
// the journal, and the Source shows it once it has been folded. Each method that
// writes does all of its work or none.
type Disk interface {
	Source

	// Exceeds reports whether a space has more than so many rows, much sooner than
	// Scan would. It alone of the methods below is safe for concurrent use.
	Exceeds(space backend.Space, rows int) (bool, error)

	// Replay calls fn with each group in the journal, oldest first, and returns
	// the highest revision that the disk has ever held.
	Replay(fn func(last backend.Rev, changes []Change)) (backend.Rev, error)

	// Append adds a group to the journal, and returns once it would survive a
	// power cut. last is the revision of the group's last commit. After an error,
	// the same group is offered again.
	Append(last backend.Rev, changes []Change) error

	// Fold applies changes from the journal to the rows of the Source. They are in
	// the order of backend.Ref.Compare.
	Fold(changes []Change) error

	// Trim drops the groups up to and including the one that ends at last.
	Trim(last backend.Rev) error

	// Bulk stores the chunks at one revision, which becomes the highest that the
	// disk has held. The journal is empty. It calls verify just before it commits.
	Bulk(rev backend.Rev, chunks backend.Chunks, verify func() error) error
}

// A Change is the new state of one row. It is Absent if the row was removed, and
// its Schema may be backend.KeepSchema.
type Change struct {
	Space backend.Space
	backend.Row
}
