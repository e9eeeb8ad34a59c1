package postgres

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"moudserver/persist/backend"

	"github.com/jackc/pgx/v5"
)

// A listener that receives nothing for this long asks whether the database is still there.
const listenProbe = 2 * time.Second

var encoding = base64.RawStdEncoding

func (d *Driver) channel() string { return fmt.Sprintf("moud_%x", uint64(lockID(d.game))) }

// Notify implements catalog.Driver. One transaction sends them all, since
// notifying transactions commit one at a time across the whole database.
func (d *Driver) Notify(ctx context.Context, notices []backend.Notice) error {
	payloads := make([]string, len(notices))
	for i, notice := range notices {
		// The number keeps PostgreSQL from merging equal notices.
		payloads[i] = fmt.Sprint(i, " ", encoding.EncodeToString([]byte(notice.Topic)), " ", encoding.EncodeToString(notice.Payload))
	}
	return d.withConn(ctx, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SELECT count(pg_notify($1, payload)) FROM unnest($2::text[]) AS payload", d.channel(), payloads)
		return err
	})
}

func decodeNotice(payload string) (backend.Notice, bool) {
	parts := strings.Split(payload, " ")
	if len(parts) != 3 {
		return backend.Notice{}, false
	}
	topic, topicErr := encoding.DecodeString(parts[1])
	body, bodyErr := encoding.DecodeString(parts[2])
	return backend.Notice{Topic: string(topic), Payload: body}, topicErr == nil && bodyErr == nil
}

// Listen implements catalog.Driver, on a connection of its own.
func (d *Driver) Listen(ctx context.Context, ready func(), deliver func(backend.Notice)) error {
	conn, err := pgx.ConnectConfig(ctx, d.listener)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	listen := func() error { // harmless to repeat, and so also the probe
		ctx, cancel := context.WithTimeout(ctx, listenProbe)
		defer cancel()
		_, err := conn.Exec(ctx, "LISTEN "+d.channel())
		return err
	}
	if err := listen(); err != nil {
		return err
	}
	ready()
	for err == nil {
		err = receive(ctx, conn, deliver)
		if errors.Is(err, context.DeadlineExceeded) {
			err = listen()
		}
	}
	d.pool.Reset() // the first to learn of a restart spares the others a failed call
	return err
}

// receive delivers notices until it is time for a probe.
func receive(ctx context.Context, conn *pgx.Conn, deliver func(backend.Notice)) error {
	ctx, cancel := context.WithTimeout(ctx, listenProbe)
	defer cancel()
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if notice, ok := decodeNotice(notification.Payload); ok {
			deliver(notice)
		}
	}
}
