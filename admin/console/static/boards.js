import { ask } from "./api.js";
import { button, confirmed, empty, h, heading, labelled, latest, link, owner, painter, playerIn, shown, table, tabs, toast } from "./dom.js";

const windows = { all: "All time", day: "Today", week: "This week", yesterday: "Yesterday", lastWeek: "Last week" };
const score = (n) => (Number.isSafeInteger(n) ? n.toLocaleString() : String(n));

function board(kind, store) {
  const query = { kind, store, limit: 100 };
  const rows = h(".scroll");
  const scope = kind === "leaderboard" && h("p", "This applies to all time, today and this week.");

  async function change({ key, name, value }) {
    const field = labelled("Score", h("input.field", { name: "value", value, required: true, autocomplete: "off" }));
    const answer = await confirmed(["Change the score of ", shown(name ?? key)], [field, scope], "Save", "primary");
    if (answer) await act("set", { key, value: answer.value }, "Score saved.");
  }
  async function remove({ key, name }) {
    if (await confirmed(["Remove ", shown(name ?? key), " from ", shown(store), "?"], scope, "Remove")) await act("remove", { key }, "Score removed.");
  }
  async function act(action, fields, done) {
    await ask(action, { kind, store, ...fields });
    toast(done);
    await refresh();
  }

  const draw = painter(rows, (top) => top.length === 0 ? empty("No scores here.") : table(["Rank", "Key", "Score", ""], top.map((row) => [
    h(`span.rank.rank${row.rank}`, row.rank),
    row.name ? h("a", { href: link("players", playerIn(row.key)) }, owner(row)) : owner(row),
    h("b", score(row.value)),
    h(".actions", button("Change", () => change(row)), button("Remove", () => remove(row), "wary")),
  ])));
  const refresh = latest(() => ask("top", query), draw);
  const order = kind === "leaderboard"
    ? tabs(windows, (window) => ((query.window = window), refresh()))
    : tabs({ high: "Highest first", low: "Lowest first" }, (first) => ((query.ascending = first === "low"), refresh()));
  return { element: h("section.card.board", h("h3", shown(store), order), rows), refresh };
}

export function boards(kind, store) {
  const [names, body] = [h(".scroll.list"), h(".rest")];
  let open;
  const drawNames = painter(names, (all) => all.map((b) =>
    h("a", { href: link("boards", b.kind, b.name), ariaCurrent: b.kind === kind && b.name === store }, shown(b.name), h("small", b.kind))));
  async function refresh() {
    if (!open) {
      const all = (await ask("stores")).filter((b) => b.kind === "leaderboard" || b.kind === "ordered");
      if (!store) ({ kind, name: store } = all.find((b) => b.kind === "leaderboard") ?? all[0] ?? {});
      drawNames(all);
      open = store && board(kind, store);
      body.replaceChildren(open?.element ?? h("section.card", empty("No leaderboard or ordered store has a score yet.")));
    }
    await open?.refresh();
  }
  return { element: h(".view", heading("Leaderboards"), h(".rest.split", h("section.card", h("h3", "Boards"), names), body)), refresh };
}
