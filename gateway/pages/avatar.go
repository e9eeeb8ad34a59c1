package pages

import (
	"crypto/sha256"
	"fmt"
	"net/http"
)

// An avatar is a round face, 64 units across, put together from these.
var (
	marks = []string{
		`<path d="M2.5 20a32 32 0 0 1 59 0q-14 2-22-8q-14 11-37 8z"/>`,
		`<circle cx="20" cy="11" r="4"/><circle cx="32" cy="8" r="5"/><circle cx="44" cy="11" r="4"/>`,
		`<path d="M6 13.4h52a32 32 0 0 1 3.4 6H2.6a32 32 0 0 1 3.4-6z"/>`,
		`<circle cx="11" cy="40" r="5.5"/><circle cx="53" cy="40" r="5.5"/>`,
		`<path d="M23 1.3l9 17 9-17a32 32 0 0 0-18 0z"/>`,
		`<circle cx="43" cy="28" r="12"/>`,
	}
	eyes = []string{
		`<path d="M22 27v4M42 27v4" stroke-width="7"/>`,
		`<path d="M22 28v2M42 28v2" stroke="#fff" stroke-width="15"/><path d="M24 30v.1M44 30v.1" stroke-width="7"/>`,
		`<path d="M17 31q5-8 10 0M37 31q5-8 10 0"/>`,
		`<path d="M22 27v4" stroke-width="7"/><path d="M37 30q5-5 10 0"/>`,
		`<path d="M13 26h38M16 27h11v3a5.5 5 0 0 1-11 0zM37 27h11v3a5.5 5 0 0 1-11 0z" fill="#1b1630"/>`,
		`<path d="M32 27v.1" stroke="#fff" stroke-width="22"/><path d="M32 28v.1" stroke-width="10"/>`,
	}
	mouths = []string{
		`<path d="M23 43q9 9 18 0"/>`,
		`<path d="M24 43h16a8 8 0 0 1-16 0z" fill="#1b1630"/>`,
		`<path d="M32 46v1" stroke-width="9"/>`,
		`<path d="M22 44q5 6 10 0q5 6 10 0"/>`,
		`<path d="M25 47q9 3 15-4"/>`,
	}
)

const avatarFormat = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64" width="128" height="128">` +
	`<circle cx="32" cy="32" r="32" fill="hsl(%d 82%% 68%%)"/><g fill="hsl(%d 70%% 50%%)">%s</g>` +
	`<g fill="none" stroke="#1b1630" stroke-width="3.5" stroke-linecap="round" stroke-linejoin="round">%s%s</g></svg>`

// ServeAvatar draws the face that always goes with an id.
func ServeAvatar(w http.ResponseWriter, r *http.Request) {
	hash := sha256.Sum256([]byte(r.PathValue("id")))
	pick := func(at int, from []string) string { return from[int(hash[at])%len(from)] }
	hue := int(hash[0]) * 360 / 256
	w.Header().Set("Content-Type", "image/svg+xml")
	w.Header().Set("Cache-Control", "public, max-age=86400")
	fmt.Fprintf(w, avatarFormat, hue, hue-25, pick(1, marks), pick(2, eyes), pick(3, mouths))
}
