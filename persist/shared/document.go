package shared

import (
	"encoding/json"
	"math"
	"time"

	"moudserver/internal/jsontext"
	"moudserver/persist/backend"
	"moudserver/persist/schema"
)

// A document is what one row holds: {"data": ..., "meta": ...}.
type document struct {
	data jsontext.Value // filled from the template
	meta meta
	rev  backend.Rev
	size int // of its text
}

// meta describes the last write, so that another server can tell its observers.
type meta struct {
	SchemaVersion int     `json:"schemaVersion"`
	Revision      int64   `json:"revision"`
	UpdatedAt     float64 `json:"updatedAt"` // in Unix seconds
	Source        Source  `json:"source"`
	Note          string  `json:"note,omitempty"`
	Usage         usage   `json:"usage,omitempty"`
}

func unixSeconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

func (d *document) encode() ([]byte, error) {
	tail, err := json.Marshal(d.meta)
	text := append(make([]byte, 0, d.size+len(tail)), `{"data":`...)
	text = append(jsontext.Append(text, d.data), `,"meta":`...)
	return append(append(text, tail...), '}'), err
}

// decode reads a row. A missing one holds the template.
func (s *Store) decode(key string, row backend.Row) (*document, error) {
	if !row.Exists() {
		return &document{data: s.config.Template}, nil
	}
	text, err := backend.Unpack(row.Value)
	if err != nil {
		return nil, Errorf(Corrupt, "%s: %v", s.describe(key), err)
	}
	doc := &document{rev: row.Rev, size: len(text)}
	in := jsontext.NewScanner(text)
	for in.Enter(); in.More() && err == nil; {
		switch string(in.Key()) {
		case "data":
			doc.data = in.Value()
		case "meta":
			err = json.Unmarshal(in.Skip(), &doc.meta)
		default:
			in.Skip()
		}
	}
	switch {
	case err != nil || in.End() != nil || !doc.data.IsTable() || doc.meta.SchemaVersion < 1:
		return nil, Errorf(Corrupt, "%s holds a value that no shared store wrote", s.describe(key))
	case doc.meta.SchemaVersion > s.config.SchemaVersion:
		return nil, Errorf(Corrupt, "%s has schema version %d, and this server knows only %d",
			s.describe(key), doc.meta.SchemaVersion, s.config.SchemaVersion)
	}
	doc.data, _ = schema.Fill(doc.data, s.config.Template)
	return doc, nil
}

// A Record describes a write that was stored.
type Record struct {
	Revision  int64 // counts the writes to the key; 0 once it is deleted
	Source    Source
	Note      string
	Timestamp float64 // in Unix seconds
	Ops       []Use   // known only on the server that wrote
	Diff      []jsontext.Difference
}

func (d *document) record(ops []Use, diff []jsontext.Difference) *Record {
	return &Record{d.meta.Revision, d.meta.Source, d.meta.Note, d.meta.UpdatedAt, ops, diff}
}

// A Source says on whose behalf a write is made.
type Source struct {
	Kind   string `json:"kind"`
	UserID string `json:"userId,omitempty"` // for FromPlayer
}

// The kinds of sources that the store itself knows.
const (
	FromSystem   = "system"
	FromPlayer   = "player"
	FromReaction = "reaction"
	FromBundle   = "bundle"
	FromPlugin   = "plugin"
)

// SourceKinds lists every kind of source.
var SourceKinds = []string{FromSystem, FromPlayer, FromReaction, FromBundle, FromPlugin, "mailbox", "migration"}

// IsDocument reports whether text is what a shared store keeps under a key.
func IsDocument(text []byte) bool {
	reader := Store{config: Config{SchemaVersion: math.MaxInt}}
	_, err := reader.decode("", backend.Row{Value: text, Rev: backend.AnyRev})
	return err == nil
}
