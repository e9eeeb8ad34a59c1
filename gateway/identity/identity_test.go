package identity

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"moudserver/persist/backend"
	"moudserver/persist/backend/single/journal"
)

// A rival lets another server make the secret between a read and a commit.
type rival struct {
	backend.Backend
	first *Guests
}

func (r *rival) Commit(ctx context.Context, writes []backend.Write) (rev backend.Rev, err error) {
	if r.first, err = OpenGuests(ctx, r.Backend); err != nil {
		return 0, err
	}
	return r.Backend.Commit(ctx, writes)
}

func TestServersThatStartTogetherShareASecret(t *testing.T) {
	rows := &rival{Backend: journal.Memory(backend.Options{})}
	defer rows.Close()
	second, err := OpenGuests(t.Context(), rows)
	if err != nil || second.Realm() != rows.first.Realm() {
		t.Fatalf("the secrets differ: %v", err)
	}
}

func sign(t *testing.T, method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"sub": "user-7", "iss": "us", "aud": "game", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, v any) bool { return v == nil })
	token, err := jwt.NewWithClaims(method, claims).SignedString(key)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func TestClaims(t *testing.T) {
	secret := []byte(strings.Repeat("s", shortestSecret))
	accounts, err := NewAccounts([]byte("\ufeff"+string(secret)+"\r\n"), "us", "game")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		claims jwt.MapClaims
		want   Account
		fault  string
	}{
		{claims: jwt.MapClaims{"preferred_username": "ada"}, want: Account{"22e47a52-5c21-5cd6-8349-ac7f86d18ede", "ada"}},
		{claims: jwt.MapClaims{"sub": "0B7E2F1C-1111-4222-8333-444455556666"}, want: Account{ID: "0b7e2f1c-1111-4222-8333-444455556666"}},
		{claims: jwt.MapClaims{"sub": nil}, fault: "no sub"},
		{claims: jwt.MapClaims{"exp": nil}, fault: "exp claim is required"},
		{claims: jwt.MapClaims{"exp": time.Now().Add(-time.Hour).Unix()}, fault: "expired"},
		{claims: jwt.MapClaims{"iss": "them"}, fault: "invalid issuer"},
		{claims: jwt.MapClaims{"aud": "shop"}, fault: "invalid audience"},
	} {
		got, err := accounts.Verify(sign(t, jwt.SigningMethodHS256, secret, test.claims))
		if got != test.want || (err == nil) != (test.fault == "") || err != nil && !strings.Contains(err.Error(), test.fault) {
			t.Errorf("%v gave %+v, %v", test.claims, got, err)
		}
	}
}

func TestTheKeyDecidesTheAlgorithm(t *testing.T) {
	rsaKey, _ := rsa.GenerateKey(rand.Reader, 2048)
	ecKey, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	_, edKey, _ := ed25519.GenerateKey(rand.Reader)
	for method, key := range map[jwt.SigningMethod]crypto.Signer{jwt.SigningMethodRS256: rsaKey, jwt.SigningMethodES256: ecKey, jwt.SigningMethodEdDSA: edKey} {
		der, _ := x509.MarshalPKIXPublicKey(key.Public())
		public := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
		accounts, err := NewAccounts(public, "", "")
		if err != nil {
			t.Fatal(err)
		}
		if _, err := accounts.Verify(sign(t, method, key, nil)); err != nil {
			t.Errorf("%s: %v", method.Alg(), err)
		}
		for _, forged := range []string{sign(t, jwt.SigningMethodHS256, public, nil), sign(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil)} {
			if _, err := accounts.Verify(forged); err == nil {
				t.Errorf("a key for %s accepted %s", method.Alg(), forged)
			}
		}
		der, _ = x509.MarshalPKCS8PrivateKey(key)
		if _, err := NewAccounts(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), "", ""); err == nil {
			t.Errorf("a private key for %s was accepted", method.Alg())
		}
	}
}

func TestCleanName(t *testing.T) {
	for name, want := range map[string]string{
		"  Zoë \t 山田 ":                  "Zoë 山田",
		"a\x1b[2Jb\x00\u202e\u200bc":    "a[2Jbc",
		"\u200b\n":                      "",
		strings.Repeat("é", 31) + " xy": strings.Repeat("é", 31),
	} {
		if got := CleanName(name); got != want {
			t.Errorf("CleanName(%q) = %q; want %q", name, got, want)
		}
	}
}
