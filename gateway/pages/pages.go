// Package pages serves what a browser needs: the play page with its scripts,
// the public leaderboards, and avatars. All of it is in the binary.
package pages

import (
	"bytes"
	"embed"
	"fmt"
	"hash/crc32"
	"html/template"
	"net/http"
	"path"
	"time"

	"moudserver/clients/js"
	"moudserver/persist"
)

// Files holds the scripts and style sheets under static, and the pages under templates.
//
//go:embed static templates
var Files embed.FS

var templates = template.Must(template.ParseFS(Files, "templates/*.html"))

// A teleport may lead to any server of a fleet, so any WebSocket is allowed.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self' ws: wss:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// Package mime is not used, since on Windows it may give scripts the type of plain text.
var contentTypes = map[string]string{
	".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".html": "text/html; charset=utf-8",
}

type site struct {
	db      *persist.DB
	name    func() string
	reading chan struct{} // bounds how many public requests read the database at once
}

// New returns the handler of all pages, for the world whose name is given by name.
// Every link in them is relative, so a proxy may serve them under a path.
func New(db *persist.DB, name func() string) http.Handler {
	s := &site{db, name, make(chan struct{}, 2)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { render(w, "play.html", name()) })
	mux.HandleFunc("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) { ServeFile(w, r, Files, "static/"+r.PathValue("file")) })
	mux.HandleFunc("GET /static/moud.js", func(w http.ResponseWriter, r *http.Request) { ServeFile(w, r, js.Files, "moud.js") })
	mux.HandleFunc("GET /avatars/{id}", ServeAvatar)
	mux.HandleFunc("GET /leaderboards", s.serveBoards)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-cache")
		mux.ServeHTTP(w, r)
	})
}

func render[T string | boardsPage](w http.ResponseWriter, name string, data T) {
	w.Header().Set("Content-Type", contentTypes[".html"])
	_ = templates.ExecuteTemplate(w, name, data) // fails only if the client has gone
}

// ServeFile serves an embedded file, with an ETag.
func ServeFile(w http.ResponseWriter, r *http.Request, from embed.FS, name string) {
	body, err := from.ReadFile(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE(body)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}
