import { h, heading, searchBox, tabs } from "./dom.js";

const KEPT = 2000;

// The latest prints and log records, oldest first.
export const lines = [];

export function remember(fresh) {
  const missed = fresh.length && lines.length ? fresh[0].n - lines.at(-1).n - 1 : 0;
  if (missed > 0) lines.push({ n: fresh[0].n - 1, at: fresh[0].at, level: "warn", text: `${missed} lines came too fast to show here` });
  lines.push(...fresh);
  lines.splice(0, lines.length - KEPT);
}

const row = ({ at, level, text }) =>
  h(`.line.${level}`, h("time", new Date(at).toLocaleTimeString("en-GB")), h("b", level), h("span", text));

// A pane that follows the newest line, unless it has been scrolled away from it.
export function logPane(wanted = () => true) {
  const element = h(".log.mono", { tabIndex: 0 });
  let seen = 0;
  function onStatus() {
    const following = element.scrollHeight - element.scrollTop - element.clientHeight < 40;
    element.append(...lines.filter((line) => line.n > seen && wanted(line)).map(row));
    seen = lines.at(-1)?.n ?? 0;
    while (element.childElementCount > KEPT) element.firstChild.remove();
    if (following) element.scrollTop = element.scrollHeight;
  }
  function redraw() {
    element.replaceChildren();
    seen = 0;
    onStatus();
  }
  return { element, onStatus, redraw };
}

const filters = {
  all: () => true,
  prints: (line) => line.level === "print",
  problems: (line) => line.level === "warn" || line.level === "error",
  changes: (line) => line.level === "info" && line.text.startsWith("operator: "),
};

export function log() {
  let filter = "all";
  const search = searchBox("Filter", () => pane.redraw());
  const pane = logPane((line) => filters[filter](line) && line.text.toLowerCase().includes(search.value.toLowerCase()));
  const choice = tabs({ all: "All", prints: "Prints", problems: "Problems", changes: "Operators" }, (picked) => {
    filter = picked;
    pane.redraw();
  });
  return { element: h(".view", heading("Log", choice, search), h(".rest", h("section.card", pane.element))), onStatus: pane.onStatus };
}
