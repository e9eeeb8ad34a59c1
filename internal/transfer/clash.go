package transfer

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"moudserver/gateway/identity"
	"moudserver/persist/backend"
)

var errOtherSecret = errors.New("the destination holds data, and signs guest tokens with another secret than the export's; " +
	"add --keep-secret for its own guests to keep their ids, or --overwrite for the export's to")

// checkClashes names the first row of the file that would replace a stored one.
func (b *Batch) checkClashes(ctx context.Context, rows backend.Backend, progress Progress) error {
	var first item
	var done, clashes int64
	stored := keyCursor{rows: rows}
	err := b.each(func(it *item) error {
		done++
		progress("checking", done, b.Count)
		clash, err := stored.has(ctx, it.Ref)
		if clash && it.Kind == backend.KindSystem {
			clash, err = b.wouldLose(ctx, rows, it)
		}
		if clash {
			if clashes++; clashes == 1 || it.line < first.line {
				first = *it
			}
		}
		return err
	})
	switch {
	case err != nil || clashes == 0:
		return err
	case clashes > 1:
		return first.fault(fmt.Sprintf("exists already, the first of %d records that do; add --overwrite to replace them", clashes))
	case first.Ref == identity.SecretRef:
		return atLine(first.line, errOtherSecret)
	}
	return first.fault("exists already; add --overwrite to replace it")
}

// wouldLose reports whether anything is lost when a system row is replaced.
// Nothing is by an equal row, or by the secret of a game that has stored nothing yet.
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

// A keyCursor tells which rows exist, when asked in order, with a scan for many at a time.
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
		// Without its last byte the key comes shortly before itself.
		span := backend.Span{After: max(c.after, ref.Key[:max(len(ref.Key)-1, 0)]), Limit: 256, KeysOnly: true}
		if c.page, err = c.rows.Scan(ctx, c.space, span); err != nil {
			return false, err
		}
		if c.ended = len(c.page) < span.Limit; !c.ended {
			c.after = c.page[len(c.page)-1].Key
		}
	}
}
