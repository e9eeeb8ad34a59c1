// Package js embeds the JavaScript client, so that a server can serve it.
package js

import "embed"

// Files holds moud.js.
//
//go:embed moud.js
var Files embed.FS
