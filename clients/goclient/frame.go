package goclient

import (
	"fmt"

	"moudserver/internal/jsontext"
)

// A Frame is one message from the server. Its slices are parts of Text.
type Frame struct {
	Type string
	Text []byte

	ID, Call    uint64
	Values      []byte // the JSON array of a fire, or of a result that succeeded
	Ops         []byte // of a snapshot or a patch
	Reason      string // of a kick, or of a result that failed
	URL, Ticket string // of a teleport
}

func parseFrame(text []byte) (Frame, error) {
	f, s := Frame{Text: text}, jsontext.NewScanner(text)
	for s.Enter(); s.More(); {
		switch string(s.Key()) {
		case "t":
			f.Type = string(s.Text())
		case "id":
			if f.Type == "welcome" {
				s.Skip()
			} else {
				f.ID = uint64(s.Number())
			}
		case "call":
			f.Call = uint64(s.Number())
		case "args", "values":
			f.Values = s.Skip()
		case "ops":
			f.Ops = s.Skip()
		case "reason", "error":
			f.Reason = string(s.Text())
		case "url":
			f.URL = string(s.Text())
		case "ticket":
			f.Ticket = string(s.Text())
		default:
			s.Skip()
		}
	}
	if err := s.End(); err != nil {
		return Frame{}, fmt.Errorf("the server sent a bad frame: %w", err)
	}
	return f, nil
}
