// Package transfer moves a game's data in and out whole: exports, imports and
// backups. Its memory does not grow with the number of rows. Nothing in it is
// safe for concurrent use.
package transfer

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"

	"moudserver/internal/jsontext"
	"moudserver/persist/backend"
	"moudserver/persist/boards"
	"moudserver/persist/open"
)

// Version is that of the records that Export writes, and the highest that Read takes.
const Version = 1

// The types of the first and last records of an export. The others have a Role.
const (
	headerType = "moudserver"
	endType    = "end"
)

// A Progress is told how far a stage of the work has come. total is 0 when it is
// not known, and done then counts records.
type Progress func(stage string, done, total int64)

// Export writes every stored row of a game to w, as JSON Lines.
func Export(ctx context.Context, from open.Options, w io.Writer, progress Progress) error {
	out := bufio.NewWriterSize(w, 256<<10)
	fmt.Fprintf(out, `{"type":%q,"version":%d}`+"\n", headerType, Version)
	var line []byte
	var count int64
	err := open.Dump(ctx, from, func(space backend.Space, row backend.Row) error {
		address, err := addressOf(space.Ref(row.Key))
		if err != nil {
			return err
		}
		if line, err = appendRecord(line[:0], address, row); err != nil {
			return fmt.Errorf("%v is damaged; replace or remove it, and export again: %w", address, err)
		}
		count++
		progress("exporting", count, 0)
		_, err = out.Write(line)
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, `{"type":%q,"records":%d}`+"\n", endType, count)
	return out.Flush()
}

func appendRecord(line []byte, a Address, row backend.Row) ([]byte, error) {
	line = append(append(line, `{"type":"`...), a.Role...)
	line = jsontext.AppendString(append(line, `","store":`...), a.Store)
	if a.Window != "" {
		line = jsontext.AppendString(append(line, `,"window":`...), a.Window)
	}
	line = jsontext.AppendString(append(line, `,"key":`...), a.Key)
	if a.Purchase != "" {
		line = jsontext.AppendString(append(line, `,"id":`...), a.Purchase)
	}
	if a.Number != 0 {
		line = strconv.AppendInt(append(line, `,"number":`...), a.Number, 10)
	}
	if a.Role.Kind().Scored() {
		return append(jsontext.AppendNumber(append(line, `,"score":`...), row.Score), "}\n"...), boards.CheckScore(row.Score)
	}
	if row.Schema != 0 {
		line = strconv.AppendInt(append(line, `,"schema":`...), int64(row.Schema), 10)
	}
	text, err := backend.Unpack(row.Value)
	if err == nil {
		err = jsontext.Valid(text)
	}
	if bytes.IndexByte(text, '\n') >= 0 { // only in a row that was written with another program
		text = bytes.ReplaceAll(text, []byte("\n"), []byte(" "))
	}
	return append(append(append(line, `,"value":`...), text...), "}\n"...), err
}
