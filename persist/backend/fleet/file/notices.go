package file

import (
	"context"
	"database/sql"
	"time"

	"moudserver/persist/backend"
	"moudserver/persist/backend/fleet/catalog"
)

const (
	pollEvery      = 10 * time.Millisecond
	noticeLifetime = time.Minute
)

// Notify implements catalog.Driver.
func (d *Driver) Notify(ctx context.Context, notices []backend.Notice) error {
	insert := []string{"INSERT INTO notices VALUES (NULL, ?, ?, ?, ?)"}
	return d.write(ctx, insert, func(_ *sql.Tx, statements []*sql.Stmt) error {
		for _, notice := range notices {
			if _, err := statements[0].Exec(d.game, []byte(notice.Topic), notice.Payload, now()); err != nil {
				return err
			}
		}
		return nil
	})
}

// Listen implements catalog.Driver, by polling.
func (d *Driver) Listen(ctx context.Context, ready func(), deliver func(backend.Notice)) error {
	const newest = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'notices'"
	var last int64
	if err := d.number(ctx, newest, &last); err != nil {
		return err
	}
	ready()
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
		err := d.query(context.Background(), "SELECT id, game, topic, payload FROM notices WHERE id > ?", []any{last},
			func(results catalog.Results) error { return d.relay(results, &last, deliver) })
		if err != nil {
			return err
		}
	}
}

func (d *Driver) relay(results catalog.Results, last *int64, deliver func(backend.Notice)) error {
	for results.Next() {
		var game string
		var notice backend.Notice
		expected := *last + 1
		if err := results.Scan(last, &game, &notice.Topic, &notice.Payload); err != nil {
			return err
		}
		if *last != expected { // swept while this server was paused
			deliver(backend.Notice{})
		}
		if game == d.game {
			deliver(notice)
		}
	}
	return results.Err()
}
