import { ask } from "./api.js";
import { ago, badge, empty, h, heading, latest, link, owner, painter, searchBox, shown, table } from "./dom.js";

export function holder({ here, beating, server }) {
  if (here) return badge("good", "This server");
  return [badge(beating ? "info" : "bad", beating ? "Another server" : "A silent server"), " ", h("small.mono", server)];
}

export function sessions() {
  const list = h("section.card");
  const search = searchBox("Keys that start with", () => refresh());
  const draw = painter(list, ({ rows, total }) => [
    h("h3", "Open saves", h("small", total > rows.length ? `${rows.length} of ${total.toLocaleString()}` : total)),
    rows.length
      ? table(["Key", "Store", "Held by", "Opened"], rows.map((s) =>
        [h("a", { href: link("stores", "store", s.store, s.key) }, owner(s)), shown(s.store), holder(s), s.since]))
      : empty("No session is open."),
  ]);
  const refresh = latest(
    () => ask("sessions", { prefix: search.value }),
    ({ rows, total }) => draw({ total, rows: rows.map((s) => ({ ...s, since: ago(s.since) })) }));
  return { element: h(".view", heading("Sessions", search), list), refresh };
}
