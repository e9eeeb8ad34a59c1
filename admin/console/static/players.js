import { ask } from "./api.js";
import { badge, button, card, confirmed, empty, h, heading, labelled, latest, link, moment, painter, person, searchBox, shown, table, toast } from "./dom.js";
import { saveEditor } from "./save.js";

const LISTED = 100;
const terms = { 3600: "An hour", 86400: "A day", 604800: "A week", 2592000: "30 days", 0: "For good" };
const reasonField = () => labelled("Reason, which the player sees", h("input.field", { name: "reason", autocomplete: "off", maxLength: 200 }));
const presence = (p) => (p.online ? badge("good", "Online") : badge("plain", "Not on this server"));
const banEnd = (ban) => (ban.until ? `until ${moment(ban.until)}` : "for good");
const playerLink = (p) => h("a", { href: link("players", p.id) }, person(p.id, p.name, p.id));

function actions(p, done) {
  const act = async (action, fields, past) => {
    await ask(action, { player: p.id, ...fields });
    toast(`${past} ${p.name}.`);
    await done();
  };
  const kick = async () => {
    const answer = await confirmed(["Kick ", shown(p.name), "?"], [h("p", "They can join again at once."), reasonField()], "Kick");
    if (answer) await act("kick", answer, "Kicked");
  };
  const ban = async () => {
    const options = Object.entries(terms).sort(([a], [b]) => (+a || Infinity) - (+b || Infinity));
    const term = labelled("Length", h("select.field", { name: "seconds" }, options.map(([value, label]) => h("option", { value }, label))));
    const answer = await confirmed(["Ban ", shown(p.name), "?"], [reasonField(), term], "Ban");
    if (answer) await act("ban", { reason: answer.reason, seconds: +answer.seconds }, "Banned");
  };
  return h(".actions", p.online && button("Kick", kick), p.ban ? button("Unban", () => act("unban", {}, "Unbanned")) : button("Ban", ban, "wary"));
}

function roster(query) {
  const [found, banned] = [h("section.card"), h("div")];
  const search = searchBox("Find a player by name or id", () => list(), query);
  const drawFound = painter(found, ({ rows, searched }) => [
    h("h3", searched ? "Matches" : "Online", rows.length === LISTED && h("small", `the first ${LISTED}; search to find others`)),
    rows.length
      ? table(["Player", "", "Ping", ""], rows.map((p) => [playerLink(p), presence(p), p.online ? `${p.pingMs} ms` : "", actions(p, list)]))
      : empty(searched ? "No player has that name or id." : "Nobody is playing. Search to find someone who has left."),
  ]);
  const drawBans = painter(banned, ({ rows, total }) => total > 0 && card(
    ["Banned", total > rows.length && h("small", `${rows.length} of ${total}`)],
    table(["Player", "Reason", "Length", ""], rows.map((p) => [playerLink(p), shown(p.ban.reason ?? ""), banEnd(p.ban), actions(p, list)]))));
  const list = latest(
    () => Promise.all([search.value.trim(), ask("players", { player: search.value, limit: LISTED }), ask("bans")]),
    ([searched, rows, bans]) => {
      drawFound({ searched, rows: rows.map((p) => ({ ...p, pingMs: Math.round(p.pingMs ?? 0) })) });
      drawBans(bans);
    });
  let first = true;
  return {
    element: h(".view", heading("Players", search), found, banned),
    async refresh() {
      if (first) search.focus();
      if (first || !search.value.trim()) await list(); // a search reads every name, so it is not repeated
      first = false;
    },
  };
}

// One player, with one of their saves open: by default the first.
function profile(id, store, key) {
  const [head, body] = [h("header.heading"), h(".rest")];
  let editor;
  const drawHead = painter(head, ({ p, open }) => [
    h(".who", person(id, p.name, id), presence(p), p.ban && badge("bad", `Banned ${banEnd(p.ban)}`)),
    p.saves?.length > 1 && h(".tabs", p.saves.map((save) =>
      h("a", { href: link("players", id, save.store, save.key), ariaCurrent: save.store === open.store && save.key === open.key }, shown(save.store)))),
    actions(p, refresh),
  ]);
  async function refresh() {
    const { pingMs, ...p } = await ask("player", { player: id });
    if (!store) ({ store, key } = p.saves?.[0] ?? {});
    drawHead({ p, open: { store, key } });
    if (!editor) {
      editor = store && saveEditor({ kind: "store", store, key });
      body.replaceChildren(editor?.element ?? h("section.card", empty("No store has a key with this player's id.")));
    }
    await editor?.refresh();
  }
  return { element: h(".view", head, body), refresh, dirty: () => editor?.dirty() };
}

export const players = (id, ...rest) => (id ? profile(id, ...rest) : roster(rest[0]));
