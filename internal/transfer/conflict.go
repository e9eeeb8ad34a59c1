package transfer

import (
	"bytes"
	"context"
	"errors"

	"moudserver/gateway/identity"
	"moudserver/persist/backend"
)

var errOtherSecret = errors.New("the destination holds data, and signs guest tokens with another secret than the export's; " +
	"add --keep-secret for its own guests to keep their ids, or --overwrite for the export's to")

// checkConflicts names the first row of the file that would replace a stored one.
func (b *Batch) checkConflicts(ctx context.Context, rows backend.Backend, progress Progress) error {
	var first item
	var done, conflicts int64
	stored := keyCursor{rows: rows}
	err := b.each(func(it *item) error {
		done++
		progress("checking", done, b.Count)
		conflict, err := stored.has(ctx, it.Ref)
		if conflict && it.Kind == backend.KindSystem {
			conflict, err = b.wouldLose(ctx, rows, it)
		}
		if conflict {
			if conflicts++; conflicts == 1 || it.line < first.line {
				first = *it
			}
		}
		return err
	})
	switch {
	case err != nil || conflicts == 0:
		return err
	case conflicts > 1:
		return first.errorf("exists already, the first of %d records that do; add --overwrite to replace them", conflicts)
	case first.Ref == identity.SecretRef:
		return atLine(first.line, errOtherSecret)
	}
	return first.errorf("exists already; add --overwrite to replace it")
}

// wouldLose reports whether replacing a system row loses anything. It does not if
// the rows are equal, or if the row is the secret of a game that has no data yet.
func (b *Batch) wouldLose(ctx context.Context, rows backend.Backend, it *item) (bool, error) {
	row, err := rows.Read(ctx, it.Ref)
	incoming, readErr := b.value(it)
	if err := errors.Join(err, readErr); err != nil || bytes.Equal(row.Value, incoming) {
		return false, err
	}
	if it.Ref != identity.SecretRef {
		return true, nil
	}
	return backend.HoldsRows(ctx, rows, backend.KindSystem-1)
}

// A keyCursor tells which rows exist. It must be asked in key order, and scans a page at a time.
type keyCursor struct {
	rows  backend.Backend
	space backend.Space
	page  []backend.Row // the keys that have yet to be passed
	after string        // the last key read
	ended bool
}

func (c *keyCursor) has(ctx context.Context, ref backend.Ref) (_ bool, err error) {
	if ref.Space != c.space {
		*c = keyCursor{rows: c.rows, space: ref.Space}
	}
	for {
		for len(c.page) > 0 && c.page[0].Key < ref.Key {
			c.page = c.page[1:]
		}
		if len(c.page) > 0 || c.ended {
			return len(c.page) > 0 && c.page[0].Key == ref.Key, nil
		}
		// After is exclusive, so start from the key without its last byte.
		span := backend.Span{After: max(c.after, ref.Key[:max(len(ref.Key)-1, 0)]), Limit: 256, KeysOnly: true}
		if c.page, err = c.rows.Scan(ctx, c.space, span); err != nil {
			return false, err
		}
		if c.ended = len(c.page) < span.Limit; !c.ended {
			c.after = c.page[len(c.page)-1].Key
		}
	}
}
