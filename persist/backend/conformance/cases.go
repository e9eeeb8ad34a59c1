package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"moudserver/persist/backend"
)

// anyBytes uses awkward names and keys, the last as long as a store's name can be.
func anyBytes(f *fixture) {
	texts := []string{"a", "A", "a\x00", "a\x00b", "\xff\xfe", "é", "1", "1.0", "%_", "'; --", "2024-01-01 00:00:00", strings.Repeat("𝄞", 100)}
	frame := backend.Compress([]byte(`"` + strings.Repeat("x", 1<<16) + `"`))
	value := func(i, j int) string {
		return []string{fmt.Sprintf(`{"b":%d, "a":[-0,1e308,"\u0000\udcff"]}`, i), fmt.Sprintf("%d.0", i), string(frame)}[j%3]
	}
	for i, name := range texts {
		var writes []backend.Write
		for j, key := range texts {
			writes = append(writes, put(backend.Space{Kind: backend.KindSave, Name: name}.Ref(key), backend.Absent, value(i, j)))
		}
		f.commit(writes...)
	}
	f.restart()
	for i, name := range texts {
		for j, key := range texts {
			row := f.read(backend.Space{Kind: backend.KindSave, Name: name}.Ref(key))
			equal(f, fmt.Sprintf("%q in %q", key, name), string(row.Value), value(i, j))
		}
	}
}

func largeValue(f *fixture) {
	value := make([]byte, 2<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value)
	value = backend.Compress(value)
	f.commit(backend.Write{Ref: saves.Ref("big"), Value: value})
	f.restart()
	equal(f, "the value is unchanged", bytes.Equal(f.read(saves.Ref("big")).Value, value), true)
}

func largeBatch(f *fixture) {
	var writes []backend.Write
	for i := range 3000 {
		key := fmt.Sprintf("%04d", i)
		writes = append(writes, put(saves.Ref(key), backend.Absent, fmt.Sprint(i)), op(scores.Ref(key), backend.OpAdd, backend.AnyRev, float64(i%7)))
	}
	rev := f.commit(writes...)
	f.restart()
	seen := 0
	for span := (backend.Span{Limit: 701}); ; {
		rows, err := f.peer().Scan(f.Context(), saves, span)
		f.check(err)
		if len(rows) == 0 {
			break
		}
		for _, row := range rows {
			equal(f, "row", row, backend.Row{Key: fmt.Sprintf("%04d", seen), Value: fmt.Append(nil, seen), Rev: rev})
			seen++
		}
		span.After = rows[len(rows)-1].Key
	}
	equal(f, "rows scanned", seen, 3000)
	last, err := f.peer().Rank(f.Context(), scores, backend.RankQuery{Key: "2996"})
	f.check(err)
	equal(f, "last place", last, []backend.Ranked{{Rank: 3000, Key: "2996"}})
}

func revisions(f *fixture) {
	ref := saves.Ref("a")
	seen := map[backend.Rev]bool{backend.Absent: true, backend.AnyRev: true}
	for range 3 {
		rev := f.commit(put(ref, backend.Absent, "1"))
		equal(f, "the revision was used before", seen[rev], false)
		seen[rev] = true
		equal(f, "revision", f.read(ref).Rev, rev)
		f.commit(op(ref, backend.OpCheck, rev, 0))
		f.commit(op(ref, backend.OpDelete, rev, 0))
		f.restart()
	}
}

func (f *fixture) refused(want error, writes ...backend.Write) {
	f.Helper()
	if _, err := f.first.Commit(f.Context(), writes); !errors.Is(err, want) {
		f.Fatalf("Commit returned %v, want %v", err, want)
	}
}

func atomicBatch(f *fixture) {
	rev := f.commit(put(saves.Ref("a"), backend.Absent, "1"), put(leases.Ref("a"), backend.Absent, "1"))
	for _, stale := range []backend.Write{
		put(saves.Ref("a"), backend.Absent, "2"),
		put(saves.Ref("missing"), rev, "2"),
		op(saves.Ref("a"), backend.OpDelete, rev+1, 0),
		op(leases.Ref("a"), backend.OpCheck, backend.Absent, 0),
		op(leases.Ref("missing"), backend.OpCheck, rev, 0),
	} {
		f.refused(backend.ErrConflict, put(saves.Ref("b"), backend.AnyRev, "2"), stale, op(scores.Ref("c"), backend.OpAdd, backend.AnyRev, 1))
	}
	equal(f, "a", string(f.read(saves.Ref("a")).Value), "1")
	equal(f, "b exists", f.read(saves.Ref("b")).Exists(), false)
	equal(f, "c exists", f.read(scores.Ref("c")).Exists(), false)
}

func infiniteSum(f *fixture) {
	add := op(scores.Ref("a"), backend.OpAdd, backend.AnyRev, math.MaxFloat64)
	f.commit(add)
	f.refused(backend.ErrNotFinite, put(saves.Ref("b"), backend.AnyRev, "1"), add)
	f.restart()
	equal(f, "score", f.read(scores.Ref("a")).Score, math.MaxFloat64)
	equal(f, "b exists", f.read(saves.Ref("b")).Exists(), false)
}

func lifetimes(f *fixture) {
	lasting := func(ref backend.Ref, ttl time.Duration) backend.Write {
		write := put(ref, backend.AnyRev, "1")
		write.TTL = ttl
		return write
	}
	const brief = 30 * time.Millisecond
	alone := backend.Space{Kind: backend.KindLease, Name: "alone"}.Ref("a")
	f.commit(lasting(leases.Ref("kept"), brief), lasting(leases.Ref("renewed"), brief))
	f.commit(lasting(leases.Ref("kept"), 0), lasting(leases.Ref("renewed"), time.Hour))
	rev := f.commit(lasting(leases.Ref("brief"), brief), lasting(alone, brief))

	if f.Advance != nil {
		f.Advance(brief - 1)
		equal(f, "the row exists before its time", f.read(leases.Ref("brief")).Exists(), true)
		f.Advance(1)
	} else {
		<-time.After(2 * brief)
	}

	rows, err := f.peer().Scan(f.Context(), leases, backend.Span{Limit: 2})
	f.check(err)
	equal(f, "live keys", keysOf(rows), []string{"kept", "renewed"})
	names, err := f.peer().Spaces(f.Context(), backend.KindLease)
	f.check(err)
	equal(f, "spaces", names, []string{leases.Name})
	count, err := f.peer().Count(f.Context(), leases)
	f.check(err)
	equal(f, "count", count, 2)
	equal(f, "an expired row exists", f.read(alone).Exists(), false)
	f.refused(backend.ErrConflict, op(leases.Ref("brief"), backend.OpCheck, rev, 0))
	f.commit(put(leases.Ref("brief"), backend.Absent, "2"))
	equal(f, "the new row", string(f.read(leases.Ref("brief")).Value), "2")
}

func keysOf(rows []backend.Row) (keys []string) {
	for _, row := range rows {
		keys = append(keys, row.Key)
	}
	return keys
}

func notices(f *fixture) {
	follow := func(b backend.Backend) (chan backend.Notice, func()) {
		received := make(chan backend.Notice, 1024)
		return received, b.Follow(func(notice backend.Notice) {
			if notice.Topic != "" {
				received <- notice
			}
		})
	}
	// A notice may be lost, so it is sent until it arrives.
	deliver := func(notice backend.Notice, received chan backend.Notice) {
		for range 500 {
			f.check(f.first.Notify(f.Context(), notice))
			for again := time.After(20 * time.Millisecond); again != nil; {
				select {
				case got := <-received:
					if got.Topic == notice.Topic {
						equal(f, "notice", got, notice)
						return
					}
				case <-again:
					again = nil
				}
			}
		}
		f.Fatalf("the notice %q never arrived", notice.Topic)
	}
	own, stopOwn := follow(f.first)
	defer stopOwn()
	other, stopOther := follow(f.peer())
	largest := backend.Notice{Topic: "t\x00\xff", Payload: bytes.Repeat([]byte{0xff}, backend.MaxNotice-3)}
	deliver(largest, own)
	deliver(largest, other)

	stopOther()
	deliver(backend.Notice{Topic: "late", Payload: []byte("1")}, own)
	for len(other) > 0 {
		equal(f, "a topic heard before the stop", (<-other).Topic, largest.Topic)
	}
}
