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
	const insert = "INSERT INTO notices VALUES (NULL, ?, ?, ?, ?)"
	return d.write(ctx, []string{insert}, func(_ *sql.Tx, prepared statements) error {
		for _, notice := range notices {
			if _, err := prepared[insert].Exec(d.game, []byte(notice.Topic), notice.Payload, now()); err != nil {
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
	if err := d.queryInt(ctx, newest, &last); err != nil {
		return err
	}
	ready()
	for tick := time.Tick(pollEvery); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return ctx.Err()
		}
		err := d.query(context.Background(), "SELECT id, game, topic, payload FROM notices WHERE id > ?", []any{last},
			func(results catalog.Results) error { return d.receive(results, &last, deliver) })
		if err != nil {
			return err
		}
	}
}

// receive delivers this game's notices among the results, and moves last past them all.
func (d *Driver) receive(results catalog.Results, last *int64, deliver func(backend.Notice)) error {
	var id int64
	var game string
	var notice backend.Notice
	return catalog.Each(results, []any{&id, &game, &notice.Topic, &notice.Payload}, func() error {
		if id != *last+1 { // some were swept while this server was paused
			deliver(backend.Notice{})
		}
		*last = id
		if game == d.game {
			deliver(notice)
		}
		return nil
	})
}
