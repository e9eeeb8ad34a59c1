package transfer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"moudserver/gateway/identity"
	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/shared"
)

// The formats that are not a library's.
const (
	formatExport = "export"
	formatMoud   = "moud"
	formatPlain  = "plain"
	formatRaw    = "raw" // plain, even where a value looks like a library's
)

// Formats lists what Read takes.
var Formats = []string{formatExport, formatMoud, "profilestore", "profileservice", "lapis", "documentservice", "datakeep", formatPlain, formatRaw}

// longestLine leaves room, around the largest value by default, for escapes and white space.
const longestLine = 48 << 20

// ReadOptions say how to read a file.
type ReadOptions struct {
	Format       string // by default an export, or a moud.db
	Store        string // for the formats whose records name none
	KeepVersions bool   // a library's count of migrations becomes the schema version
	KeepSecret   bool   // an export's secret for guest tokens is left out
	MaxValue     int    // of the destination, in bytes
	Progress     Progress
}

func (o *ReadOptions) check() error {
	o.Format = strings.ToLower(o.Format)
	namesStores := o.Format == "" || o.Format == formatExport || o.Format == formatMoud
	switch {
	case o.Format != "" && !slices.Contains(Formats, o.Format):
		return fmt.Errorf("there is no format %q; the formats are %s", o.Format, strings.Join(Formats, ", "))
	case namesStores && o.Store != "":
		return errors.New("--store needs the --format of a file of keys and values; an export and a moud.db name their own stores")
	case o.KeepVersions && libraryNamed(o.Format).version == "":
		return errors.New("--keep-versions is for the formats lapis and documentservice")
	case namesStores:
		return nil
	case o.Store == "":
		return fmt.Errorf("--format %s needs --store, to say which store the saves go into", o.Format)
	}
	_, err := Address{Role: RoleSave, Store: o.Store, Key: "any"}.Ref()
	return err
}

// A reader fills a batch from one file.
type reader struct {
	ReadOptions
	batch *Batch
	line  int64
	texts canonicalizer
}

// Read checks every record of a file, and returns its rows. The caller closes the batch.
func Read(ctx context.Context, file *os.File, options ReadOptions) (*Batch, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	counted := &countingReader{Reader: file, progress: options.Progress}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		counted.size = info.Size()
	}
	in := bufio.NewReaderSize(counted, 256<<10)
	start, _ := in.Peek(len(sqliteMagic)) // the next read meets any error again
	isDatabase := string(start) == sqliteMagic

	return buildBatch(func(batch *Batch) error {
		r := &reader{ReadOptions: options, batch: batch}
		switch {
		case isDatabase && (r.Format == "" || r.Format == formatMoud):
			return r.readMoud(ctx, in, file.Name())
		case isDatabase:
			return errors.New("it is a SQLite database, not JSON Lines; for a moud.db, leave out --format and --store")
		case r.Format == formatMoud:
			return errors.New("it is not a SQLite database, so it is not a moud.db")
		case bytes.HasPrefix(start, []byte("\x1f\x8b")) || bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")):
			return errors.New("it is compressed; unpack it, as in: zcat FILE | moudserver data import -")
		case r.Format == "" || r.Format == formatExport:
			return r.readLines(ctx, counted, in, &exportReader{reader: r})
		}
		return r.readLines(ctx, counted, in, &foreignReader{reader: r, library: libraryNamed(r.Format)})
	})
}

// A lineFormat reads one kind of JSON Lines.
type lineFormat interface {
	record(line []byte) error
	end() error
}

func (r *reader) readLines(ctx context.Context, counted *countingReader, in io.Reader, format lineFormat) error {
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	longest := max(longestLine, 3*r.MaxValue)
	lines.Buffer(make([]byte, 256<<10), longest)
	lines.Split(longLines())
	empty := true
	for lines.Scan() {
		r.line++
		if counted.report(r.line); ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// Files that were joined together have a byte order mark where each began.
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		if empty = false; !utf8.Valid(line) {
			return atLine(r.line, errors.New("the text is not UTF-8; save the file as UTF-8"))
		}
		if err := format.record(line); err != nil {
			return atLine(r.line, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return atLine(r.line+1, fmt.Errorf("the line is longer than %d bytes; JSON Lines has one record on each line", longest))
	case err != nil:
		return err
	case empty:
		return errors.New("it is empty")
	}
	return format.end()
}

// addScore checks a score as the store calls would, and adds it.
func (r *reader) addScore(address Address, score float64) error {
	ref, err := address.Ref()
	if err != nil {
		return err
	}
	return r.batch.add(item{Ref: ref, line: r.line, score: score + 0}, nil) // negative zero becomes zero
}

// addValue checks a value, in its stored form, as the store calls would, and adds it.
func (r *reader) addValue(address Address, schema int, text []byte) error {
	ref, err := address.Ref()
	if err != nil {
		return err
	}
	switch role := address.Role; {
	case string(text) == "null":
		return fmt.Errorf("%v is null, which a store cannot hold", address)
	case ref == identity.SecretRef && r.KeepSecret:
		return nil
	case ref == identity.SecretRef:
		if _, ok := identity.ParseSecret(text); !ok {
			return errors.New("the secret for guest tokens is damaged")
		}
	case role == RoleShared && !shared.IsDocument(text):
		return fmt.Errorf(`%v must hold the "data" and "meta" that a shared store writes`, address)
	case role == RoleSave || role == RoleVersion || role == RoleMail || role == RoleShared:
		if len(text) > r.MaxValue {
			return fmt.Errorf("%v: %w; [limits] valueKB in place.toml raises it", address, &persist.TooLargeError{Size: len(text), Limit: r.MaxValue})
		}
		text = backend.Compress(text)
	default:
		if err := address.CheckRecord(text); err != nil {
			return fmt.Errorf("%v is damaged: %w", address, err)
		}
	}
	return r.batch.add(item{Ref: ref, line: r.line, schema: schema}, text)
}

func (r *reader) note(format string, args ...any) {
	r.batch.Notes = append(r.batch.Notes, fmt.Sprintf(format, args...))
}

type countingReader struct {
	io.Reader
	read, size int64
	progress   Progress
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.read += int64(n)
	return n, err
}

// report gives the share of the file that has been read, or else the number of lines.
func (c *countingReader) report(lines int64) {
	if c.size == 0 {
		c.progress("reading", lines, 0)
	} else {
		c.progress("reading", c.read, c.size)
	}
}

// longLines returns a bufio.ScanLines that does not search a line from its start after each read.
func longLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}
