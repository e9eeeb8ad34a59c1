import { ask } from "./api.js";
import { button, confirmed, empty, fill, h, heading, labelled, latest, link, searchBox, shown } from "./dom.js";
import { saveEditor } from "./save.js";

const PAGE = 200;

// The list of keys outlasts a move from one key to the next, with its prefix and its scroll position.
let kept;

function keyList(kind, store) {
  const list = h(".scroll.list.mono");
  const prefix = searchBox("Keys that start with", () => load());
  let keys = [], more = false, open;
  const page = (after) => ask("keys", { kind, store, prefix: prefix.value, after, limit: PAGE });
  function draw() {
    const rows = keys.map((key) => h("a", { href: link("stores", kind, store, key), title: key, ariaCurrent: key === open }, shown(key)));
    fill(list, rows.length ? rows : empty("No keys."), more && button("Show more", async () => add(await page(keys.at(-1)))));
  }
  function add(found) {
    keys.push(...found);
    more = found.length === PAGE;
    draw();
  }
  const load = latest(page, (found) => {
    keys = [];
    add(found);
  });
  let top = 0;
  list.onscroll = () => (top = list.scrollTop);
  async function select(key) {
    open = key;
    if (!keys.includes(key)) return load();
    draw();
    list.scrollTop = top;
  }
  return { kind, store, element: h("section.card", h(".inset", prefix), list), select, load };
}

export function stores(kind, store, key) {
  const [picker, body] = [h("select.field", { ariaLabel: "Store" }), h(".rest.split")];
  const editor = key && saveEditor({ kind, store, key }, () => kept.load());
  picker.onchange = () => location.assign(picker.value);

  async function openKey() {
    const field = (label, name, value) => labelled(label, h("input.field", { name, value, required: true, autocomplete: "off" }));
    const answer = await confirmed("Open or add a key", [field("Store", "store", store ?? ""), field("Key", "key", "")], "Open", "primary");
    if (answer) location.assign(link("stores", answer.store === store ? kind : "store", answer.store, answer.key));
  }

  let drawn = false;
  async function draw() {
    const all = (await ask("stores")).filter((s) => s.kind === "store" || s.kind === "shared");
    if (!store) ({ kind, name: store } = all[0] ?? {});
    if (!store) return fill(body, h("section.card.whole", empty("Nothing has been saved yet.")));
    const isOpen = (s) => s.kind === kind && s.name === store;
    if (!all.some(isOpen)) all.push({ kind, name: store });
    fill(picker, all.map((s) => h("option", { value: link("stores", s.kind, s.name), selected: isOpen(s) }, s.name, s.kind === "shared" && " (shared)")));
    if (kept?.kind !== kind || kept.store !== store) kept = keyList(kind, store);
    fill(body, kept.element, editor ? editor.element : h("section.card", empty("Choose a key to see its value and its history.")));
    await kept.select(key);
    drawn = true;
  }

  return {
    element: h(".view", heading(["Stores", picker], button("Open or add a key", openKey)), body),
    refresh: () => Promise.all([drawn || draw(), editor && editor.refresh()]),
    dirty: () => editor && editor.dirty(),
  };
}
