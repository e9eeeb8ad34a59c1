package postgres

import (
	"context"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"moudserver/persist/backend"
	"moudserver/persist/backend/fleet/catalog"
)

// columns holds writes as the arrays that moud.apply takes.
type columns struct {
	batch, schema     []int32
	kind, op          []int16
	space, key, value [][]byte
	expect, ttl       []int64
	score             []float64
}

func (c *columns) addRef(ref backend.Ref) {
	c.kind = append(c.kind, int16(ref.Kind))
	c.space = append(c.space, []byte(ref.Name))
	c.key = append(c.key, []byte(ref.Key))
}

func (c *columns) add(batch int, w *backend.Write) {
	c.addRef(w.Ref)
	c.batch = append(c.batch, int32(batch))
	c.op = append(c.op, int16(w.Op))
	c.expect = append(c.expect, int64(w.Expect))
	c.value = append(c.value, w.Value)
	c.score = append(c.score, w.Score+0) // negative zero becomes zero
	c.schema = append(c.schema, int32(w.Schema))
	c.ttl = append(c.ttl, catalog.Microseconds(w.TTL))
}

// Apply implements catalog.Driver.
func (d *Driver) Apply(ctx context.Context, id catalog.OperationID, batches [][]backend.Write) (catalog.Answer, error) {
	var c columns
	for i, batch := range batches {
		for j := range batch {
			c.add(i, &batch[j])
		}
	}
	locks, exclusive := d.locks(id.Writer, batches, len(c.key))
	var answer catalog.Answer
	err := d.withConn(ctx, func(conn *pgx.Conn) error {
		return conn.QueryRow(ctx, "SELECT * FROM moud.apply($1,$2,$3,$4,$5,$6,$7,$8,$9,$10,$11,$12,$13,$14,$15)",
			d.game, id.Writer, id.Number, locks, exclusive,
			c.batch, c.kind, c.space, c.key, c.op, c.expect, c.value, c.score, c.schema, c.ttl,
		).Scan((*int64)(&answer.Rev), &answer.Conflicts, &answer.Overflows, &answer.Scores)
	})
	return answer, err
}

// locks returns the advisory locks of a group. Every server takes them in this
// order, and so none can deadlock: its writer, its game, then its rows by id.
// A batch with too many rows for PostgreSQL's lock table takes the whole game.
func (d *Driver) locks(writer string, batches [][]backend.Write, rows int) (ids []int64, exclusive []bool) {
	whole := rows > catalog.GroupRows
	ids, exclusive = []int64{lockID("writer", writer), lockID("game", d.game)}, []bool{true, whole}
	if whole {
		return ids, exclusive
	}
	changes := make(map[int64]bool, rows)
	for _, batch := range batches {
		for _, w := range batch {
			id := lockID(d.game, string(rune(w.Kind)), w.Name, w.Key)
			changes[id] = changes[id] || w.Op != backend.OpCheck
		}
	}
	for _, id := range slices.Sorted(maps.Keys(changes)) {
		ids, exclusive = append(ids, id), append(exclusive, changes[id])
	}
	return ids, exclusive
}

// lockID is the same on every server. A collision only makes two writers take turns.
func lockID(parts ...string) int64 {
	hash := fnv.New64a()
	for _, part := range parts {
		hash.Write([]byte(part))
		hash.Write([]byte{0})
	}
	return int64(hash.Sum64())
}
