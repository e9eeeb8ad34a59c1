package expiring

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"strings"
	"sync/atomic"

	"moudserver/persist"
	"moudserver/persist/backend"
)

// A message travels as one or more notices, each with a header and a piece of
// its text. The header holds the sender, the number of the message, the number
// of the piece, and how many pieces there are.
const (
	topicPrefix = "message/"
	senderSize  = 16
	messageSize = senderSize + 4
	headerSize  = messageSize + 2

	// maxPartial bounds the messages that wait for pieces which may have been lost.
	maxPartial = 256
)

// A Bus carries messages between this server and the others. Delivery is not
// guaranteed, but a message arrives whole or not at all, and at most once.
type Bus struct {
	db      *persist.DB
	peers   peers
	sender  []byte
	sent    atomic.Uint32
	partial map[string][][]byte // the pieces so far, by sender and message; only Listen's function uses it
}

// NewBus returns this server's end of the bus.
func NewBus(db *persist.DB) *Bus {
	return &Bus{db: db, peers: peersOf(db), sender: appendUnique(nil, uniqueTime(db.Now())), partial: map[string][][]byte{}}
}

// CheckTopic refuses a topic that is empty or longer than MaxName.
func CheckTopic(topic string) error { return persist.CheckLength("a topic", topic, MaxName) }

// Publish sends a value to every other server. The caller delivers it on this one.
func (b *Bus) Publish(ctx context.Context, topic string, json []byte) error {
	if err := cmp.Or(CheckTopic(topic), checkValue(json)); err != nil || b.peers.publish == nil {
		return err
	}
	topic = topicPrefix + topic
	room := backend.MaxNotice - len(topic) - headerSize
	header := binary.BigEndian.AppendUint32(bytes.Clone(b.sender), b.sent.Add(1))
	pieces := (len(json) + room - 1) / room
	for i := range pieces {
		payload := append(bytes.Clone(header), byte(i), byte(pieces))
		payload = append(payload, json[i*room:min((i+1)*room, len(json))]...)
		if err := b.peers.publish(ctx, backend.Notice{Topic: topic, Payload: payload}); err != nil {
			return err
		}
	}
	return nil
}

// Listen calls fn, which must not block, with each message from another server.
// A Bus has at most one listener.
func (b *Bus) Listen(fn func(topic string, json []byte)) (stop func()) {
	return b.db.Backend().Follow(func(notice backend.Notice) {
		topic, ours := strings.CutPrefix(notice.Topic, topicPrefix)
		if !ours || len(notice.Payload) < headerSize || bytes.HasPrefix(notice.Payload, b.sender) {
			return
		}
		if json := b.assemble(notice.Payload); json != nil {
			fn(topic, json)
		}
	})
}

// assemble takes one piece, and returns the message if that was its last.
func (b *Bus) assemble(payload []byte) []byte {
	message, piece, count := string(payload[:messageSize]), int(payload[messageSize]), int(payload[messageSize+1])
	pieces := append(b.partial[message], payload[headerSize:])
	delete(b.partial, message)
	switch {
	case len(pieces) != piece+1: // an earlier one was lost
	case len(pieces) == count:
		return bytes.Join(pieces, nil)
	default:
		if len(b.partial) == maxPartial {
			clear(b.partial)
		}
		b.partial[message] = pieces
	}
	return nil
}
