package console

import (
	"embed"
	"net/http"
	"strconv"
	"time"

	"moudserver/admin/metrics"
	"moudserver/gateway/pages"
	"moudserver/persist/sessions"
	"moudserver/runtime"
	"moudserver/runtime/place"
)

//go:embed static
var files embed.FS

// A View is what the page shows beside the data.
type View struct {
	World   *runtime.World
	Config  func() *place.Config
	Monitor *metrics.Monitor
	Feed    *Feed
	PlayURL string
	Storage string // where saves go: "file", "catalog", "memory" or "scratch"
}

// HandlePage adds the page. Its files hold no data, so they need no token.
func (s *Server) HandlePage(view View) {
	s.mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { pages.ServeFile(w, r, files, "static/index.html") })
	s.mux.HandleFunc("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) {
		pages.ServeFile(w, r, files, "static/"+r.PathValue("file"))
	})
	s.mux.HandleFunc("GET /base.css", func(w http.ResponseWriter, r *http.Request) { pages.ServeFile(w, r, pages.Files, "static/base.css") })
	s.mux.HandleFunc("GET /avatars/{id}", pages.ServeAvatar)
	s.Handle("GET /api/status", view.serveStatus)
}

type status struct {
	Name    string `json:"name"`
	Place   string `json:"place"`
	PlayURL string `json:"playUrl"`
	Storage string `json:"storage"`

	Running      bool      `json:"running"`
	Reloads      int       `json:"reloads"`
	LoadedAt     time.Time `json:"loadedAt"`
	Problem      string    `json:"problem,omitempty"`
	WriteFailure string    `json:"writeFailure,omitempty"`

	Players      int    `json:"players"`
	MaxPlayers   int    `json:"maxPlayers"`
	Sessions     int    `json:"sessions"`
	ScriptErrors uint64 `json:"scriptErrors"`
	QueueBytes   int    `json:"queueBytes"`

	Ticks   []metrics.Point `json:"ticks"`
	Commits []metrics.Point `json:"commits"`
	Log     []line          `json:"log"`
}

// serveStatus waits for neither the script thread nor the disk, since it matters
// most when they are stuck. It shows no save, and prints have passed the gate already.
func (v View) serveStatus(w http.ResponseWriter, r *http.Request) {
	seen, _ := strconv.Atoi(r.URL.Query().Get("after")) // without it, every line
	host, config, scripts, now := v.World.Host(), v.Config(), v.World.Status(), time.Now()
	stats := host.DB.Stats()
	reply := status{
		Name: config.Name, Place: config.Place, PlayURL: v.PlayURL, Storage: v.Storage,
		Running: scripts.Running, Reloads: scripts.Reloads, LoadedAt: scripts.LoadedAt, Problem: scripts.Problem,
		Players: v.World.Players().Count(), MaxPlayers: config.MaxPlayers, Sessions: sessions.Of(host.DB).Count(),
		ScriptErrors: host.Failures.Load(), QueueBytes: stats.QueueBytes,
		Ticks: v.Monitor.Ticks.Points(now), Commits: v.Monitor.Commits.Points(now), Log: v.Feed.after(seen),
	}
	if stats.Failure != nil {
		reply.WriteFailure = stats.Failure.Error()
	}
	writeJSON(w, http.StatusOK, reply)
}
