// Package operator carries out what operators ask for, from the console and from
// `moudserver data` alike: on a running world, or on data that no scripts run on.
package operator

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"moudserver/internal/jsontext"
	"moudserver/persist"
	"moudserver/runtime"
	"moudserver/runtime/script"
)

// gateTimeout is how long a reply waits for the output gate.
const gateTimeout = 10 * time.Second

// A Request names an action and its arguments. docs/console.md lists them.
type Request struct {
	Action string `json:"action"`

	Store Text `json:"store,omitempty"`
	Kind  Kind `json:"kind,omitempty"` // by default, that of the store with this name
	Key   Text `json:"key,omitempty"`

	Prefix Text `json:"prefix,omitempty"`
	After  Text `json:"after,omitempty"`
	Limit  int  `json:"limit,omitempty"`

	// Value is JSON text. If Base is given, it is the text that Value was made from,
	// and only their difference is applied. With Force, Value wins any conflict.
	Value Text `json:"value,omitempty"`
	Base  Text `json:"base,omitempty"`
	Force bool `json:"force,omitempty"`

	Version   int64  `json:"version,omitempty"`
	Window    string `json:"window,omitempty"`
	Ascending bool   `json:"ascending,omitempty"`

	Player  string  `json:"player,omitempty"` // an id; for "players", a part of a name or id
	Reason  string  `json:"reason,omitempty"`
	Seconds float64 `json:"seconds,omitempty"` // of a ban; 0 is for good
}

// Text is a string of any bytes, which JSON carries as it does stored strings.
type Text string

// MarshalJSON implements json.Marshaler.
func (t Text) MarshalJSON() ([]byte, error) { return jsontext.AppendString(nil, string(t)), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(text []byte) error {
	parsed, err := jsontext.Parse(text)
	s, ok := parsed.Str()
	if err == nil && !ok {
		return fmt.Errorf("expected a string, not %s", parsed.Kind())
	}
	*t = Text(s)
	return err
}

// A Doer answers requests with JSON. It is a Service, or a client of one.
type Doer interface {
	Do(context.Context, Request) (json.RawMessage, error)
}

// Ask makes a request, and decodes its reply.
func Ask[T any](ctx context.Context, d Doer, r Request) (reply T, err error) {
	text, err := d.Do(ctx, r)
	if err == nil {
		err = json.Unmarshal(text, &reply)
	}
	return reply, err
}

// A Service is safe for concurrent use, from any goroutine but the script thread.
type Service struct {
	db    *persist.DB
	out   *script.OutputGate
	log   *slog.Logger
	world *runtime.World // nil if no scripts run on db

	edits atomic.Pointer[editSeries]
}

// OnData returns a service for data that this process runs no scripts on.
func OnData(db *persist.DB) *Service {
	return &Service{db: db, out: script.NewOutputGate(db.Gate()), log: db.Log()}
}

// OnWorld returns a service that works through a world's sessions and store options.
func OnWorld(world *runtime.World) *Service {
	host := world.Host()
	return &Service{db: host.DB, out: host.Out, log: host.Log, world: world}
}

type action func(*Service, context.Context, Request) (json.RawMessage, error)

var actions = map[string]action{
	"stores":   encoded((*Service).stores),
	"keys":     encoded((*Service).keys),
	"top":      encoded((*Service).top),
	"get":      encoded((*Service).get),
	"set":      encoded((*Service).set),
	"remove":   encoded((*Service).remove),
	"versions": encoded((*Service).versions),
	"restore":  encoded((*Service).restore),
	"erase":    encoded((*Service).erase),
	"sessions": encoded((*Service).sessions),
	"players":  encoded((*Service).players),
	"player":   encoded((*Service).player),
	"bans":     encoded((*Service).bans),
	"kick":     encoded((*Service).kick),
	"ban":      encoded((*Service).ban),
	"unban":    encoded((*Service).unban),
}

func encoded[T any](fn func(*Service, context.Context, Request) (T, error)) action {
	return func(s *Service, ctx context.Context, r Request) (json.RawMessage, error) {
		reply, err := fn(s, ctx, r)
		if err != nil {
			return nil, err
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(reply)
		return text.Bytes(), err
	}
}

// Do carries out a request. It returns once all that the reply could show is on disk.
func (s *Service) Do(ctx context.Context, r Request) (json.RawMessage, error) {
	act := actions[r.Action]
	if act == nil {
		return nil, fmt.Errorf("there is no action %q", r.Action)
	}
	reply, err := act(s, ctx, r)
	ctx, cancel := context.WithTimeout(ctx, gateTimeout)
	defer cancel()
	if held := s.out.Flush(ctx); held != nil {
		return nil, errors.Join(fmt.Errorf("the answer is held back by writes that are not on disk: %w", held), s.db.Stats().Failure)
	}
	return reply, err
}

// record logs a change, once it is on disk.
func (s *Service) record(r Request, details ...slog.Attr) {
	subject := []slog.Attr{slog.String("store", string(r.Store)), slog.String("key", string(r.Key))}
	if r.Player != "" {
		subject = []slog.Attr{slog.String("player", r.Player)}
	}
	s.out.Do(func() {
		s.log.LogAttrs(context.Background(), slog.LevelInfo, "operator: "+r.Action, append(subject, details...)...)
	})
}

// limit returns how many rows a request wants.
func (r Request) limit(usual, most int) (int, error) {
	switch {
	case r.Limit == 0:
		return usual, nil
	case r.Limit < 0 || r.Limit > most:
		return 0, fmt.Errorf("the limit must be from 1 to %d, not %d", most, r.Limit)
	}
	return r.Limit, nil
}

// Done is the reply of an action that has nothing else to tell.
type Done struct {
	OK bool `json:"ok"`
}
