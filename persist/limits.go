package persist

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"
	"unicode/utf8"

	"moudserver/persist/backend"
)

// The most characters in keys and names.
const (
	MaxKey       = 256
	MaxStoreName = 100
	MaxBoardName = 60
)

// The defaults of Limits.
const (
	DefaultMaxValue       = 16 << 20
	DefaultFleetMaxValue  = 256 << 10
	DefaultCallsPerMinute = 6000
	DefaultCallsPerPlayer = 600
	DefaultVersions       = 64
	DefaultTimeout        = 10 * time.Second
)

// Limits bound what a server may ask of its data. A zero field takes its default.
type Limits struct {
	// MaxValue is the most bytes of JSON in one value.
	MaxValue int

	// Under a fleet, a server may make CallsPerMinute calls in any
	// minute, and CallsPerPlayer more for each of its players.
	CallsPerMinute int
	CallsPerPlayer int
	NoBudget       bool // lifts that limit

	// Versions is the most earlier values kept for a key. A negative number keeps none.
	Versions int

	// Timeout is how long one call to a catalog may take.
	Timeout time.Duration
}

func (l Limits) withDefaults(fleet bool) Limits {
	maxValue := DefaultMaxValue
	if fleet {
		maxValue = DefaultFleetMaxValue
	}
	l.MaxValue = cmp.Or(l.MaxValue, maxValue)
	l.CallsPerMinute = cmp.Or(l.CallsPerMinute, DefaultCallsPerMinute)
	l.CallsPerPlayer = cmp.Or(l.CallsPerPlayer, DefaultCallsPerPlayer)
	l.Versions = cmp.Or(l.Versions, DefaultVersions)
	l.Timeout = cmp.Or(l.Timeout, DefaultTimeout)
	return l
}

// CheckKey refuses a key that is empty or longer than MaxKey.
func CheckKey(key string) error { return CheckLength("a key", key, MaxKey) }

// CheckStoreName refuses a name that is empty or longer than MaxStoreName.
func CheckStoreName(name string) error { return CheckLength("a store name", name, MaxStoreName) }

// CheckLength refuses text that does not have from 1 to most characters. A byte
// that is not part of valid UTF-8 counts as one. what begins the message.
func CheckLength(what, text string, most int) error {
	n := len(text)
	if n > most {
		n = utf8.RuneCountInString(text)
	}
	if n < 1 || n > most {
		return fmt.Errorf("%s must be 1 to %d characters long, not %d", what, most, n)
	}
	return nil
}

// A TooLargeError says that a value is over Limits.MaxValue.
type TooLargeError struct {
	Size, Limit int // in bytes of JSON
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the value is too large: %d bytes once encoded, and the limit is %d", e.Size, e.Limit)
}

// Pack turns JSON text into a Row.Value, or fails with a *TooLargeError. The result
// may be json itself, which the caller must not change afterwards.
func (db *DB) Pack(json []byte) ([]byte, error) {
	if err := db.checkSize(json); err != nil {
		return nil, err
	}
	return backend.Compress(json), nil
}

func (db *DB) checkSize(json []byte) error {
	limit := db.options.Limits.MaxValue
	if len(json) <= limit {
		return nil
	}
	err := &TooLargeError{Size: len(json), Limit: limit}
	if len(json) <= DefaultMaxValue {
		return fmt.Errorf("%w, which valueKB in [limits] raises", err)
	}
	return err
}

// ErrBudget is returned by Spend when a fleet server has used up its calls.
var ErrBudget = errors.New("this server is over its budget of store calls")

// budget counts the calls made in each of the last 60 seconds.
type budget struct {
	mu      sync.Mutex
	players int
	second  int64 // the Unix time of the newest count
	counts  [60]int
	total   int
}

// SetPlayers tells the budget how many players this server has.
func (db *DB) SetPlayers(n int) {
	db.budget.mu.Lock()
	defer db.budget.mu.Unlock()
	db.budget.players = n
}

// Spend counts n calls against a fleet server's budget, or refuses them all with
// ErrBudget. Session saves and releases must not call it: they are never refused.
func (db *DB) Spend(n int) error {
	limits := &db.options.Limits
	if !db.options.Fleet || limits.NoBudget || n == 0 {
		return nil
	}
	b := &db.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.advance(db.Now().Unix())
	allowed := limits.CallsPerMinute + limits.CallsPerPlayer*b.players
	if b.total+n > allowed {
		return fmt.Errorf("%w (%d a minute); make fewer, or raise it in [limits]", ErrBudget, allowed)
	}
	b.counts[b.second%60] += n
	b.total += n
	return nil
}

// advance forgets the calls made a minute or more before now. A clock that is
// set back forgets them all.
func (b *budget) advance(now int64) {
	if now < b.second || now-b.second >= 60 {
		b.second, b.counts, b.total = now, [60]int{}, 0
	}
	for b.second < now {
		b.second++
		b.total -= b.counts[b.second%60]
		b.counts[b.second%60] = 0
	}
}
