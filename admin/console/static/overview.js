import { chart } from "./chart.js";
import { ago, card, count, h, heading, link, painter } from "./dom.js";
import { logPane } from "./log.js";

const bytes = (n) => (n < 1024 ? `${n} B` : n < 1 << 20 ? `${Math.round(n / 1024)} KB` : `${(n / (1 << 20)).toFixed(1)} MB`);

export function overview() {
  const tiles = h(".tiles");
  const drawTiles = painter(tiles, (all) =>
    all.map(([to, label, figure, note, tone]) => h(`a.card.tile.${tone || "plain"}`, { href: link(to) }, h("small", label), h("b", figure), h("small", note))));
  const ticks = chart("Tick time", "tick", "gold", "No ticks: they run only when there is work.");
  const commits = chart("Commit latency", "commit", "blue", "Nothing was written.");
  const pane = logPane();
  const find = h("input.field", { type: "search", placeholder: "Find a player by name or id", ariaLabel: "Find a player" });
  find.onkeydown = (event) => event.key === "Enter" && location.assign(link("players", "", find.value));

  return {
    element: h(".view", heading("Overview", find), tiles, h(".pair", ticks.element, commits.element), h(".rest", card("Log", pane.element))),
    onStatus(s) {
      drawTiles([
        ["players", "Players", s.players.toLocaleString(), `of ${s.maxPlayers.toLocaleString()} seats`],
        ["sessions", "Open sessions", s.sessions.toLocaleString(), s.queueBytes ? `${bytes(s.queueBytes)} on the way to disk` : "no writes waiting"],
        ["log", "Scripts loaded", s.running ? ago(s.loadedAt) : "none", count(s.reloads, "reload"), s.problem && "warn"],
        ["log", "Script errors", s.scriptErrors.toLocaleString(), "since the server started", s.scriptErrors && "bad"],
      ]);
      ticks.draw(s.ticks);
      commits.draw(s.commits);
      pane.onStatus();
    },
  };
}
