// Package identity decides who a client is: a guest with a token that this game
// signed, or an account that the game's own JWT vouches for. Its types are safe
// for concurrent use.
package identity

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"moudserver/persist/backend"

	"github.com/google/uuid"
)

// ErrForeignToken is returned by Admit for a token that the game did not sign.
var ErrForeignToken = errors.New("this guest token was not issued by this world; connect without it to play as a new guest")

// SecretRef is the row of the secret that signs guest tokens.
var SecretRef = backend.Space{Kind: backend.KindSystem, Name: "secrets"}.Ref("guests")

const secretSize = 32

// Guests signs and checks guest tokens.
type Guests struct {
	rows   backend.Backend
	secret atomic.Pointer[[]byte]
	stale  atomic.Bool // an import may have replaced the stored secret

	refreshing sync.Mutex
}

// OpenGuests reads the game's secret, or makes it if no server has yet. The
// write may not be durable yet, so a token must pass the output gate.
func OpenGuests(ctx context.Context, rows backend.Backend) (*Guests, error) {
	g := &Guests{rows: rows}
	rows.Follow(func(notice backend.Notice) {
		if notice.Topic == "" {
			g.stale.Store(true)
		}
	})
	row, err := rows.Read(ctx, SecretRef)
	if err == nil && !row.Exists() {
		secret := make([]byte, secretSize)
		rand.Read(secret)
		row.Value, _ = json.Marshal(secret) // bytes always encode
		_, err = rows.Commit(ctx, []backend.Write{{Ref: SecretRef, Expect: backend.Absent, Value: row.Value}})
		if errors.Is(err, backend.ErrConflict) {
			row, err = rows.Read(ctx, SecretRef)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open the secret for guest tokens: %w", err)
	}
	secret, ok := ParseSecret(row.Value)
	if !ok {
		return nil, errors.New("the stored secret for guest tokens is damaged; restore the world from a backup")
	}
	g.secret.Store(&secret)
	return g, nil
}

// ParseSecret reads the value of SecretRef, and reports whether it is one.
func ParseSecret(text []byte) (secret []byte, ok bool) {
	err := json.Unmarshal(text, &secret)
	return secret, err == nil && len(secret) == secretSize
}

// Refresh takes up the stored secret, if an import may have replaced it. When
// that cannot be read, the old one serves until the next call.
func (g *Guests) Refresh(ctx context.Context) {
	g.refreshing.Lock()
	defer g.refreshing.Unlock()
	if !g.stale.Swap(false) {
		return
	}
	row, err := g.rows.Read(ctx, SecretRef)
	if secret, ok := ParseSecret(row.Value); ok {
		g.secret.Store(&secret)
	} else if err != nil {
		g.stale.Store(true)
	}
}

// Realm returns a public name for the secret. A browser files its tokens under
// it, so that two worlds served in turn from one address keep their own guests.
func (g *Guests) Realm() string { return hex.EncodeToString(g.sign("realm")[:8]) }

// Admit returns the guest that a token stands for, or a new guest for no token,
// and the token that brings them back.
func (g *Guests) Admit(given string) (id, token string, err error) {
	if id, _, _ = strings.Cut(given, "."); given == "" {
		id = uuid.NewString()
	}
	token = id + "." + base64.RawURLEncoding.EncodeToString(g.sign("guest:"+id))
	if given != "" && !hmac.Equal([]byte(given), []byte(token)) {
		return "", "", ErrForeignToken
	}
	return id, token, nil
}

func (g *Guests) sign(text string) []byte {
	mac := hmac.New(sha256.New, *g.secret.Load())
	mac.Write([]byte(text))
	return mac.Sum(nil)
}
