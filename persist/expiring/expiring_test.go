package expiring

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"moudserver/internal/jsontext"
	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/backend/conformance"
	"moudserver/persist/backend/single/journal"
)

type tester interface {
	Cleanup(func())
	Helper()
	Fatalf(string, ...any)
}

// fleet returns a server for each skew of the clock, over one backend.
func fleet(t tester, skews ...time.Duration) (*conformance.Clock, []*persist.DB) {
	clock := new(conformance.Clock)
	rows := journal.Memory(backend.Options{Now: clock.Now})
	var servers []*persist.DB
	for _, skew := range skews {
		db := persist.New(rows, persist.Options{Fleet: true, Now: func() time.Time { return clock.Now().Add(skew) }})
		t.Cleanup(func() { _ = db.Close() })
		servers = append(servers, db)
	}
	return clock, servers
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func expect(t tester, got, want any) {
	t.Helper()
	if g, w := fmt.Sprintf("%s", got), fmt.Sprintf("%s", want); g != w {
		t.Fatalf("got %s, want %s", g, w)
	}
}

// compareSortKeys is the documented order, written without positions.
func compareSortKeys(a, b Entry) int {
	rank := map[jsontext.Kind]int{jsontext.KindNumber: 1, jsontext.KindString: 2, jsontext.KindNil: 3}
	x, _ := a.SortKey.Number()
	y, _ := b.SortKey.Number()
	s, _ := a.SortKey.Str()
	u, _ := b.SortKey.Str()
	return cmp.Or(rank[a.SortKey.Kind()]-rank[b.SortKey.Kind()], cmp.Compare(x, y), cmp.Compare(s, u))
}

func compareEntries(a, b Entry) int {
	if a.Key == "" || b.Key == "" {
		return compareSortKeys(a, b)
	}
	return cmp.Or(compareSortKeys(a, b), cmp.Compare(a.Key, b.Key))
}

func TestSortedMapMatchesAModel(t *testing.T) {
	keys := rapid.SampledFrom([]string{"a", "a\x00", "ab", "B", "\xff", "="})
	sortKeys := rapid.SampledFrom(append(must(jsontext.Parse([]byte(`[-1e300,-2,-0,0,0.5,3,"","a","a\u0000","a\u0000\u0001","a="]`))).Items(), jsontext.Value{}))
	bounds := rapid.Ptr(rapid.Custom(func(t *rapid.T) Entry {
		return Entry{Key: rapid.OneOf(keys, rapid.Just("")).Draw(t, "key"), SortKey: sortKeys.Draw(t, "sortKey")}
	}), true)
	rapid.Check(t, func(t *rapid.T) {
		clock, servers := fleet(t, 0)
		ctx, m := t.Context(), must(OpenSortedMap(servers[0], "m"))
		model, expires := map[string]Entry{}, map[string]time.Time{}
		live := func(key string) bool { return expires[key].After(clock.Now()) }
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) {
				e := Entry{keys.Draw(t, "key"), sortKeys.Draw(t, "sortKey"), []byte(strconv.Itoa(rapid.Int().Draw(t, "value")))}
				lifetime := time.Duration(rapid.IntRange(1, 9).Draw(t, "seconds")) * time.Second
				expect(t, must(m.Set(ctx, e, lifetime)), !live(e.Key))
				model[e.Key], expires[e.Key] = e, clock.Now().Add(lifetime)
			},
			"remove": func(t *rapid.T) {
				key := keys.Draw(t, "key")
				check(m.Remove(ctx, key))
				delete(expires, key)
			},
			"wait": func(*rapid.T) { clock.Advance(time.Second) },
			"": func(t *rapid.T) {
				lower, upper := bounds.Draw(t, "lower"), bounds.Draw(t, "upper")
				descending, count := rapid.Bool().Draw(t, "descending"), rapid.IntRange(1, 7).Draw(t, "count")
				var want []Entry
				size := 0
				for key, e := range model {
					if !live(key) {
						continue
					}
					size++
					if (lower == nil || compareEntries(e, *lower) > 0) && (upper == nil || compareEntries(e, *upper) < 0) {
						want = append(want, e)
					}
				}
				if slices.SortFunc(want, compareEntries); descending {
					slices.Reverse(want)
				}
				expect(t, must(m.Range(ctx, descending, count, lower, upper)), want[:min(count, len(want))])
				expect(t, must(m.Size(ctx)), size)
			},
		})
	})
}

func TestUpdatesFromManyServersAllCount(t *testing.T) {
	_, servers := fleet(t, 0, 0, 0)
	var tasks sync.WaitGroup
	for i := range 90 {
		tasks.Go(func() {
			must(must(OpenHashMap(servers[i%3], "m")).Update(t.Context(), "n", time.Hour, func(_ context.Context, old []byte) ([]byte, error) {
				n, _ := strconv.Atoi(string(old))
				return []byte(strconv.Itoa(n + 1)), nil
			}))
		})
	}
	tasks.Wait()
	expect(t, must(must(OpenHashMap(servers[0], "m")).Get(t.Context(), "n")), "90")
}

func TestEachQueuedValueGoesToOneReader(t *testing.T) {
	_, servers := fleet(t, 0, 0, 0)
	var want []string
	for i := range 300 {
		want = append(want, fmt.Sprintf(`"%03d"`, i))
		check(must(OpenQueue(servers[i%3], "q", time.Minute)).Add(t.Context(), []byte(want[i]), time.Hour, 0))
	}
	got := make([][]string, 6)
	var readers sync.WaitGroup
	for i := range got {
		readers.Go(func() {
			q := must(OpenQueue(servers[i%3], "q", time.Minute))
			for must(q.Size(t.Context(), true)) > 0 {
				batch := must(q.Read(t.Context(), 7, false))
				for _, v := range batch.Values {
					got[i] = append(got[i], string(v))
				}
				must(q.Remove(t.Context(), batch.ID))
			}
		})
	}
	readers.Wait()
	expect(t, slices.Sorted(slices.Values(slices.Concat(got...))), want)
	expect(t, must(must(OpenQueue(servers[0], "q", time.Minute)).Size(t.Context(), false)), 0)
}

func TestHiddenValuesComeBackOnTheBackendsClock(t *testing.T) {
	clock, servers := fleet(t, 0, time.Minute)
	ctx := t.Context()
	q, ahead := must(OpenQueue(servers[0], "q", 30*time.Second)), must(OpenQueue(servers[1], "q", 30*time.Second))
	check(q.Add(ctx, []byte("1"), time.Hour, 0))
	check(q.Add(ctx, []byte("2"), time.Hour, 5))
	check(q.Add(ctx, []byte("3"), 20*time.Second, 9))
	first := must(q.Read(ctx, 3, true))
	expect(t, first.Values, "[3 2 1]")
	check(q.Add(ctx, []byte("4"), time.Hour, 0))

	clock.Advance(29 * time.Second)
	expect(t, must(ahead.Read(ctx, 2, true)).Values, "[]")
	clock.Advance(time.Second)
	expect(t, must(q.Remove(ctx, first.ID)), false)
	expect(t, must(ahead.Read(ctx, 9, false)).Values, "[2 1 4]")
	clock.Advance(time.Hour)
	expect(t, must(q.Size(ctx, false)), 0)
}

// lossy drops one notice.
type lossy struct {
	backend.Backend
	countdown int
}

func (l *lossy) Notify(ctx context.Context, notice backend.Notice) error {
	if len(notice.Topic)+len(notice.Payload) > backend.MaxNotice {
		return fmt.Errorf("a notice of %d bytes", len(notice.Topic)+len(notice.Payload))
	}
	if l.countdown--; l.countdown == 0 {
		return nil
	}
	return l.Backend.Notify(ctx, notice)
}

func TestAMessageArrivesWholeOrNotAtAll(t *testing.T) {
	_, servers := fleet(t, 0)
	link := &lossy{Backend: servers[0].Backend()}
	sender := NewBus(persist.New(link, persist.Options{Fleet: true}))
	var heard []string
	sender.Listen(func(string, []byte) { t.Error("the sender heard itself") })
	NewBus(servers[0]).Listen(func(topic string, json []byte) { heard = append(heard, topic+string(json)) })

	topic, largest := strings.Repeat("😀", MaxName), `"`+strings.Repeat("0123456789", 3276)+`abcdef"`
	for lost := 1; lost <= 11; lost++ { // it takes ten pieces
		link.countdown = lost
		check(sender.Publish(t.Context(), topic, []byte(largest)))
	}
	if len(heard) != 1 || heard[0] != topic+largest {
		t.Errorf("heard %d messages, want the last one whole", len(heard))
	}
	if sender.Publish(t.Context(), topic, []byte(largest+" ")) == nil {
		t.Error("a message over the limit was accepted")
	}
}
