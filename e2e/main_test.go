// Package e2e tests the product through the real binary.
package e2e

import (
	"strings"
	"testing"

	"moudserver/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// requireText fails the test unless text holds each of the parts.
func requireText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}
