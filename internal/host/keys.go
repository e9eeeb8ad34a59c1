package host

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"moudserver/admin/operator"
	"moudserver/internal/jsontext"
)

// Ask makes one request, and prints its reply.
func (o DataOptions) Ask(ctx context.Context, access Access, r operator.Request) error {
	return o.Operate(ctx, access, func(d operator.Doer) error {
		reply, err := d.Do(ctx, r)
		if err != nil {
			return err
		}
		return o.print(reply)
	})
}

// Get prints the value of a key.
func (o DataOptions) Get(ctx context.Context, r operator.Request) error {
	return o.Operate(ctx, Read, func(d operator.Doer) error {
		entry, err := operator.Ask[operator.Entry](ctx, d, r)
		switch {
		case err != nil:
			return err
		case entry.Value == nil:
			return r.About(operator.ErrNoValue)
		case entry.Problem != "":
			o.Log.Warn("shown as stored, since " + entry.Problem)
		}
		return o.print(entry.Value)
	})
}

// Keys prints a list of up to r.Limit keys, or of all, a page at a time.
func (o DataOptions) Keys(ctx context.Context, r operator.Request) error {
	if r.Limit < 0 {
		return errors.New("--limit cannot be negative")
	}
	return o.Operate(ctx, Read, func(d operator.Doer) error {
		out, before, end := bufio.NewWriter(o.Stdout), "[\n  ", "[]\n"
		for left := r.Limit; ; left -= r.Limit {
			if r.Limit = operator.MaxKeys; left > 0 {
				r.Limit = min(left, r.Limit)
			}
			keys, err := operator.Ask[[]operator.Text](ctx, d, r)
			if err != nil {
				return err
			}
			for _, key := range keys {
				_, _ = out.Write(jsontext.AppendString(append(out.AvailableBuffer(), before...), string(key))) // Flush reports it
				before, end, r.After = ",\n  ", "\n]\n", key
			}
			if len(keys) < r.Limit || left == r.Limit {
				_, _ = out.WriteString(end)
				return out.Flush()
			}
		}
	})
}

// Players prints the players that match a name or an id, with where their saves are.
func (o DataOptions) Players(ctx context.Context, r operator.Request) error {
	return o.Operate(ctx, Read, func(d operator.Doer) error {
		found, err := operator.Ask[[]operator.Player](ctx, d, r)
		if err != nil {
			return err
		}
		for i, p := range found {
			if found[i], err = operator.Ask[operator.Player](ctx, d, operator.Request{Action: "player", Player: p.ID}); err != nil {
				return err
			}
		}
		text, err := json.Marshal(found)
		return errors.Join(err, o.print(text))
	})
}

func (o DataOptions) print(reply []byte) error {
	var text bytes.Buffer
	if err := json.Indent(&text, bytes.TrimSpace(reply), "", "  "); err != nil {
		return err
	}
	text.WriteByte('\n')
	_, err := text.WriteTo(o.Stdout)
	return err
}
