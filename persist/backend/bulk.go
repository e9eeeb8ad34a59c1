package backend

import (
	"context"
	"errors"
	"iter"
)

// ErrNoBulk is returned by Bulk where nothing is saved.
var ErrNoBulk = errors.New("this server saves nothing, so nothing can be imported into it")

// A Chunk is a run of rows of one space, in the byte order of their keys.
type Chunk struct {
	Space   Space
	Rows    []Row // their revisions are ignored
	Replace bool  // without it, a row that exists is ErrConflict
	Clear   []Ref // first, every row whose key begins with one of these is removed; none is scored
}

// Chunks yields what a bulk write stores. An error ends the write.
type Chunks = iter.Seq2[Chunk, error]

// A Bulker is a backend that can commit more rows than fit in memory.
type Bulker interface {
	// Bulk stores all of the chunks or none, durably, and gives each row a new
	// revision. It calls verify last, at a moment from which no other commit that
	// changes a stored row can be applied before its own. verify may only read.
	Bulk(ctx context.Context, chunks Chunks, verify func() error) error
}

// A Visitor is given each stored row in turn, in the order of Ref.Compare. An
// error ends the visit.
type Visitor func(Space, Row) error
